//! A seeded simulation of the scheduler: consumers, their handlers and a distant, unreliable server, on a virtual clock.
//!
//! Each [`Scenario`] is made from a seed, and a failure names it. The [`World`] plays it, until every job has finished.
//! As it goes, the [`judge`] asserts that no order, limit, pause, wait or rule of batches is broken, and [`idleness`] that
//! no slot stays free beside work that may start.
//! The server is a [model](model::Model) of plain consuming, which is quick enough for thousands of schedules, or the
//! [real scripts](scripts::Scripts) on the memory engine, which also have order, limits, pauses and timers.

mod handlers;
mod idleness;
mod judge;
mod link;
mod liveness;
mod model;
mod scenario;
mod scripts;
mod world;

use std::time::Duration;

use serde_json::{Value, json};

use self::model::Model;
use self::scenario::{Features, Job, RETRIES, Scenario, Setback};
use self::scripts::Scripts;
use self::world::World;
use crate::stream::consumer::settings::Batching;

const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// `FEEDWIRE_SEEDS` multiplies their number.
fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("FEEDWIRE_SEEDS").ok().and_then(|times| times.parse().ok()).unwrap_or(1)
}

#[test]
fn plain_consumers_lose_nothing_and_keep_busy() {
    for seed in seeds(2000) {
        World::play(&Scenario::random(seed, Features::plain(seed)), Model::default());
    }
}

#[test]
fn order_limits_batches_timers_pauses_and_retries_hold_in_every_combination() {
    for seed in seeds(Features::COMBINATIONS) {
        World::play(&Scenario::random(seed, Features::combined(seed)), Scripts::default());
    }
}

#[test]
fn a_full_batch_starts_at_once_and_the_rest_when_its_wait_is_over() {
    for options in [json!({}), json!({ "orderBy": { "key": "key" } })] {
        let scenario = Scenario {
            options,
            batching: Some(Batching { size: 4, wait: ms(10_000) }),
            consumers: 1,
            round_trip: ms(1),
            jobs: (0..9).map(|key| Job { key, ..Job::default() }).collect(),
            ..Scenario::default()
        };
        let tenths = World::play(&scenario, Scripts::default()).into_iter().map(|at| at.as_millis() / 100);
        assert_eq!(tenths.collect::<Vec<_>>(), [0, 0, 0, 0, 0, 0, 0, 0, 100]);
    }
}

#[test]
fn large_dead_letters_pass_a_narrow_link_and_later_entries_run() {
    // The first size is more than a step is meant to carry. The second is too much only in a batch.
    for size in [1_500_000, 60_000] {
        let failing = Job { size, setbacks: vec![Setback::Fails; RETRIES + 1], ..Job::default() };
        let later = Job { added_at: ms(5000), ..Job::default() };
        let scenario = Scenario {
            options: json!({ "concurrency": 30, "maxStalls": 50 }),
            consumers: 1,
            round_trip: ms(10),
            // Dead letters pile up behind a lost step, and so make a batch.
            loss: 0.1,
            narrow_at: Some(100_000),
            jobs: [vec![failing; 30], vec![later]].concat(),
            ..Scenario::default()
        };
        assert_eq!(World::play(&scenario, Model::default()).len(), 31);
    }
}

/// So many streams that a cold one is looked at only every four seconds.
fn among_idle_streams(options: Value, jobs: Vec<Job>) -> Scenario {
    Scenario { options, consumers: 1, more_streams: 199, round_trip: ms(20), jobs, ..Scenario::default() }
}

#[test]
fn a_lost_watch_does_not_put_an_entry_behind_a_read_of_every_idle_stream() {
    let jobs = vec![Job { stream: 199, added_at: ms(1100), ..Job::default() }];
    let scenario = Scenario { cut_at: Some(ms(1000)), ..among_idle_streams(json!({}), jobs) };
    let finished = World::play(&scenario, Model::default());
    assert!(finished[0] < ms(2000), "{finished:?}");
}

#[test]
fn a_cold_stream_hears_of_a_timer_that_is_set_at_any_point_of_its_start() {
    let timer = |stream: usize| Job {
        stream,
        added_at: ms(10) * stream as u32,
        delay: Some(ms(100)),
        ..Job::default()
    };
    for options in [json!({}), json!({ "orderBy": { "key": "key" } })] {
        let scenario = among_idle_streams(options, (0..10).map(timer).collect());
        let finished = World::play(&scenario, Scripts::default());
        assert!(finished.iter().all(|at| *at < ms(1500)), "{finished:?}");
    }
}

#[test]
fn a_cold_stream_hears_of_a_timer_that_is_set_just_before_a_fruitless_claim() {
    // The second job ends the watch, and its claim gives nothing, since its tenant has had its one start.
    let jobs = vec![
        Job::default(),
        Job { added_at: ms(3000), ..Job::default() },
        Job { added_at: ms(3005), delay: Some(ms(10)), tenant: 1, ..Job::default() },
    ];
    let scenario =
        among_idle_streams(json!({ "rateLimit": { "max": 1, "per": 5000, "by": "tenant" } }), jobs);
    let finished = World::play(&scenario, Scripts::default());
    assert!(finished[2] < ms(4000) && finished[1] >= ms(5000), "{finished:?}");
}

/// How long a backlog takes, from the consumers' start.
fn time_for(
    count: usize,
    handler: Duration,
    round_trip: Duration,
    (consumers, slots): (usize, usize),
) -> Duration {
    let scenario = Scenario {
        options: json!({ "concurrency": slots }),
        consumers,
        round_trip,
        jobs: vec![Job { takes: handler, ..Job::default() }; count],
        ..Scenario::default()
    };
    World::play(&scenario, Model::default()).into_iter().max().unwrap()
}

#[test]
fn a_distant_server_keeps_a_thousand_slots_busy() {
    let [short, long] = [10_000, 20_000].map(|count| time_for(count, ms(150), ms(50), (1, 1000)));
    assert!(long - short <= ms(1500).div_f64(0.9), "{:?}", long - short);
}

#[test]
fn three_times_the_round_trip_costs_empty_handlers_less_than_three_times_the_time() {
    let [near, far] = [50, 150].map(|trip| {
        let [short, long] = [10_000, 30_000].map(|count| time_for(count, ms(0), ms(trip), (1, 1)));
        long - short
    });
    assert!(near < ms(1000) && far <= 3 * near, "{near:?} and {far:?}");
}

#[test]
fn two_consumers_share_slow_work_evenly() {
    let time = time_for(200, ms(1000), ms(1), (2, 50));
    assert!(time < ms(2100), "{time:?}");
}
