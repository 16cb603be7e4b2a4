//! What a simulation plays: the consumers' options, the work, and what goes wrong.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::{Value, json};

use super::ms;
use super::server::GROUP;
use crate::duration::millis;
use crate::stream::Fields;
use crate::stream::consumer::settings::{Batching, Settings};

#[derive(Debug, Default)]
pub struct Scenario {
    pub seed: u64,
    pub options: Value,
    /// The options in which the consumers that start beside the first differ from it.
    pub others_differ: Value,
    pub batching: Option<Batching>,
    /// The jobs go to a queue, and the consumers are workers with the same limits.
    pub is_queue: bool,
    pub tenant_concurrency: Option<usize>,
    pub consumers: usize,
    /// Beside the first.
    pub more_streams: usize,
    pub is_sharded: bool,
    pub round_trip: Duration,
    /// The chance that a step's request is lost, and that its reply is.
    pub loss: f64,
    /// The link loses every claim's reply or batch of dead letters that has several entries, and more bytes than this.
    pub narrow_at: Option<usize>,
    /// When the link loses every step that is blocked.
    pub cut_at: Option<Duration>,
    /// The link loses the first reply that has entries.
    pub loses_first_delivery: bool,
    /// In the order in which they are added.
    pub jobs: Vec<Job>,
    pub upsets: Vec<(Duration, Upset)>,
    /// When an operator has the first stream's group paused.
    pub operator_pause: Option<Range<Duration>>,
    pub seek: Option<(Duration, Seek)>,
    /// When a consumer joins with other limits, which then are the group's.
    pub new_limits: Option<(Duration, Value)>,
}

#[derive(Clone, Debug, Default)]
pub struct Job {
    pub stream: usize,
    pub added_at: Duration,
    /// It is added as a timer, which is due this much later.
    pub delay: Option<Duration>,
    pub key: u32,
    pub tenant: u32,
    pub size: usize,
    pub takes: Duration,
    /// How its first runs end. Later ones succeed.
    pub setbacks: Vec<Setback>,
    /// Its handler begins with `addAckMessage`.
    pub dismisses: bool,
    /// In a queue: its place in `PRIORITIES`, and how long after its add it is cancelled.
    pub priority: usize,
    pub cancelled_after: Option<Duration>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setback {
    Fails,
    /// It fails, and so does the rest of its batch.
    Throws,
    Later,
    /// As `Later`, for `PAUSE_TIME`, and nothing else of its stream may start meanwhile.
    Pauses,
}

#[derive(Clone, Copy, Debug)]
pub enum Seek {
    /// To just after so many entries.
    Back {
        keeps: usize,
    },
    End,
}

/// Each ends one consumer, and another starts in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Upset {
    Crash,
    Close { limit: Duration },
}

pub const PRIORITIES: [&str; 4] = ["critical", "high", "normal", "low"];
pub const RETRIES: usize = 2;
pub const RETRY_TIME: Duration = ms(100);
/// Long enough for every consumer to have heard of it.
pub const PAUSE_TIME: Duration = ms(1500);
pub const CLAIM_AFTER: Duration = ms(2000);

impl Scenario {
    /// Each 64 seeds in a row go through every combination of the main features.
    pub fn random(seed: u64) -> Self {
        let [batches, order, rate_limit, group_concurrency, pauses, mishaps] =
            std::array::from_fn(|bit| seed >> bit & 1 == 1);
        let random = &mut SmallRng::seed_from_u64(seed);
        let by = pick(random, [None, Some("tenant")]);
        let limits = |random: &mut SmallRng, per: u64| {
            json!({
                "rateLimit": rate_limit.then(|| json!({ "max": pick(random, [2, 6]), "per": per, "by": by })),
                "groupConcurrency": group_concurrency.then(|| pick(random, [1, 2, 3])),
            })
        };
        let changes_limits = (rate_limit || group_concurrency) && random.random_bool(0.3);
        let new_limits = changes_limits.then(|| (ms(random.random_range(0..1000)), limits(random, 200)));
        // Jobs that wait for so long a window finish only if the change acts on them.
        let mut options = limits(random, if changes_limits { 3_600_000 } else { 200 });
        options["concurrency"] = pick(random, [1, 2, 5]).into();
        options["maxStalls"] = 50.into();
        options["orderBy"] = json!(order.then(|| json!({ "key": "key" })));

        let more_streams = pick(random, [0, 0, 0, 1]);
        let (slowest, keys) = (pick(random, [0, 5, 60, 500]), pick(random, [1, 3, 20]));
        let (narrow_at, mut added_at) = ((mishaps && random.random_bool(0.1)).then_some(10_000), ms(0));
        let share_of_timers = pick(random, [0.0, 0.0, 0.0, 0.2]);
        let job = |_| {
            // The longest gap leaves the consumers idle.
            added_at += ms(if random.random_bool(0.15) { pick(random, [5, 100, 300, 300, 3000]) } else { 0 });
            let setback = pick(random, [Setback::Fails, Setback::Throws, Setback::Later]);
            let mut setbacks =
                vec![setback; if random.random_bool(0.2) { random.random_range(1..=3) } else { 0 }];
            setbacks.extend((pauses && random.random_bool(0.05)).then_some(Setback::Pauses));
            Job {
                stream: random.random_range(0..=more_streams),
                added_at,
                delay: random.random_bool(share_of_timers).then(|| ms(random.random_range(1..1000))),
                key: random.random_range(0..keys),
                tenant: random.random_range(0..2),
                size: narrow_at.map_or(0, |_| 4000),
                takes: ms(random.random_range(0..=slowest)),
                dismisses: setbacks.is_empty() && random.random_bool(0.05),
                setbacks,
                ..Job::default()
            }
        };
        let jobs = (0..if slowest > 100 { 6 } else { 10 }).map(job).collect();
        let upset = |_| {
            let close = Upset::Close { limit: ms(pick(random, [0, 50, 5000])) };
            (ms(random.random_range(0..600)), pick(random, [Upset::Crash, close, close]))
        };
        let upsets: Vec<_> = (0..if mishaps { seed % 3 } else { 0 }).map(upset).collect();
        // The first consumer's key is the group's only for as long as it lives.
        let other_key =
            pick(random, [Some("key"), None, Some(if upsets.is_empty() { "tenant" } else { "key" })]);
        let back = Seek::Back { keeps: random.random_range(0..4) };
        let seek = (ms(random.random_range(0..20 + 3 * slowest)), pick(random, [back, back, Seek::End]));
        let paused_at = ms(random.random_range(0..300));
        Self {
            seed,
            options,
            others_differ: json!({ "orderBy": other_key.filter(|_| order) }),
            batching: batches.then(|| Batching { size: 3, wait: ms(pick(random, [0, 30, 300])) }),
            consumers: pick(random, [1, 2, 2, 3]),
            more_streams,
            is_sharded: random.random_bool(0.3),
            round_trip: ms(pick(random, [1, 1, 10, 50])),
            loss: if mishaps { pick(random, [0.0, 0.01, 0.04]) } else { 0.0 },
            narrow_at,
            jobs,
            upsets,
            operator_pause: (pauses && random.random_bool(0.5)).then(|| paused_at..paused_at + PAUSE_TIME),
            seek: random.random_bool(0.3).then_some(seek),
            new_limits,
            ..Self::default()
        }
    }

    /// A scenario with no batches or order, moved to a queue and given priorities, tenants and cancels.
    pub fn random_queue(seed: u64) -> Self {
        let (mut scenario, random) = (Self::random(seed << 2), &mut SmallRng::seed_from_u64(seed));
        for job in &mut scenario.jobs {
            (job.stream, job.size, job.dismisses) = (0, 0, false);
            (job.priority, job.tenant) = (random.random_range(0..4), random.random_range(0..3));
            if random.random_bool(0.15) {
                // Only its signal can end it in time.
                (job.takes, job.cancelled_after) = (ms(3000), Some(ms(random.random_range(1..600))));
            }
        }
        let tenant_concurrency = pick(random, [None, Some(1), Some(2)]);
        Self {
            seed,
            is_queue: true,
            tenant_concurrency,
            more_streams: 0,
            narrow_at: None,
            seek: None,
            ..scenario
        }
    }

    /// A consumer's settings, with some options changed.
    pub fn settings(&self, changes: &Value) -> Arc<Settings> {
        let mut options =
            json!({ "claimAfter": millis(CLAIM_AFTER), "retryTime": millis(RETRY_TIME), "retries": RETRIES });
        for (name, value) in [&self.options, changes].into_iter().filter_map(Value::as_object).flatten() {
            options[name] = value.clone();
        }
        Arc::new(Settings::read(options, Some(GROUP.into()), None).unwrap())
    }

    /// Whether nothing happens that could excuse an idle slot.
    pub fn is_calm(&self) -> bool {
        self.loss == 0.0
            && self.narrow_at.is_none()
            && self.cut_at.is_none()
            && self.upsets.is_empty()
            && self.seek.is_none()
            && self.new_limits.as_ref().is_none_or(|(_, new)| new["groupConcurrency"].is_null())
    }

    /// The first field is the job's number.
    pub fn fields(&self, number: usize) -> Fields {
        let job = &self.jobs[number];
        let values = [number.to_string(), job.key.to_string(), job.tenant.to_string(), "x".repeat(job.size)];
        ["n", "key", "tenant", "text"]
            .into_iter()
            .zip(values)
            .map(|(name, value)| (name.into(), value.into()))
            .collect()
    }
}

pub fn number_of(fields: &Fields) -> usize {
    let (_, number) = fields.iter().find(|(name, _)| name == b"n" || name == b"input").unwrap();
    str::from_utf8(number).unwrap().parse().unwrap()
}

fn pick<T: Copy, const N: usize>(random: &mut SmallRng, choices: [T; N]) -> T {
    *choices.choose(random).unwrap()
}
