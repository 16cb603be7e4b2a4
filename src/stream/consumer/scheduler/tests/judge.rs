//! Sees every handler start and end, and asserts that nothing starts which a user was promised would not.

use std::collections::BTreeMap;
use std::ops::Range;
use std::time::Duration;

use super::ms;
use super::scenario::{Job, PAUSE_TIME, RETRIES, RETRY_TIME, Scenario, Setback, Upset};
use crate::stream::consumer::settings::Batching;
use crate::stream::rules::{Rate, Rules};

/// Every consumer heeds a pause or a cancel within this.
const NOTICE: Duration = ms(1000);
/// The server counts in whole milliseconds.
const ROUNDING: Duration = ms(1);

pub struct Judge<'a> {
    pub scenario: &'a Scenario,
    pub rules: Option<Rules>,
    pub jobs: Vec<Progress>,
    pub pauses: Vec<Pause>,
    pub unfinished: usize,
    /// Crashes repeat what was not acknowledged, and so may a close that cannot reach the server.
    may_repeat: bool,
    /// The times of starts, by stream and tenant.
    starts: BTreeMap<(usize, u32), Vec<Duration>>,
    /// The job that each stream's key last started.
    last_started: BTreeMap<(usize, u32), usize>,
    /// How many jobs have been delivered, and how many of those while a more urgent one waited.
    deliveries: usize,
    inversions: usize,
}

#[derive(Clone, Default)]
pub struct Progress {
    pub was_delivered: bool,
    pub is_running: bool,
    pub finished_at: Option<Duration>,
    pub due_at: Duration,
    pub has_succeeded: bool,
    has_started: bool,
    is_skipped: bool,
    cancelled_at: Option<Duration>,
    /// A seek has gone back past it, and it has not started since.
    owes_run: bool,
    /// How many of its own setbacks it has had.
    setbacks: usize,
    failures: usize,
    /// It would have died of a failure that it shared.
    runs_alone: bool,
}

pub struct Pause {
    pub stream: usize,
    pub time: Range<Duration>,
    /// The consumer whose handler asked for it, or `None` if all learn of it from the server.
    by: Option<usize>,
}

/// The start of one handler.
pub struct Start {
    pub consumer: usize,
    pub jobs: Vec<usize>,
    pub at: Duration,
}

impl<'a> Judge<'a> {
    pub fn new(scenario: &'a Scenario, rules: Option<Rules>) -> Self {
        let due = |job: &Job| Progress {
            due_at: job.added_at + job.delay.unwrap_or_default(),
            ..Progress::default()
        };
        let is_lossy = scenario.loss > 0.0 || scenario.narrow_at.is_some();
        Self {
            scenario,
            rules,
            jobs: scenario.jobs.iter().map(due).collect(),
            pauses: scenario
                .operator_pause
                .iter()
                .map(|time| Pause { stream: 0, time: time.clone(), by: None })
                .collect(),
            unfinished: scenario.jobs.len(),
            may_repeat: scenario.upsets.iter().any(|(_, upset)| *upset == Upset::Crash || is_lossy),
            starts: BTreeMap::new(),
            last_started: BTreeMap::new(),
            deliveries: 0,
            inversions: 0,
        }
    }

    /// A read or a claim has given these jobs. One in twenty may pass a more urgent job, so that none starves.
    pub fn delivered(&mut self, numbers: &[usize], now: Duration) {
        numbers.iter().for_each(|number| self.jobs[*number].was_delivered = true);
        let Scenario { seed, jobs, round_trip, tenant_concurrency, .. } = self.scenario;
        if !self.scenario.is_queue || !self.scenario.is_calm() {
            return;
        }
        let has_tenant_limit =
            tenant_concurrency.is_some() || self.rate().is_some_and(|rate| rate.by.is_some());
        for &number in numbers {
            let is_passed = |(other, progress): (&Job, &Progress)| {
                other.priority < jobs[number].priority
                    && (other.tenant == jobs[number].tenant || !has_tenant_limit)
                    && !progress.was_delivered
                    && progress.finished_at.is_none()
                    && progress.due_at + *round_trip + ROUNDING < now
            };
            self.deliveries += 1;
            self.inversions += usize::from(jobs.iter().zip(&self.jobs).any(is_passed));
            assert!(
                self.inversions <= self.deliveries / 20,
                "seed {seed}: job {number} passes a more urgent one"
            );
        }
    }

    pub fn cancel(&mut self, number: usize, now: Duration) {
        self.jobs[number].cancelled_at = Some(now);
        self.finish(number, now);
    }

    /// Takes the state that each job's handle gives at the end.
    pub fn check_ends(&self, states: &BTreeMap<usize, String>) {
        for (number, state) in states {
            let is_true = match &self.jobs[*number] {
                Progress { cancelled_at: Some(_), .. } => state == "cancelled",
                Progress { has_succeeded: true, .. } => {
                    state == "completed" || (self.may_repeat && state == "failed")
                }
                _ => state == "failed",
            };
            assert!(is_true, "seed {}: job {number} ends as {state}", self.scenario.seed);
        }
    }

    pub fn has_tenant_slot(&self, number: usize) -> bool {
        let jobs = &self.scenario.jobs;
        let running = jobs
            .iter()
            .zip(&self.jobs)
            .filter(|(job, own)| own.is_running && job.tenant == jobs[number].tenant);
        self.scenario.tenant_concurrency.is_none_or(|max| running.count() < max)
    }

    fn check_cancel(&self, number: usize, now: Duration) {
        let is_late = self.jobs[number].cancelled_at.is_some_and(|at| now > at + NOTICE);
        assert!(
            !is_late || !self.scenario.is_calm(),
            "seed {}: job {number} outlasts its cancel",
            self.scenario.seed
        );
    }

    /// `handlers` is how many now run in the whole group for its stream.
    pub fn started(&mut self, start: &Start, handlers: usize) {
        let seed = self.scenario.seed;
        assert!(handlers <= self.max_handlers(), "seed {seed}: {handlers} run at once");
        self.check_pauses(start);
        if let Some(batching) = self.scenario.batching {
            self.check_batch(start, batching);
        }
        for &number in &start.jobs {
            let progress = &self.jobs[number];
            // A retry's wait is lost with its verdict. A timer's never is.
            let may_skip_wait = self.may_repeat && progress.failures + progress.setbacks > 0;
            assert!(
                may_skip_wait || start.at + ROUNDING >= progress.due_at,
                "seed {seed}: job {number} runs early"
            );
            // With no rules nothing keeps a plain read from giving a running entry again, once a seek has passed it.
            let may_overlap = self.rules.is_none() && self.scenario.seek.is_some();
            assert!(may_overlap || !progress.is_running, "seed {seed}: job {number} runs twice at once");
            assert!(
                self.may_repeat || progress.finished_at.is_none() || progress.cancelled_at.is_some(),
                "seed {seed}: job {number} runs again"
            );
            assert!(self.has_permit(number, start.at), "seed {seed}: job {number} breaks the rate limit");
            assert!(self.has_tenant_slot(number), "seed {seed}: job {number} breaks its tenant's limit");
            self.check_cancel(number, start.at);
            if let Some(rate) = self.rate() {
                self.starts.entry(self.rate_label(number, rate)).or_default().push(start.at);
            }
            if self.is_ordered() {
                self.check_order(number);
            }
            let progress = &mut self.jobs[number];
            assert!(!progress.is_skipped, "seed {seed}: job {number} runs, though explain calls it skipped");
            (progress.is_running, progress.has_started, progress.owes_run) = (true, true, false);
            if self.scenario.jobs[number].dismisses {
                progress.has_succeeded = true;
                self.finish(number, start.at);
            }
        }
    }

    /// The group will read these jobs again.
    pub fn rewind(&mut self, numbers: impl Iterator<Item = usize>) {
        self.may_repeat = true;
        // One that acknowledges itself may do so just after the seek.
        numbers.for_each(|number| self.jobs[number].owes_run = !self.scenario.jobs[number].dismisses);
    }

    pub fn skip(&mut self, number: usize, now: Duration) {
        assert!(
            !self.jobs[number].has_started,
            "seed {}: a seek has dropped job {number}, which had run",
            self.scenario.seed
        );
        self.jobs[number].is_skipped = true;
        self.finish(number, now);
    }

    /// A higher limit applies at once. What a lower one finds running or reserved may go on, so the old one is kept.
    pub fn change_limits(&mut self, new: Rules) {
        let rules = self.rules.as_mut().unwrap();
        rules.concurrency = rules.concurrency.max(new.concurrency);
        rules.rate =
            rules.rate.take().zip(new.rate).map(|(old, new)| Rate { max: old.max.max(new.max), ..new });
    }

    /// An operator's resume also ends the pauses that handlers have asked for.
    pub fn resume(&mut self, now: Duration) {
        for Pause { time, .. } in self.pauses.iter_mut().filter(|pause| pause.stream == 0) {
            time.end = time.end.min(now);
        }
    }

    pub fn owes_runs(&self) -> bool {
        self.jobs.iter().any(|job| job.owes_run)
    }

    pub fn outstanding(&self) -> Vec<usize> {
        (0..self.jobs.len())
            .filter(|number| self.jobs[*number].finished_at.is_none() || self.jobs[*number].owes_run)
            .collect()
    }

    /// A handler has ended. Gives how each of its jobs does, if it does not succeed.
    pub fn ended(&mut self, consumer: usize, numbers: &[usize], now: Duration) -> Vec<Option<Setback>> {
        let throws = numbers.iter().any(|number| self.next_setback(*number) == Some(Setback::Throws));
        let is_shared = throws && numbers.len() > 1;
        let end = |&number: &usize| {
            self.check_cancel(number, now);
            let own = self.next_setback(number);
            let setback = if throws { Some(Setback::Throws) } else { own };
            let progress = &mut self.jobs[number];
            progress.setbacks += usize::from(own.is_some() && own == setback);
            progress.is_running = false;
            match setback {
                _ if self.scenario.jobs[number].dismisses || progress.cancelled_at.is_some() => {}
                None => {
                    progress.has_succeeded = true;
                    self.finish(number, now);
                }
                Some(Setback::Fails | Setback::Throws) => self.fail(number, is_shared, now),
                Some(Setback::Later) => progress.due_at = now + RETRY_TIME,
                Some(Setback::Pauses) => {
                    progress.due_at = now + PAUSE_TIME;
                    let stream = self.scenario.jobs[number].stream;
                    let by = (!self.scenario.is_queue).then_some(consumer);
                    self.pauses.push(Pause { stream, time: now..now + PAUSE_TIME, by });
                }
            }
            setback
        };
        numbers.iter().map(end).collect()
    }

    pub fn max_handlers(&self) -> usize {
        self.rules.as_ref().and_then(|rules| rules.concurrency).map_or(usize::MAX, |max| max as usize)
    }

    /// Whether the rate limit, if any, lets the job start now.
    pub fn has_permit(&self, number: usize, now: Duration) -> bool {
        let slack = if self.scenario.is_queue { ROUNDING } else { Duration::ZERO };
        self.rate().is_none_or(|rate| {
            let starts = self.starts.get(&self.rate_label(number, rate)).into_iter().flatten();
            (starts.filter(|at| now - **at + slack < ms(rate.per)).count() as u64) < rate.max
        })
    }

    pub fn is_ordered(&self) -> bool {
        self.rules.as_ref().is_some_and(|rules| rules.order.is_some())
    }

    pub fn is_limited(&self) -> bool {
        self.rules.as_ref().is_some_and(Rules::limits_starts)
    }

    pub fn same_key(&self, number: usize) -> impl Iterator<Item = usize> {
        let (jobs, job) = (&self.scenario.jobs, &self.scenario.jobs[number]);
        (0..jobs.len()).filter(move |other| (jobs[*other].stream, jobs[*other].key) == (job.stream, job.key))
    }

    fn rate(&self) -> Option<&Rate> {
        self.rules.as_ref()?.rate.as_ref()
    }

    fn rate_label(&self, number: usize, rate: &Rate) -> (usize, u32) {
        let job = &self.scenario.jobs[number];
        (job.stream, if rate.by.is_some() { job.tenant } else { 0 })
    }

    fn next_setback(&self, number: usize) -> Option<Setback> {
        self.scenario.jobs[number].setbacks.get(self.jobs[number].setbacks).copied()
    }

    /// A job that the scheduler gives up on sooner never finishes, and one that it retries for longer runs again.
    fn fail(&mut self, number: usize, is_shared: bool, now: Duration) {
        let progress = &mut self.jobs[number];
        progress.failures += 1;
        if progress.failures <= RETRIES {
            progress.due_at = now + RETRY_TIME;
        } else if is_shared {
            (progress.runs_alone, progress.due_at) = (true, now);
        } else {
            self.finish(number, now);
        }
    }

    fn finish(&mut self, number: usize, now: Duration) {
        if self.jobs[number].finished_at.replace(now).is_none() {
            self.unfinished -= 1;
        }
    }

    /// The consumer that asks for a pause heeds it at once. A mishap can keep it from the others.
    fn check_pauses(&self, start: &Start) {
        let (seed, stream) = (self.scenario.seed, self.scenario.jobs[start.jobs[0]].stream);
        for Pause { time, by, .. } in self.pauses.iter().filter(|pause| pause.stream == stream) {
            let notice = if *by == Some(start.consumer) { Duration::ZERO } else { NOTICE };
            let is_within = (time.start + notice..time.end - ROUNDING).contains(&start.at);
            assert!(!is_within || !self.scenario.is_calm(), "seed {seed}: {:?} start in a pause", start.jobs);
        }
    }

    fn check_batch(&self, Start { jobs: numbers, at, .. }: &Start, Batching { size, wait }: Batching) {
        let (seed, jobs) = (self.scenario.seed, || numbers.iter().map(|number| &self.jobs[*number]));
        assert!(numbers.len() <= size, "seed {seed}: the batch {numbers:?} is too large");
        if self.may_repeat {
            return;
        }
        let is_alone = numbers.len() == 1 || jobs().all(|job| !job.runs_alone);
        assert!(is_alone, "seed {seed}: one of {numbers:?} should run alone");

        // A limit cuts a batch short, and so does an entry behind it that must run alone.
        let may_be_cut = self.is_limited() || self.jobs.iter().any(|job| job.runs_alone);
        let has_waited = jobs().any(|job| *at + ROUNDING >= job.due_at + wait);
        assert!(numbers.len() == size || has_waited || may_be_cut, "seed {seed}: {numbers:?} did not wait");
    }

    /// A timer takes its place in the order only when it is due, so the order is known of other jobs alone.
    fn check_order(&mut self, number: usize) {
        let (seed, jobs) = (self.scenario.seed, &self.scenario.jobs);
        assert!(
            self.same_key(number).all(|other| !self.jobs[other].is_running),
            "seed {seed}: job {number} overlaps"
        );
        if jobs[number].delay.is_some() {
            return;
        }
        let is_ahead =
            |other: &usize| *other < number && jobs[*other].delay.is_none() && !self.jobs[*other].is_skipped;
        let before = self.same_key(number).filter(is_ahead).last();
        let last = self.last_started.insert((jobs[number].stream, jobs[number].key), number);
        // After a crash or a seek a key may go back, but it never skips.
        let is_in_turn =
            before.is_none_or(|before| self.jobs[before].finished_at.is_some() && last >= Some(before));
        assert!(
            is_in_turn,
            "seed {seed}: job {number} starts after {last:?}, before {before:?} has finished"
        );
    }
}
