//! Plays a scenario: a queue of events in virtual time, between schedulers, their handlers and a server.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use rand::SeedableRng;
use rand::rngs::SmallRng;

use super::handlers::{Delivery, Handlers};
use super::idleness::Idleness;
use super::judge::{Judge, Start};
use super::ms;
use super::scenario::{CLAIM_AFTER, RETRIES, RETRY_TIME, Scenario, Upset, number_of};
use crate::error::Result;
use crate::stream::Fields;
use crate::stream::consumer::notice::{NO_PREFETCH, Notice, Ticket};
use crate::stream::consumer::scheduler::in_flight::SLOT;
use crate::stream::consumer::scheduler::{NewStream, Scheduler};
use crate::stream::consumer::settings::Settings;
use crate::stream::consumer::step::{Action, Reply, Step};
use crate::stream::port::{Joined, Member};

const GIVES_UP_AT: Duration = Duration::from_secs(120);
/// How long a notice takes to reach the handlers' side.
const HOP: Duration = Duration::from_micros(100);
/// Idleness is checked after each event, which takes too long with more.
const MAX_JOBS_WATCHED: usize = 200;

/// Streams are named by their number. Nothing blocks: the world asks again.
pub trait Server {
    /// Gives the time on its own clock.
    fn join(&mut self, member: Member, streams: usize, now: Duration) -> u64;
    fn add(&mut self, stream: usize, fields: Fields, delay: Option<Duration>, now: Duration);
    fn set_paused(&mut self, stream: usize, is_paused: bool, now: Duration);
    fn perform(&mut self, consumer: usize, step: &Step, now: Duration) -> Reply;
    /// Whether no entry is held, waiting or otherwise remembered.
    fn is_finished(&mut self, now: Duration) -> bool;
}

pub enum Event {
    Add(usize),
    SetPaused(bool),
    Cut,
    Upset(Upset),
    Wake,
    Arrive(Step, Duration),
    Unblock(u64),
    Return(Step, Duration, Box<Result<Reply>>),
    Hear(Notice, Vec<Delivery>),
    End(Ticket),
}

struct Consumer {
    scheduler: Scheduler,
    handlers: Handlers,
    wake_at: Duration,
    is_gone: bool,
}

pub struct World<'a, S> {
    pub scenario: &'a Scenario,
    pub server: S,
    pub random: SmallRng,
    pub now: Duration,
    /// The reads and watches that wait for news, by the number of the event that ends their wait.
    pub blocked: BTreeMap<u64, (usize, Step, Duration)>,
    pub made: u64,
    settings: Arc<Settings>,
    judge: Judge<'a>,
    idleness: Idleness,
    /// By time and then by the order in which they were made, each with its consumer.
    events: BTreeMap<(Duration, u64), (usize, Event)>,
    consumers: Vec<Consumer>,
}

impl<'a, S: Server> World<'a, S> {
    /// Gives the time at which each job finished.
    pub fn play(scenario: &'a Scenario, server: S) -> Vec<Duration> {
        let mut options = scenario.options.clone();
        for (name, time) in [("claimAfter", CLAIM_AFTER), ("retryTime", RETRY_TIME)] {
            options[name] = (time.as_millis() as u64).into();
        }
        options["retries"] = RETRIES.into();
        let settings = Arc::new(Settings::read(options, Some("group".into()), None).unwrap());
        let mut world = Self {
            scenario,
            judge: Judge::new(scenario, settings.rules.clone()),
            idleness: Idleness::default(),
            settings,
            server,
            random: SmallRng::seed_from_u64(scenario.seed),
            now: Duration::ZERO,
            events: BTreeMap::new(),
            made: 0,
            blocked: BTreeMap::new(),
            consumers: Vec::new(),
        };
        (scenario.jobs.iter().enumerate())
            .for_each(|(number, job)| world.at(job.added_at, 0, Event::Add(number)));
        scenario.upsets.iter().for_each(|(at, upset)| world.at(*at, 0, Event::Upset(*upset)));
        if let Some(time) = &scenario.operator_pause {
            world.at(time.start, 0, Event::SetPaused(true));
            world.at(time.end, 0, Event::SetPaused(false));
        }
        scenario.cut_at.into_iter().for_each(|at| world.at(at, 0, Event::Cut));
        (0..scenario.consumers).for_each(|_| world.spawn());
        world.run();
        world.judge.jobs.iter().filter_map(|job| job.finished_at).collect()
    }

    fn run(&mut self) {
        let Scenario { seed, jobs, .. } = self.scenario;
        while self.judge.unfinished > 0 || !self.server.is_finished(self.now) {
            let ((at, _), (consumer, event)) = self.events.pop_first().unwrap();
            assert!(at < GIVES_UP_AT, "seed {seed}: {} jobs never finish", self.judge.unfinished);
            self.now = at;
            self.handle(consumer, event);
            if self.scenario.is_calm() && jobs.len() <= MAX_JOBS_WATCHED {
                let has_slot = |stream| {
                    self.consumers.iter().any(|one| one.handlers.running.len() < self.settings.concurrency)
                        && handlers_of(&self.consumers, stream) < self.judge.most_handlers()
                };
                self.idleness.check(&self.judge, has_slot, at);
            }
        }
    }

    pub fn at(&mut self, time: Duration, consumer: usize, event: Event) {
        self.made += 1;
        self.events.insert((time, self.made), (consumer, event));
    }

    fn spawn(&mut self) {
        let (id, &Scenario { more_streams, batching, .. }) = (self.consumers.len(), self.scenario);
        let (name, rules) = (format!("consumer{id}"), self.settings.rules.clone());
        let member = Member {
            group: "group".into(),
            name: name.clone(),
            instance: name.clone(),
            concurrency: self.settings.concurrency,
            rules,
        };
        let at = self.server.join(member, 1 + more_streams, self.now);
        let mut scheduler =
            Scheduler::new(self.settings.clone(), name, Box::new(|failures| ms(10 << failures.min(4))));
        for stream in 0..=more_streams {
            let joined = Joined { created_group: false, has_namesake: false, at, is_ordered: false };
            scheduler.listen(
                NewStream { name: stream.to_string().into(), slot: stream as u16, joined, batching },
                self.now,
            );
        }
        if self.scenario.is_sharded {
            scheduler.separate_slots();
        }
        self.consumers.push(Consumer {
            scheduler,
            handlers: Handlers::default(),
            wake_at: Duration::MAX,
            is_gone: false,
        });
        self.plan(id);
    }

    fn handle(&mut self, id: usize, event: Event) {
        match event {
            Event::Add(number) => {
                let job = &self.scenario.jobs[number];
                self.server.add(job.stream, self.scenario.fields(number), job.delay, self.now);
                return self.unblock_all();
            }
            Event::SetPaused(is_paused) => {
                self.server.set_paused(0, is_paused, self.now);
                return self.unblock_all();
            }
            Event::Cut => return self.cut(),
            Event::Upset(upset) => return self.upset(upset),
            Event::Arrive(step, started_at) => return self.arrive(id, step, started_at),
            Event::Unblock(number) => return self.unblock(number),
            _ if self.consumers[id].is_gone => return,
            Event::Wake if self.consumers[id].wake_at > self.now => return,
            Event::Wake => self.consumers[id].wake_at = Duration::MAX,
            Event::Return(step, started_at, reply) => {
                self.consumers[id].scheduler.complete(step, started_at, *reply, self.now)
            }
            Event::Hear(notice, deliveries) => {
                if matches!(notice, Notice::Abort) {
                    self.interrupt(id);
                }
                let fresh = deliveries.len();
                self.consumers[id].handlers.hear(&notice, deliveries);
                self.fill(id, fresh);
            }
            Event::End(ticket) => self.end_call(id, ticket),
        }
        self.plan(id);
    }

    fn plan(&mut self, id: usize) {
        let plan = self.consumers[id].scheduler.plan(self.now);
        for action in plan.actions {
            match action {
                Action::Start(step) => self.send(id, step),
                Action::Tell(notice, _) => {
                    let deliveries = self.deliveries(id, &notice);
                    self.at(self.now + HOP, id, Event::Hear(notice, deliveries));
                }
            }
        }
        self.check_window(id);
        self.consumers[id].is_gone |= plan.has_ended;
        if plan.wake_at < self.consumers[id].wake_at {
            self.consumers[id].wake_at = plan.wake_at;
            self.at(plan.wake_at, id, Event::Wake);
        }
    }

    /// Slow handlers get no read-ahead. Then only a blocking read can bring more than there are slots for.
    fn check_window(&self, id: usize) {
        let (scenario, scheduler) = (self.scenario, &self.consumers[id].scheduler);
        let most = match &self.settings.rules {
            Some(rules) if rules.limits_starts() && scenario.batching.is_none() => self.settings.concurrency,
            _ => (2 + scenario.more_streams) * (self.settings.concurrency + 16 * 1024),
        };
        assert!(
            scheduler.in_flight.load() <= most as u64 * SLOT,
            "seed {}: it holds too much",
            scenario.seed
        );
    }

    fn deliveries(&mut self, id: usize, notice: &Notice) -> Vec<Delivery> {
        let (first, runs) = match notice {
            Notice::Entries { first_ticket, prefetches: runs, .. } => (*first_ticket, &runs[..]),
            Notice::Batch { first_ticket, again, .. } => (*first_ticket, &vec![NO_PREFETCH; again.len()][..]),
            _ => return Vec::new(),
        };
        // A read's entries are the rest of those that share its token and its stream.
        let in_flight = &self.consumers[id].scheduler.in_flight;
        let lead = in_flight.get(first).unwrap();
        let belongs = |(at, ticket): (usize, Ticket)| {
            let held = in_flight.get(ticket)?;
            let is_own = if runs.is_empty() {
                held.token == lead.token && held.stream == lead.stream
            } else {
                at < runs.len()
            };
            let run = runs.get(at).copied().unwrap_or(NO_PREFETCH);
            is_own.then(|| Delivery {
                ticket,
                job: number_of(&held.entry.fields),
                stream: held.stream,
                prefetch: run,
            })
        };
        let deliveries: Vec<_> = (first..).enumerate().map_while(belongs).collect();
        deliveries.iter().for_each(|delivery| self.judge.jobs[delivery.job].was_delivered = true);
        deliveries
    }

    fn upset(&mut self, upset: Upset) {
        let id = self.consumers.iter().position(|one| !one.is_gone && !one.handlers.is_closing).unwrap();
        match upset {
            Upset::Crash => {
                self.interrupt(id);
                self.consumers[id].handlers.running.clear();
                self.consumers[id].is_gone = true;
            }
            Upset::Close { limit } => {
                self.consumers[id].scheduler.close(limit, self.now);
                self.consumers[id].handlers.is_closing = true;
                self.fill(id, 0);
                self.plan(id);
            }
        }
        self.spawn();
    }

    fn interrupt(&mut self, id: usize) {
        for delivery in self.consumers[id].handlers.running.iter().flatten() {
            self.judge.jobs[delivery.job].is_running = false;
        }
    }

    /// Starts what can start, and sends the report.
    fn fill(&mut self, id: usize, fresh: usize) {
        for call in self.consumers[id].handlers.fill(self.settings.concurrency, fresh) {
            let start = Start {
                consumer: id,
                jobs: call.iter().map(|delivery| delivery.job).collect(),
                at: self.now,
            };
            let handlers =
                self.settings.rules.as_ref().map_or(0, |_| handlers_of(&self.consumers, call[0].stream));
            self.judge.started(&start, handlers);
            self.idleness = Idleness::default();
            self.at(self.now + self.scenario.jobs[call[0].job].takes, id, Event::End(call[0].ticket));
        }
        let consumer = &mut self.consumers[id];
        consumer.scheduler.report(take(&mut consumer.handlers.report), self.now);
    }

    fn end_call(&mut self, id: usize, first: Ticket) {
        let handlers = &mut self.consumers[id].handlers;
        let Some(at) = handlers.running.iter().position(|call| call[0].ticket == first) else { return };
        let call = handlers.running.remove(at);
        let jobs: Vec<_> = call.iter().map(|delivery| delivery.job).collect();
        handlers.end(&call, self.judge.ended(id, &jobs, self.now));
        self.fill(id, 0);
    }
}

/// How many run in the whole group.
fn handlers_of(consumers: &[Consumer], stream: usize) -> usize {
    consumers.iter().flat_map(|one| &one.handlers.running).filter(|call| call[0].stream == stream).count()
}
