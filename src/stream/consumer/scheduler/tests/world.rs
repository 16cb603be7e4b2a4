//! Plays a scenario: a queue of events in virtual time, between schedulers, their handlers and a server.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use rand::SeedableRng;
use rand::rngs::SmallRng;
use serde_json::Value;

use super::agreement::Agreement;
use super::handlers::{Delivery, Handlers};
use super::idleness::Idleness;
use super::judge::{Judge, Start};
use super::link::is_nothing;
use super::ms;
use super::queue::{self, Queue};
use super::scenario::{Scenario, Seek, Upset, number_of};
use super::server::{GROUP, Server, at_once};
use crate::error::Result;
use crate::stream::EntryId;
use crate::stream::consumer::notice::{NO_PREFETCH, Notice, Ticket};
use crate::stream::consumer::scheduler::backoff::Kind;
use crate::stream::consumer::scheduler::{NewStream, Scheduler};
use crate::stream::consumer::settings::Settings;
use crate::stream::consumer::step::{Action, GroupStep, Reply, Step};
use crate::stream::operating::Position;
use crate::stream::port::{ConsumerPort, Member, Start as ReadFrom};

const GIVES_UP_AT: Duration = Duration::from_secs(120);
/// How long a notice takes to reach the handlers' side.
const HOP: Duration = Duration::from_micros(100);
/// Idleness and agreement are checked after each event, which takes too long with more.
const MAX_JOBS_WATCHED: usize = 200;

pub enum Event {
    Add(usize),
    SetPaused(bool),
    Cut,
    Seek(Seek),
    ChangeLimits,
    Cancel(usize),
    /// A worker hears that these jobs are cancelled.
    Cancelled(Vec<usize>),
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

pub struct Outcome {
    /// By job.
    pub finished_at: Vec<Duration>,
    /// When each command was sent.
    pub sent_at: Vec<Duration>,
}

pub struct World<'a> {
    pub scenario: &'a Scenario,
    server: Server,
    queue: Option<Queue>,
    pub random: SmallRng,
    pub now: Duration,
    /// The reads and watches that wait for news, by the number of the event that ends their wait.
    pub blocked: BTreeMap<u64, (usize, Step, Duration)>,
    pub made: u64,
    pub has_delivered: bool,
    /// When each command was sent.
    pub sent_at: Vec<Duration>,
    /// Of the consumers that join from now on.
    settings: Arc<Settings>,
    agreement: Agreement,
    judge: Judge<'a>,
    idleness: Idleness,
    /// By time and then by the order in which they were made, each with its consumer.
    events: BTreeMap<(Duration, u64), (usize, Event)>,
    consumers: Vec<Consumer>,
}

impl<'a> World<'a> {
    pub fn play(scenario: &'a Scenario) -> Outcome {
        let (settings, server) = (scenario.settings(&Value::Null), Server::default());
        let mut world = Self {
            scenario,
            judge: Judge::new(scenario, settings.rules.clone()),
            idleness: Idleness::default(),
            settings,
            agreement: Agreement::default(),
            has_delivered: false,
            sent_at: Vec::new(),
            queue: scenario.is_queue.then(|| Queue::new(&server)),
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
        for (number, job) in scenario.jobs.iter().enumerate() {
            job.cancelled_after
                .into_iter()
                .for_each(|wait| world.at(job.added_at + wait, 0, Event::Cancel(number)));
        }
        scenario.upsets.iter().for_each(|(at, upset)| world.at(*at, 0, Event::Upset(*upset)));
        if let Some(time) = &scenario.operator_pause {
            world.at(time.start, 0, Event::SetPaused(true));
            world.at(time.end, 0, Event::SetPaused(false));
        }
        scenario.cut_at.into_iter().for_each(|at| world.at(at, 0, Event::Cut));
        scenario.seek.into_iter().for_each(|(at, seek)| world.at(at, 0, Event::Seek(seek)));
        scenario.new_limits.iter().for_each(|(at, _)| world.at(*at, 0, Event::ChangeLimits));
        world.spawn(world.settings.clone());
        (1..scenario.consumers).for_each(|_| world.spawn(scenario.settings(&scenario.others_differ)));
        world.trace(format_args!("{scenario:?}"));
        world.run();
        world.queue.iter().for_each(|queue| world.judge.check_ends(&queue.states()));
        let finished_at = world.judge.jobs.iter().filter_map(|job| job.finished_at).collect();
        Outcome { finished_at, sent_at: world.sent_at }
    }

    fn run(&mut self) {
        let Scenario { seed, jobs, .. } = self.scenario;
        while self.judge.unfinished > 0 || self.judge.owes_runs() || !self.is_stored() {
            let ((at, _), (consumer, event)) = self.events.pop_first().unwrap();
            assert!(at < GIVES_UP_AT, "seed {seed}: the jobs {:?} never finish", self.judge.outstanding());
            self.now = at;
            self.server.set_time(at);
            self.handle(consumer, event);
            if self.scenario.is_calm() && jobs.len() <= MAX_JOBS_WATCHED {
                let has_slot = |stream| {
                    self.consumers.iter().any(|one| one.handlers.running.len() < self.settings.concurrency)
                        && handlers_of(&self.consumers, stream) < self.judge.max_handlers()
                };
                self.idleness.check(&self.judge, has_slot, at);
            }
        }
    }

    fn is_stored(&self) -> bool {
        self.server.is_finished() && self.queue.as_ref().is_none_or(Queue::has_ended)
    }

    pub fn at(&mut self, time: Duration, consumer: usize, event: Event) {
        self.made += 1;
        self.events.insert((time, self.made), (consumer, event));
    }

    /// Has the server carry out a step, and checks what that leaves.
    pub fn perform(&mut self, consumer: usize, step: &Step) -> Reply {
        let reply = self.server.perform(consumer, step);
        if let Step::Group(stream, step) = step {
            self.trace(format_args!("consumer {consumer}: {:?} on stream {stream}", Kind::of(step)));
        }
        if let Some(jobs) = self.queue.as_ref().map(Queue::take_cancelled).filter(|jobs| !jobs.is_empty()) {
            self.at(self.now + self.scenario.round_trip / 2 + HOP, consumer, Event::Cancelled(jobs));
        }
        match step {
            // That only adds to the stream, as a producer does.
            Step::Group(_, GroupStep::MoveTimers) => {}
            Step::Group(stream, _) => self.check_agreement(*stream),
            Step::Read { streams, .. } if !is_nothing(&reply) => {
                streams.iter().for_each(|stream| self.check_agreement(*stream))
            }
            _ => {}
        }
        reply
    }

    /// Tells the story of a seed that has been picked.
    fn trace(&self, event: std::fmt::Arguments) {
        if std::env::var_os("FEEDWIRE_SEED").is_some() {
            println!("{:?} {event}", self.now);
        }
    }

    fn check_agreement(&mut self, stream: usize) {
        let jobs = &self.scenario.jobs;
        if let Some(queue) = &mut self.queue {
            queue.check_agreement(self.scenario.seed);
        } else if jobs.len() <= MAX_JOBS_WATCHED && self.scenario.more_streams < 2 && jobs[0].size < 50_000 {
            self.agreement.check(&self.server, stream, &self.judge);
        }
    }

    fn spawn(&mut self, settings: Arc<Settings>) {
        let (id, &Scenario { more_streams, batching, .. }) = (self.consumers.len(), self.scenario);
        let ((settings, port), streams): ((_, Arc<dyn ConsumerPort>), Vec<_>) = match &self.queue {
            Some(queue) => (
                queue.worker(&self.server, &settings, self.scenario.tenant_concurrency),
                vec![Queue::stream()],
            ),
            None => (
                (settings, self.server.port.clone()),
                (0..=more_streams).map(|stream| stream.to_string()).collect(),
            ),
        };
        let (name, concurrency, rules) =
            (format!("consumer{id}"), settings.concurrency, settings.rules.clone());
        let member =
            Member { group: GROUP.into(), name: name.clone(), instance: name.clone(), concurrency, rules };
        let mut scheduler = Scheduler::new(settings, name, Box::new(|failures| ms(10 << failures.min(4))));
        for (stream, joined) in self.server.join(port, member, &streams).into_iter().enumerate() {
            scheduler.listen(
                NewStream { name: stream.to_string().into(), slot: stream as u16, joined, batching },
                self.now,
            );
        }
        self.unblock_all();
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
                match &mut self.queue {
                    Some(queue) => queue.add(&self.server, number, job),
                    None => self.server.add(job.stream, self.scenario.fields(number), job.delay),
                }
                return self.unblock_all();
            }
            Event::SetPaused(is_paused) => {
                match &self.queue {
                    Some(queue) => queue.set_paused(is_paused),
                    None => at_once(self.server.operator(0).set_paused(is_paused)).unwrap(),
                }
                if !is_paused {
                    self.judge.resume(self.now);
                }
                return self.unblock_all();
            }
            Event::Cancel(number) => {
                if self.queue.as_ref().unwrap().cancel(number) {
                    self.trace(format_args!("job {number} is cancelled"));
                    self.judge.cancel(number, self.now);
                }
                self.check_agreement(0);
                return self.unblock_all();
            }
            Event::Cut => return self.cut(),
            Event::Seek(seek) => return self.seek(seek),
            Event::ChangeLimits => {
                self.settings = self.scenario.settings(&self.scenario.new_limits.as_ref().unwrap().1);
                self.judge.change_limits(self.settings.rules.clone().unwrap());
                return self.spawn(self.settings.clone());
            }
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
            Event::Cancelled(jobs) => {
                let handlers = &mut self.consumers[id].handlers;
                handlers.hand_back(|delivery| jobs.contains(&delivery.job));
                let aborted =
                    handlers.running.iter().flatten().filter(|delivery| jobs.contains(&delivery.job));
                for ticket in aborted.map(|delivery| delivery.ticket).collect::<Vec<_>>() {
                    self.end_call(id, ticket);
                }
                self.fill(id, 0);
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
        self.consumers[id].is_gone |= plan.has_ended;
        if plan.wake_at < self.consumers[id].wake_at {
            self.consumers[id].wake_at = plan.wake_at;
            self.at(plan.wake_at, id, Event::Wake);
        }
    }

    /// Moves the first stream's group.
    fn seek(&mut self, seek: Seek) {
        let entries = self.server.entries(0);
        let to = match seek {
            Seek::End => ReadFrom::End,
            Seek::Back { keeps } => {
                let (ids, position) = (entries.keys().copied(), self.server.position(0));
                let after = ids.take(keeps).next_back().unwrap_or(EntryId::ZERO).min(position);
                self.judge.rewind(entries.iter().filter(|(id, _)| **id > after).map(|(_, job)| *job));
                ReadFrom::After(after)
            }
        };
        at_once(self.server.operator(0).seek(Position::Id(to))).unwrap();
        for (_, job) in entries.into_iter().filter(|(id, _)| self.server.explain(0, *id) == "skipped") {
            self.judge.skip(job, self.now);
        }
        self.check_agreement(0);
        self.unblock_all();
    }

    fn deliveries(&mut self, id: usize, notice: &Notice) -> Vec<Delivery> {
        let (first, runs) = match notice {
            Notice::Entries { first_ticket, prefetches: runs, .. } => (*first_ticket, &runs[..]),
            Notice::Batch { first_ticket, again, .. } => (*first_ticket, &vec![NO_PREFETCH; again.len()][..]),
            _ => return Vec::new(),
        };
        // A read's entries are the rest of those that share its token and its stream.
        let in_flight = &self.consumers[id].scheduler.cx.window.in_flight;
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
                id: held.entry.id,
                job: number_of(&held.entry.fields),
                stream: held.stream,
                prefetch: run,
            })
        };
        let deliveries: Vec<_> = (first..).enumerate().map_while(belongs).collect();
        self.judge.delivered(&deliveries.iter().map(|delivery| delivery.job).collect::<Vec<_>>(), self.now);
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
        self.spawn(self.settings.clone());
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
            self.trace(format_args!("consumer {id} starts {:?}", start.jobs));
            self.judge.started(&start, handlers);
            for Delivery { stream, id: entry, .. } in
                call.iter().filter(|one| self.scenario.jobs[one.job].dismisses)
            {
                self.consumers[id].scheduler.dismiss(&stream.to_string(), *entry, self.now);
            }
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
        let setbacks = self.judge.ended(id, &jobs, self.now);
        self.trace(format_args!("consumer {id} ends {jobs:?} with {setbacks:?}"));
        let handlers = &mut self.consumers[id].handlers;
        if self.queue.is_some() {
            let answer = queue::answer(setbacks[0], self.judge.jobs[jobs[0]].finished_at.is_some());
            handlers.report.answered.push((first, answer));
        } else {
            handlers.end(&call, setbacks);
        }
        self.fill(id, 0);
    }
}

/// How many run in the whole group.
fn handlers_of(consumers: &[Consumer], stream: usize) -> usize {
    consumers.iter().flat_map(|one| &one.handlers.running).filter(|call| call[0].stream == stream).count()
}
