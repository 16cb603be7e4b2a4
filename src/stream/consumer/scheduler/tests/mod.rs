//! A seeded simulation of the scheduler: consumers, their handlers and a distant, unreliable server, on a virtual clock.
//!
//! Each [`Scenario`] is made from a seed, and a failure names it. The [`World`] plays it, until every job has finished.
//! As it goes, the [`judge`] asserts that no order, limit, pause, wait or rule of batches is broken, and [`idleness`] that
//! no slot stays free beside work that may start. The [`server`] is the real scripts on the memory engine, and after each
//! step [`agreement`] asserts that its keys, counts, lists and explanations say the same. Some scenarios play on a job [`queue`].

mod agreement;
mod handlers;
mod idleness;
mod judge;
mod link;
mod liveness;
mod queue;
mod scenario;
mod server;
mod world;

use std::time::Duration;

use serde_json::{Value, json};

use self::scenario::{Job, RETRIES, Scenario, Setback, Upset};
use self::world::World;
use crate::stream::consumer::settings::Batching;

const fn ms(count: u64) -> Duration {
    Duration::from_millis(count)
}

/// `FEEDWIRE_SEEDS` multiplies their number, and `FEEDWIRE_SEED` picks one.
fn seeds(count: u64) -> std::ops::Range<u64> {
    let setting = |name| std::env::var(name).ok().and_then(|number| number.parse::<u64>().ok());
    setting("FEEDWIRE_SEED").map_or(0..count * setting("FEEDWIRE_SEEDS").unwrap_or(1), |seed| seed..seed + 1)
}

fn play_all(count: u64, make: fn(u64) -> Scenario) {
    let has_failed = |seed: &u64| std::panic::catch_unwind(|| World::play(&make(*seed))).is_err();
    assert_eq!(
        seeds(count).filter(has_failed).take(8).collect::<Vec<_>>(),
        [0; 0],
        "these seeds have failed"
    );
}

#[test]
fn every_promise_holds_in_every_combination_of_features() {
    play_all(256, Scenario::random);
}

#[test]
fn every_promise_of_a_queue_holds_with_priorities_tenants_and_cancels() {
    play_all(64, Scenario::random_queue);
}

#[test]
fn an_urgent_job_and_a_new_tenant_each_take_the_next_free_slot() {
    let (usual, added_at) = (Job { priority: 2, takes: ms(50), ..Job::default() }, ms(420));
    for late in [Job { priority: 0, added_at, ..usual.clone() }, Job { tenant: 1, added_at, ..usual.clone() }]
    {
        let jobs = [vec![usual.clone(); 14], vec![late]].concat();
        let options = json!({ "concurrency": 1 });
        let scenario = Scenario {
            is_queue: true,
            options,
            consumers: 1,
            round_trip: ms(1),
            jobs,
            ..Scenario::default()
        };
        let finished_at = World::play(&scenario).finished_at[14];
        assert!(finished_at < added_at + ms(105), "{finished_at:?}");
    }
}

/// One consumer near its server, under no rules and under each kind.
fn lone_consumers(jobs: &[Job]) -> [Scenario; 3] {
    [json!({}), json!({ "orderBy": "key" }), json!({ "groupConcurrency": 1 })].map(|options| Scenario {
        options,
        consumers: 1,
        round_trip: ms(2),
        jobs: jobs.to_vec(),
        ..Scenario::default()
    })
}

#[test]
fn an_idle_consumer_sends_little_and_misses_nothing() {
    let later = Job { added_at: ms(44_000), ..Job::default() };
    let timer = Job { added_at: ms(50_000), delay: Some(ms(1000)), ..Job::default() };
    for scenario in lone_consumers(&[Job::default(), later, timer]) {
        let outcome = World::play(&scenario);
        let sent = outcome.sent_at.iter().filter(|at| (ms(4000)..ms(34_000)).contains(at)).count();
        assert!(sent <= 13, "{sent} commands in 30 s");
        // An entry takes one trip to a consumer that reads, and three to one that claims.
        let trips = if scenario.options == json!({}) { 1 } else { 3 };
        assert_eq!(outcome.finished_at[1].as_millis(), 44_000 + trips);
        assert!(outcome.finished_at[2] < ms(51_020), "{:?}", outcome.finished_at);
    }
}

#[test]
fn an_idle_consumer_takes_over_from_a_dead_one_in_time() {
    for scenario in lone_consumers(&[Job { added_at: ms(5000), takes: ms(3000), ..Job::default() }]) {
        let scenario = Scenario { consumers: 2, upsets: vec![(ms(7900), Upset::Crash)], ..scenario };
        assert!(World::play(&scenario).finished_at[0] < ms(7900 + 2000 + 500 + 3000));
    }
}

#[test]
fn closing_just_after_a_lost_reply_hands_its_entries_back() {
    for scenario in lone_consumers(&[Job::default()]) {
        let upsets = vec![(ms(100), Upset::Close { limit: ms(5000) })];
        let finished_at =
            World::play(&Scenario { loses_first_delivery: true, upsets, ..scenario }).finished_at;
        assert!(finished_at[0] < ms(700), "{finished_at:?}");
    }
}

#[test]
fn a_small_key_gets_a_turn_among_as_many_deep_keys_as_slots() {
    let deep = (0..100).map(|number| Job { key: number % 2, takes: ms(150), ..Job::default() });
    let scenario = Scenario {
        options: json!({ "orderBy": "key", "concurrency": 2 }),
        consumers: 1,
        round_trip: ms(1),
        jobs: deep.chain([Job { key: 2, ..Job::default() }]).collect(),
        ..Scenario::default()
    };
    let finished_at = World::play(&scenario).finished_at[100];
    assert!(finished_at < ms(1000), "{finished_at:?}");
}

#[test]
fn limits_far_above_the_load_cost_a_distant_consumer_little() {
    let time = |options| {
        let jobs = vec![Job::default(); 600];
        let scenario = Scenario { options, consumers: 1, round_trip: ms(40), jobs, ..Scenario::default() };
        World::play(&scenario).finished_at.into_iter().max().unwrap()
    };
    let ordered = time(json!({ "orderBy": "key" }));
    for options in [json!({ "rateLimit": { "max": 10_000, "per": 1000 } }), json!({ "groupConcurrency": 1 })]
    {
        let limited = time(options);
        assert!(limited < 2 * ordered, "{limited:?} against {ordered:?}");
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
        let tenths = World::play(&scenario).finished_at.into_iter().map(|at| at.as_millis() / 100);
        assert_eq!(tenths.collect::<Vec<_>>(), [0, 0, 0, 0, 0, 0, 0, 0, 100]);
    }
}

#[test]
fn large_dead_letters_pass_a_narrow_link_and_later_entries_run() {
    // The first size is more than a step is meant to carry. The second is too much only in a batch.
    for size in [1_100_000, 60_000] {
        let failing = Job { size, setbacks: vec![Setback::Fails; RETRIES + 1], ..Job::default() };
        let later = Job { added_at: ms(5000), ..Job::default() };
        let scenario = Scenario {
            options: json!({ "concurrency": 30, "maxStalls": 50 }),
            consumers: 1,
            round_trip: ms(10),
            // Dead letters pile up behind a lost step, and so make a batch.
            loss: 0.1,
            narrow_at: Some(100_000),
            jobs: [vec![failing; 8], vec![later]].concat(),
            ..Scenario::default()
        };
        assert_eq!(World::play(&scenario).finished_at.len(), 9);
    }
}

/// So many streams that a cold one is polled only every four seconds.
fn among_idle_streams(options: Value, jobs: Vec<Job>) -> Scenario {
    Scenario { options, consumers: 1, more_streams: 199, round_trip: ms(20), jobs, ..Scenario::default() }
}

#[test]
fn a_lost_watch_does_not_put_an_entry_behind_a_read_of_every_idle_stream() {
    let jobs = vec![Job { stream: 199, added_at: ms(1100), ..Job::default() }];
    let scenario = Scenario { cut_at: Some(ms(1000)), ..among_idle_streams(json!({}), jobs) };
    let finished = World::play(&scenario).finished_at;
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
        let finished = World::play(&scenario).finished_at;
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
    let finished = World::play(&scenario).finished_at;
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
    World::play(&scenario).finished_at.into_iter().max().unwrap()
}

#[test]
fn a_distant_server_keeps_a_thousand_slots_busy() {
    let [short, long] = [3000, 8000].map(|count| time_for(count, ms(150), ms(50), (1, 1000)));
    assert!(long - short <= ms(750).div_f64(0.9), "{:?}", long - short);
}

#[test]
fn three_times_the_round_trip_costs_empty_handlers_less_than_three_times_the_time() {
    let [near, far] = [50, 150].map(|trip| {
        let [short, long] = [6000, 16_000].map(|count| time_for(count, ms(0), ms(trip), (1, 1)));
        long - short
    });
    assert!(near < ms(500) && far <= 3 * near, "{near:?} and {far:?}");
}

#[test]
fn two_consumers_share_slow_work_evenly() {
    let time = time_for(200, ms(1000), ms(1), (2, 50));
    assert!(time < ms(2100), "{time:?}");
}
