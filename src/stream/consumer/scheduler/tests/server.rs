//! The real back end, on a memory engine whose clock is the world's. None of its steps waits, so none needs a task.
//! Streams are named by their number.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, pending};
use parking_lot::Mutex;
use redis::{FromRedisValue, ToRedisArgs};
use serde_json::{Value, json};

use crate::backend::redis::connection::{Effect, Link, Memory, MemorySettings};
use crate::backend::redis::stream::RedisStreams;
use crate::clock::{Clock, Host};
use crate::packed::Unpacker;
use crate::stream::adding::AddOptions;
use crate::stream::consumer::ports::Ports;
use crate::stream::consumer::step::{Reply, Step};
use crate::stream::consumer::{Consumer, Notice, Report, Settings, StreamToListen};
use crate::stream::message::Message;
use crate::stream::operating::{self, OperatorPort};
use crate::stream::port::{ConsumerPort, Joined, Member, Start, StreamPort};
use crate::stream::timers::Mover;
use crate::stream::upkeep::UpkeepPort;
use crate::stream::{EntryId, Fields};

pub const GROUP: &str = "group";
/// The engine's time is this much after the host's uptime.
const EPOCH_MS: u64 = 1 << 40;
/// The keys that may outlast a group's work, by the start of their names.
const LASTING: [&str; 10] = [
    "members",
    "heartbeats",
    "limits",
    "dead",
    "tracked",
    "errors",
    "bodies",
    "starts",
    "resting",
    "skipped",
];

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

pub struct Server {
    host: Arc<VirtualHost>,
    pub clock: Clock,
    pub port: Arc<RedisStreams>,
    /// The host's uptime at the world's start. The engine's time never goes back.
    began_at: Duration,
    consumers: Vec<Ports>,
}

thread_local! {
    /// Compiling the scripts costs as much as playing a scenario, so a thread's scenarios share an engine.
    static BACK_END: (Arc<VirtualHost>, Clock, Arc<RedisStreams>) = {
        let host = Arc::new(VirtualHost::default());
        let clock = Clock::new(host.clone());
        let settings = MemorySettings { name: None, database: 0, key_prefix: String::new() };
        let memory = Memory::new(settings, &format!("{:p}", Arc::as_ptr(&host)), &clock, Arc::new(drop));
        (host, clock, Arc::new(RedisStreams(Arc::new(Link::Memory(memory)))))
    };
}

impl Default for Server {
    fn default() -> Self {
        let (host, clock, port) = BACK_END.with(Clone::clone);
        host.draws.store(0, Ordering::Relaxed);
        let began_at = Duration::from_secs(host.uptime().as_secs() + 1);
        let server = Self { host, clock, port, began_at, consumers: Vec::new() };
        server.set_time(Duration::ZERO);
        server.ask::<()>("FLUSHALL", None::<u8>);
        server
    }
}

pub fn at_once<T>(work: impl Future<Output = T>) -> T {
    work.now_or_never().unwrap()
}

impl Server {
    pub fn set_time(&self, now: Duration) {
        self.host.micros.store((self.began_at + now).as_micros() as u64, Ordering::Relaxed);
    }

    /// Consumers are numbered in the order in which they join.
    pub fn join(&mut self, port: Arc<dyn ConsumerPort>, member: Member, streams: &[String]) -> Vec<Joined> {
        let mut ports = Ports::new(port.clone(), member.clone());
        let join = |name: &String| {
            let group = port.group(name, &member);
            ports.movers.push(Arc::new(Mover::new(port.mover(name), &self.clock)));
            ports.streams.push((name.as_str().into(), group.clone()));
            at_once(group.join(Start::After(EntryId::ZERO), true)).unwrap()
        };
        let joined = streams.iter().map(join).collect();
        self.consumers.push(ports);
        joined
    }

    pub fn add(&mut self, stream: usize, fields: Fields, delay: Option<Duration>) {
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

    pub fn perform(&mut self, consumer: usize, step: &Step) -> Reply {
        at_once(self.consumers[consumer].perform(step)).unwrap()
    }

    pub fn operator(&self, stream: usize) -> Box<dyn OperatorPort> {
        self.port.operator(&stream.to_string(), GROUP)
    }

    /// The entry's state, as a user is told it.
    pub fn explain(&self, stream: usize, id: EntryId) -> String {
        let status = at_once(operating::explain(&*self.operator(stream), id)).unwrap();
        json!(status.facts)["state"].as_str().unwrap().to_owned()
    }

    /// Whether no entry is held, waiting or otherwise remembered, but as a dead letter.
    pub fn is_finished(&self) -> bool {
        let keys: Vec<String> = self.ask("KEYS", format!("*feedwire*:{GROUP}:*"));
        keys.iter().all(|key| LASTING.iter().any(|name| key.contains(&format!(":{GROUP}:{name}"))))
            && self.consumers[0].streams.iter().all(|(_, group)| !at_once(group.has_work(true)).unwrap())
    }

    /// The job that each entry is.
    pub fn entries(&self, stream: usize) -> BTreeMap<EntryId, usize> {
        let rows: Vec<Vec<redis::Value>> = self.ask("XRANGE", (stream, "-", "+"));
        let job = |fields: &redis::Value| read(fields.as_sequence().unwrap()[1].clone());
        rows.iter().map(|row| (id_in(&row[0]), job(&row[1]))).collect()
    }

    pub fn position(&self, stream: usize) -> EntryId {
        let groups: Vec<BTreeMap<String, redis::Value>> = self.ask("XINFO", ("GROUPS", stream));
        id_in(&groups[0]["last-delivered-id"])
    }

    pub fn pending(&self, stream: usize) -> BTreeSet<EntryId> {
        let rows: Vec<Vec<redis::Value>> = self.ask("XPENDING", (stream, GROUP, "-", "+", 1000));
        rows.iter().map(|row| id_in(&row[0])).collect()
    }

    pub fn group_keys(&self, stream: usize) -> GroupKeys<'_> {
        let keys: Vec<String> = self.ask("KEYS", format!("{stream}:feedwire*:{GROUP}:*"));
        let names = keys.into_iter().map(|key| (key.rsplit(':').next().unwrap().to_owned(), key)).collect();
        GroupKeys { server: self, names }
    }

    fn ask<T: FromRedisValue>(&self, command: &str, args: impl ToRedisArgs) -> T {
        read(at_once(self.port.0.run(Effect::Repeatable, redis::cmd(command).arg(args).take())).unwrap())
    }
}

/// The keys that one group has now, by their short names.
pub struct GroupKeys<'a> {
    server: &'a Server,
    names: BTreeMap<String, String>,
}

impl GroupKeys<'_> {
    pub fn hash(&self, name: &str) -> BTreeMap<String, String> {
        self.names.get(name).map(|key| self.server.ask("HGETALL", key)).unwrap_or_default()
    }

    /// The ids that end the members of a sorted set.
    pub fn ids_in(&self, name: &str) -> BTreeSet<EntryId> {
        let members: Vec<String> =
            self.names.get(name).map(|key| self.server.ask("ZRANGE", (key, 0, -1))).unwrap_or_default();
        members.iter().map(|member| EntryId::parse(member.rsplit(' ').next().unwrap()).unwrap()).collect()
    }
}

fn read<T: FromRedisValue>(value: redis::Value) -> T {
    redis::from_redis_value(value).unwrap()
}

fn id_in(value: &redis::Value) -> EntryId {
    EntryId::parse(&read::<String>(value.clone())).unwrap()
}

#[test]
fn a_panic_stops_the_consumer_and_shows_in_its_health() {
    let (mut server, told) = (Server::default(), Arc::new(Mutex::new(Vec::new())));
    server.add(0, vec![("n".into(), "0".into())], None);
    let notices = told.clone();
    let notify = Box::new(move |notice: Notice, _| match notice {
        Notice::Entries { .. } => panic!("planted"),
        other => notices.lock().push(json!(other)),
    });
    let settings = Settings::read(Value::Null, Some("group".into()), None).unwrap();
    let consumer = Consumer::new(settings, server.port.clone(), None, &server.clock, notify);
    at_once(consumer.listen(&[StreamToListen::read(json!({ "name": "0" })).unwrap()])).unwrap();

    let mut driver = server.host.tasks.lock().remove(0);
    let has_stopped = (1..10).any(|second| {
        server.set_time(Duration::from_secs(second));
        consumer.report(Report::default());
        (&mut driver).now_or_never().is_some()
    });
    let told = told.lock();
    assert_eq!((has_stopped, &told[0]), (true, &json!({ "type": "health", "isHealthy": false })));
    assert!(told[1]["error"]["message"].as_str().unwrap().starts_with("planted"));
    at_once(consumer.close(Duration::ZERO));
}
