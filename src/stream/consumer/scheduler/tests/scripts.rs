//! The real back end, on a memory engine whose clock is the world's. None of its steps waits, so none needs a task.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, pending};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::world::Server;
use crate::backend::redis::connection::{Effect, Link, Memory, MemorySettings};
use crate::backend::redis::stream::RedisStreams;
use crate::clock::{Clock, Host};
use crate::packed::Unpacker;
use crate::stream::adding::AddOptions;
use crate::stream::consumer::ports::Ports;
use crate::stream::consumer::step::{Reply, Step};
use crate::stream::consumer::{Consumer, Notice, Report, Settings, StreamToListen};
use crate::stream::message::Message;
use crate::stream::port::{Member, Start, StreamPort};
use crate::stream::timers::Mover;
use crate::stream::upkeep::UpkeepPort;
use crate::stream::{EntryId, Fields};

/// The engine's time is this much after the world's.
const EPOCH_MS: u64 = 1 << 40;
/// The kinds of side key that outlast a group's work.
const LASTING: [&str; 10] =
    ["members", "heartbeats", "limits", "bell", "dead", "tracked", "errors", "bodies", "starts", "resting"];

#[derive(Default)]
struct VirtualHost {
    micros: AtomicU64,
    draws: AtomicU64,
    tasks: Mutex<Vec<BoxFuture<'static, ()>>>,
}

impl Host for VirtualHost {
    fn now(&self) -> u64 {
        EPOCH_MS + self.uptime().as_millis() as u64
    }

    fn uptime(&self) -> Duration {
        Duration::from_micros(self.micros.load(Ordering::Relaxed))
    }

    fn sleep(&self, _: Duration) -> BoxFuture<'static, ()> {
        Box::pin(pending())
    }

    fn spawn(&self, task: BoxFuture<'static, ()>) {
        self.tasks.lock().push(task);
    }

    fn random(&self) -> u128 {
        self.draws.fetch_add(1, Ordering::Relaxed).into()
    }
}

pub struct Scripts {
    host: Arc<VirtualHost>,
    clock: Clock,
    port: Arc<RedisStreams>,
    consumers: Vec<Ports>,
}

impl Default for Scripts {
    fn default() -> Self {
        let host = Arc::new(VirtualHost::default());
        let clock = Clock::new(host.clone());
        let settings = MemorySettings { name: None, database: 0, key_prefix: String::new() };
        let memory = Memory::new(settings, &format!("{:p}", Arc::as_ptr(&host)), &clock, Arc::new(drop));
        Self {
            host,
            clock,
            port: Arc::new(RedisStreams(Arc::new(Link::Memory(memory)))),
            consumers: Vec::new(),
        }
    }
}

impl Scripts {
    fn at(&self, now: Duration) {
        self.host.micros.store(now.as_micros() as u64, Ordering::Relaxed);
    }
}

fn at_once<T>(work: impl Future<Output = T>) -> T {
    work.now_or_never().unwrap()
}

impl Server for Scripts {
    fn join(&mut self, member: Member, streams: usize, now: Duration) -> u64 {
        self.at(now);
        let mut ports = Ports::new(self.port.clone(), member.clone());
        for name in (0..streams).map(|stream| stream.to_string()) {
            let group = self.port.group(&name, &member);
            at_once(group.join(Start::After(EntryId::ZERO), true)).unwrap();
            ports.movers.push(Arc::new(Mover::new(self.port.timers(&name), &self.clock)));
            ports.streams.push((name.into(), group));
        }
        self.consumers.push(ports);
        self.host.now()
    }

    fn add(&mut self, stream: usize, fields: Fields, delay: Option<Duration>, now: Duration) {
        self.at(now);
        let word = |number: usize| (number as u32).to_le_bytes();
        let mut packed = word(fields.len()).to_vec();
        for (name, value) in &fields {
            packed.extend([&word(0)[..], &word(name.len()), name, &word(value.len()), value].concat());
        }
        let options = delay.map_or(Value::Null, |delay| json!({ "delay": delay.as_millis() as u64 }));
        let (name, message) = (stream.to_string(), Message::unpack(&mut Unpacker::new(&packed)).unwrap());
        let entry = AddOptions::read(options, false).unwrap().entry((&name, None), message, &self.clock);
        at_once(self.port.append(&[entry.unwrap()], true, self.clock.random())).remove(0).unwrap();
    }

    fn set_paused(&mut self, stream: usize, is_paused: bool, now: Duration) {
        self.at(now);
        at_once(self.port.operator(&stream.to_string(), "group").set_paused(is_paused)).unwrap();
    }

    fn perform(&mut self, consumer: usize, step: &Step, now: Duration) -> Reply {
        self.at(now);
        at_once(self.consumers[consumer].perform(step)).unwrap()
    }

    fn is_finished(&mut self, now: Duration) -> bool {
        self.at(now);
        let keys = at_once(self.port.0.run(Effect::Repeatable, redis::cmd("KEYS").arg("*feedwire*").take()))
            .unwrap();
        let mut keys = redis::from_redis_value::<Vec<String>>(keys).unwrap().into_iter();
        keys.all(|key| {
            !key.contains(":group:") || LASTING.iter().any(|kind| key.contains(&format!(":{kind}")))
        }) && self.consumers[0].streams.iter().all(|(_, group)| !at_once(group.has_work(true)).unwrap())
    }
}

#[test]
fn a_panic_stops_the_consumer_and_shows_in_its_health() {
    let (mut server, told) = (Scripts::default(), Arc::new(Mutex::new(Vec::new())));
    server.add(0, vec![("n".into(), "0".into())], None, Duration::ZERO);
    let notices = told.clone();
    let notify = Box::new(move |notice: Notice, _| match notice {
        Notice::Entries { .. } => panic!("planted"),
        other => notices.lock().push(json!(other)),
    });
    let settings = Settings::read(Value::Null, Some("group".into()), None).unwrap();
    let upkeep = Box::new(RedisStreams(server.port.0.clone()));
    let consumer = Consumer::new(settings, server.port.clone(), upkeep, &server.clock, notify);
    at_once(consumer.listen(&[StreamToListen::read(json!({ "name": "0" })).unwrap()])).unwrap();

    let mut driver = server.host.tasks.lock().remove(0);
    let has_stopped = (1..10).any(|second| {
        server.at(Duration::from_secs(second));
        consumer.report(Report::default());
        (&mut driver).now_or_never().is_some()
    });
    let told = told.lock();
    assert_eq!((has_stopped, &told[0]), (true, &json!({ "type": "health", "isHealthy": false })));
    assert!(told[1]["error"]["message"].as_str().unwrap().starts_with("planted"));
    at_once(consumer.close(Duration::ZERO));
}
