//! A job queue in place of a stream: its workers' options, its scripts, and what users can ask of it.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde_json::{Value, json};

use super::scenario::{Job, PAUSE_TIME, PRIORITIES, RETRY_TIME, Setback};
use super::server::{Server, at_once};
use crate::backend::redis::job::{RedisQueue, RedisWorker};
use crate::duration::millis;
use crate::job::adding::NewJob;
use crate::job::definition::Definition;
use crate::job::port::{Action, Handle, Lookup, NewRun, Page, QueuePort};
use crate::job::worker::{JobNotice, Worker, read_options};
use crate::job::{new_runs, stream_of};
use crate::stream::consumer::Settings;
use crate::stream::port::ConsumerPort;

/// Of the queue, and of its one kind of job.
const NAME: &str = "work";
const STATES: [&str; 7] = ["completed", "failed", "cancelled", "delayed", "waiting", "running", "retrying"];

pub struct Queue {
    port: RedisQueue,
    /// By job.
    runs: BTreeMap<usize, String>,
    /// The runs that the last step has found cancelled.
    cancelled: Arc<Mutex<Vec<String>>>,
    /// The count of each state, as at the last check.
    counts: Vec<u64>,
}

impl Queue {
    pub fn new(server: &Server) -> Self {
        let port = RedisQueue::new(server.port.0.clone(), NAME);
        Self { port, runs: BTreeMap::new(), cancelled: Arc::default(), counts: vec![0; STATES.len()] }
    }

    pub fn stream() -> String {
        stream_of(NAME)
    }

    /// A worker with the same limits as a consumer that has these settings.
    pub fn worker(
        &self,
        server: &Server,
        like: &Settings,
        tenant_concurrency: Option<usize>,
    ) -> (Arc<Settings>, Arc<dyn ConsumerPort>) {
        let mut options = json!({
            "concurrency": like.concurrency,
            "claimAfter": millis(like.claim_after),
            "maxStalls": like.policy.max_stalls,
            "queueConcurrency": like.rules.as_ref().and_then(|rules| rules.concurrency),
            "tenantConcurrency": tenant_concurrency,
        });
        if let Some(rate) = like.rules.as_ref().and_then(|rules| rules.rate.as_ref()) {
            let name = if rate.by.is_some() { "tenantRateLimit" } else { "rateLimit" };
            options[name] = json!({ "max": rate.max, "per": rate.per });
        }
        let ((settings, limits), cancelled) = (read_options(options).unwrap(), self.cancelled.clone());
        let notify = Arc::new(move |notice| {
            if let JobNotice::Cancelled { runs } = notice {
                cancelled.lock().extend(runs);
            }
        });
        let handlers = serde_json::from_value(json!({ NAME: { NAME: { "hasOnFailure": false } } })).unwrap();
        let worker = Arc::new(Worker { limits, handlers: Mutex::new(handlers), notify });
        (
            Arc::new(settings),
            Arc::new(RedisWorker { link: server.port.0.clone(), worker, clock: server.clock.clone() }),
        )
    }

    /// Its input is its number.
    pub fn add(&mut self, server: &Server, number: usize, job: &Job) {
        let kind = Definition::read(json!({ "name": NAME, "queue": NAME })).unwrap().kind;
        let (tenant, priority) = (job.tenant.to_string(), PRIORITIES[job.priority]);
        let options = json!({ "tenant": tenant, "priority": priority, "delay": job.delay.map(millis) });
        let (job, run) =
            (NewJob::read(&kind, options, None).unwrap(), new_runs(&server.clock).next().unwrap());
        self.runs.insert(number, run.clone());
        at_once(self.port.add(&[NewRun { job: &job, run, input: number.to_string().as_bytes() }])).unwrap();
    }

    /// False if it had ended.
    pub fn cancel(&self, number: usize) -> bool {
        at_once(self.port.act(&self.handle(number), Action::Cancel)).unwrap().0
    }

    pub fn set_paused(&self, is_paused: bool) {
        at_once(self.port.set_paused(is_paused)).unwrap();
    }

    /// The cancelled jobs that the last step has told its worker of.
    pub fn take_cancelled(&self) -> Vec<usize> {
        let runs = take(&mut *self.cancelled.lock());
        self.runs.iter().filter(|(_, run)| runs.contains(run)).map(|(number, _)| *number).collect()
    }

    /// The state of each job that has been added, as its handle reads it.
    pub fn states(&self) -> BTreeMap<usize, String> {
        let lookup =
            |number: &usize| Lookup { handle: self.handle(*number), is_whole: false, watches: false };
        let views = at_once(self.port.read(&self.runs.keys().map(lookup).collect::<Vec<_>>())).unwrap();
        let state = |view: Vec<String>| {
            serde_json::from_str::<Value>(&view[1]).unwrap()["state"].as_str().unwrap().to_owned()
        };
        self.runs.keys().copied().zip(views.into_iter().map(state)).collect()
    }

    pub fn has_ended(&self) -> bool {
        self.states().values().all(|state| STATES[..3].contains(&&**state))
    }

    /// Whenever a count has changed, asserts that it agrees with its list and with the jobs' own states.
    pub fn check_agreement(&mut self, seed: u64) {
        let Some((kind, counts)) = at_once(self.port.stats(&STATES)).unwrap().kinds.pop() else { return };
        if counts == self.counts {
            return;
        }
        let states = self.states();
        for (at, state) in STATES.into_iter().enumerate().filter(|(at, _)| counts[*at] != self.counts[*at]) {
            let mut runs: Vec<_> =
                states.iter().filter(|(_, own)| *own == state).map(|(job, _)| &self.runs[job]).collect();
            assert_eq!(
                counts[at],
                runs.len() as u64,
                "seed {seed}: the count of {state} jobs differs from their states"
            );
            let page = Page { kind: kind.clone(), state, after: None, offset: 0, limit: 1000 };
            let views = at_once(self.port.list(&page)).unwrap().0;
            let mut listed: Vec<_> = views.iter().map(|view| &view[0]).collect();
            runs.sort();
            listed.sort();
            assert_eq!(listed, runs, "seed {seed}: the list of {state} jobs differs from their states");
        }
        self.counts = counts;
    }

    fn handle(&self, number: usize) -> Handle {
        let run = self.runs[&number].clone();
        Handle { name: NAME.into(), id: run.clone(), run: Some(run) }
    }
}

/// What a worker's JavaScript reports of an attempt: its verdict, a line break, and its output or error.
pub fn answer(setback: Option<Setback>, is_last_attempt: bool) -> Arc<[u8]> {
    let verdict =
        |is, wait: Duration, pauses: bool| json!({ "is": is, "wait": millis(wait), "pausesQueue": pauses });
    let verdict = match setback {
        None => return b"\n".as_slice().into(),
        Some(Setback::Fails | Setback::Throws) => {
            verdict(if is_last_attempt { "fail" } else { "retry" }, RETRY_TIME, false)
        }
        Some(Setback::Later) => verdict("later", RETRY_TIME, false),
        Some(Setback::Pauses) => verdict("later", PAUSE_TIME, true),
    };
    format!("{verdict}\n{{}}").as_bytes().into()
}
