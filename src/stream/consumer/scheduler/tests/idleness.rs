//! Asserts progress: while nothing has gone wrong, no slot stays free for long beside a job that every rule lets start.

use std::time::Duration;

use super::judge::Judge;
use super::ms;

/// A retry may be noticed only at the next poll, and what was read ahead moves only at the next recall.
const MAX_IDLE: Duration = ms(2200);
/// Among many streams on a Cluster, a new entry may be noticed only at the next probe.
const MAX_IDLE_BESIDE_UNREAD: Duration = ms(150);

/// Since when a slot has been free. Each start makes a new one.
#[derive(Default)]
pub struct Idleness {
    beside_any: Option<Duration>,
    beside_unread: Option<Duration>,
}

impl Idleness {
    /// `has_slot` says whether a handler could start for a stream.
    pub fn check(&mut self, judge: &Judge, has_slot: impl Fn(usize) -> bool, now: Duration) {
        let scenario = judge.scenario;
        let mut startable = (0..judge.jobs.len())
            .filter(|number| may_start(judge, *number, now) && has_slot(scenario.jobs[*number].stream))
            .peekable();
        let check = |since: &mut Option<Duration>, is_idle: bool, longest: Duration| {
            let idle = since.map_or(Duration::ZERO, |since| now - since);
            assert!(
                idle <= longest + 12 * scenario.round_trip,
                "seed {}: a slot was free for {idle:?}",
                scenario.seed
            );
            *since = is_idle.then(|| since.unwrap_or(now));
        };

        let wait = scenario.batching.map_or(Duration::ZERO, |batching| batching.wait);
        check(&mut self.beside_any, startable.peek().is_some(), MAX_IDLE + wait);

        let is_plain = judge.rules.is_none()
            && !scenario.is_queue
            && scenario.batching.is_none()
            && judge.pauses.is_empty();
        let is_unread =
            |number: usize| !judge.jobs[number].was_delivered && scenario.jobs[number].delay.is_none();
        check(&mut self.beside_unread, is_plain && startable.any(is_unread), MAX_IDLE_BESIDE_UNREAD);
    }
}

fn may_start(judge: &Judge, number: usize, now: Duration) -> bool {
    let (job, progress) = (&judge.scenario.jobs[number], &judge.jobs[number]);
    !progress.is_running
        && progress.finished_at.is_none()
        && progress.due_at <= now
        && !judge.pauses.iter().any(|pause| pause.stream == job.stream && pause.time.contains(&now))
        && judge.has_permit(number, now)
        && judge.has_tenant_slot(number)
        && !may_be_behind(judge, number)
}

/// A timer's place in its key's order is not known.
fn may_be_behind(judge: &Judge, number: usize) -> bool {
    let jobs = &judge.scenario.jobs;
    let may_precede =
        |other: usize| other < number || jobs[other].delay.is_some() || jobs[number].delay.is_some();
    judge.is_ordered()
        && judge
            .same_key(number)
            .any(|other| other != number && may_precede(other) && judge.jobs[other].finished_at.is_none())
}
