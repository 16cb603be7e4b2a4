//! Redis Cluster: sends each command to the node that serves its slot, and follows redirections.
//!
//! The `redis` crate's cluster client does not fit. One redirection in a pipeline makes it either send the whole
//! pipeline again or discard the other replies, so a write is repeated or its outcome lost. It also takes no
//! rustls configuration, and does not tell a command that was never sent from one whose reply was lost.

mod keys;
mod layout;
mod listing;
mod masters;
mod refresh;
mod request;
mod scan;
mod slot_queue;
mod stalls;

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::sync::{Arc, Once};
use std::time::Duration;

use parking_lot::Mutex;
use redis::{Pipeline, Value};
use tokio::sync::{Notify, oneshot, watch};
use tokio::time::{Instant, sleep_until, timeout_at};

use self::layout::Layout;
use self::masters::Spread;
use self::refresh::Health;
use self::request::{Payload, Request};
use self::slot_queue::SlotQueue;
use super::dial::{Connection, Private};
use super::greeting::Role;
use super::node::{Endpoint, Node};
use super::request::Terms;
use super::{Address, Lua, Settings, failure};
use crate::backend::Report;
use crate::backend::redis::{reply, slots};
use crate::clock::Clock;
use crate::error::{Error, Result};

/// How long to wait for a node's connection before looking whether the slot has another node.
const RECHECK: Duration = Duration::from_millis(100);

/// What to do with a command that a node has refused to run.
#[derive(Clone, PartialEq, Eq)]
pub enum Redirect {
    Moved(Address),
    Ask(Address),
    Wait,
}

impl Redirect {
    fn address(&self) -> Option<&Address> {
        match self {
            Self::Moved(address) | Self::Ask(address) => Some(address),
            Self::Wait => None,
        }
    }
}

/// The pause before a command's next try. The first two are free: that is a MOVED and then an ASK.
pub fn pause_after(refusals: u32) -> Duration {
    if refusals <= 2 { Duration::ZERO } else { Duration::from_millis(1 << refusals.min(6)) }
}

/// Whether a failure to get a connection by `deadline` is the command's answer. `Node::connection` fails early only then.
fn is_final(error: &Error, deadline: Instant) -> bool {
    !error.retryable || Instant::now() < deadline
}

async fn collect(awaited: &mut Vec<oneshot::Receiver<Result<Value>>>, answers: &mut Vec<Result<Value>>) {
    for answer in awaited.drain(..) {
        answers.push(answer.await.unwrap_or_else(|_| Err(Error::closed())));
    }
}

pub struct Cluster {
    settings: Arc<Settings>,
    seeds: Vec<Address>,
    /// For a view that only reads: which of each master's replicas stands in for it.
    replica: Option<usize>,
    clock: Clock,
    report: Report,
    started: Once,
    layout: Mutex<Layout>,
    /// How the last refresh of the layout went.
    refreshed: watch::Sender<Option<Result<()>>>,
    /// How many have failed in a row.
    failed_refreshes: AtomicU32,
    refresh_requested: Notify,
    /// Every master that answered has been asked whether it evicts, and has passed.
    are_masters_checked: AtomicBool,
    /// The node to which each slot's last ASK pointed.
    importers: Mutex<HashMap<u16, Address>>,
    nodes: Mutex<HashMap<Address, Arc<Node>>>,
    health: Mutex<Health>,
    /// For each slot whose queue is running, what waits for its next batch. Commands with no key have no slot.
    waiting: Mutex<HashMap<Option<u16>, Vec<Request>>>,
    /// The slots whose queue has been told to wait.
    stalled: watch::Sender<HashSet<Option<u16>>>,
}

impl Cluster {
    pub fn new(settings: Arc<Settings>, seeds: Vec<Address>, clock: Clock, report: Report) -> Arc<Self> {
        Self::with_replica(settings, seeds, None, clock, report)
    }

    /// `Link::replica_view` says what this is. Its failures are no events of the client's.
    pub fn replica_view(&self, rank: usize) -> Arc<Self> {
        Self::with_replica(
            self.settings.clone(),
            self.seeds.clone(),
            Some(rank),
            self.clock.clone(),
            Arc::new(drop),
        )
    }

    pub fn replica_count(&self) -> usize {
        self.layout.lock().replica_count()
    }

    fn with_replica(
        settings: Arc<Settings>,
        seeds: Vec<Address>,
        replica: Option<usize>,
        clock: Clock,
        report: Report,
    ) -> Arc<Self> {
        Arc::new(Self {
            settings,
            seeds,
            replica,
            clock,
            report,
            started: Once::new(),
            layout: Mutex::default(),
            refreshed: watch::Sender::new(None),
            failed_refreshes: AtomicU32::default(),
            refresh_requested: Notify::new(),
            are_masters_checked: AtomicBool::default(),
            importers: Mutex::default(),
            nodes: Mutex::default(),
            health: Mutex::default(),
            waiting: Mutex::default(),
            stalled: watch::Sender::default(),
        })
    }

    /// Waits until some node has told us the layout. It fails early as `Node::connection` does.
    async fn connect(self: &Arc<Self>, deadline: Instant) -> Result<()> {
        self.connect_within(self.settings.limits.retries, deadline).await
    }

    pub async fn connect_within(self: &Arc<Self>, retries: u32, deadline: Instant) -> Result<()> {
        self.started.call_once(|| self.clock.spawn(self.clone().keep_refreshing()));
        let mut refreshed = self.refreshed.subscribe();
        let is_final = |refresh: &Result<()>| {
            !refresh.as_ref().is_err_and(|failure| failure.retryable)
                || self.failed_refreshes.load(Ordering::Relaxed) > retries
        };
        let _ =
            timeout_at(deadline, refreshed.wait_for(|refresh| refresh.as_ref().is_some_and(is_final))).await;
        self.refreshed.borrow().clone().unwrap_or_else(|| Err(self.timed_out()))
    }

    /// If only some commands fail to get a reply, each of those gets its error in its reply's place.
    pub async fn send(
        self: &Arc<Self>,
        terms: Terms,
        commands: &Pipeline,
        script: Option<Lua>,
    ) -> Result<Vec<Value>> {
        let mut answers = Vec::with_capacity(commands.len());
        let mut awaited = Vec::with_capacity(commands.len());
        for command in commands.cmd_iter() {
            if let Some(spread) = Spread::of(command) {
                // It has no slot in which to keep its place, so it waits for those before it, and the rest for it.
                collect(&mut awaited, &mut answers).await;
                answers.push(Box::pin(self.spread(spread, terms, command)).await);
            } else {
                awaited.push(self.dispatch(Payload::Command(command.clone(), script), terms));
            }
        }
        collect(&mut awaited, &mut answers).await;
        if let Some(Err(first)) = answers.first()
            && answers.iter().all(|answer| answer.as_ref().is_err_and(|error| error.code == first.code))
        {
            return Err(first.clone());
        }
        Ok(answers
            .into_iter()
            .map(|answer| answer.unwrap_or_else(|error| reply::in_place_of(&error)))
            .collect())
    }

    /// Gives EXEC's reply, or the refusal that discarded the transaction.
    pub async fn transact(self: &Arc<Self>, terms: Terms, commands: &Pipeline) -> Result<Value> {
        masters::check_transaction(commands)?;
        let mut slots = commands.cmd_iter().filter_map(keys::first_key).map(slots::slot);
        if slots.next().is_some_and(|first| slots.any(|slot| slot != first)) {
            return Err(Error::server(format!(
                "CROSSSLOT Keys in a transaction don't hash to the same slot. {}",
                reply::SHARE_A_SLOT
            )));
        }
        let payload = Payload::Transaction(commands.cmd_iter().cloned().collect());
        self.dispatch(payload, terms).await.unwrap_or_else(|_| Err(Error::closed()))
    }

    /// A new connection to the node that serves `key`.
    pub async fn open_private(self: &Arc<Self>, key: &[u8], deadline: Instant) -> Result<Private> {
        loop {
            let recheck = deadline.min(Instant::now() + RECHECK);
            match self.reach(Some(slots::slot(key)), None, recheck).await {
                Ok(shared) => return self.node(shared.address()).open_private(deadline).await,
                Err(error) if is_final(&error, recheck) || Instant::now() >= deadline => return Err(error),
                Err(_) => sleep_until(recheck).await,
            }
        }
    }

    /// What a reply from the node at `from` asks of us, if the command was not run and may be sent again.
    pub fn redirect(&self, answer: &Value, from: &Address) -> Option<Redirect> {
        let Value::ServerError(refusal) = answer else { return None };
        let target = || {
            let (slot, address) = refusal.details()?.split_once(' ')?;
            let (host, port) = address.rsplit_once(':')?;
            let address = self.settings.announced(host.trim_matches(['[', ']']), port.parse().ok()?, from);
            Some((slot.parse::<usize>().ok()?, address))
        };
        match refusal.code() {
            "MOVED" => {
                let (slot, owner) = target()?;
                self.layout.lock().assign(slot..=slot, &owner);
                self.request_refresh();
                Some(Redirect::Moved(owner))
            }
            "ASK" => {
                let (slot, importer) = target()?;
                self.importers.lock().insert(slot.try_into().ok()?, importer.clone());
                Some(Redirect::Ask(importer))
            }
            "TRYAGAIN" => Some(Redirect::Wait),
            "CLUSTERDOWN" => {
                self.request_refresh();
                Some(Redirect::Wait)
            }
            _ => None,
        }
    }

    /// `Link::master_of` says what this promises.
    pub fn master_of(&self, slot: u16) -> Option<usize> {
        self.layout.lock().owner_place(slot)
    }

    pub fn node(self: &Arc<Self>, address: &Address) -> Arc<Node> {
        let mut nodes = self.nodes.lock();
        if let Some(node) = nodes.get(address) {
            return node.clone();
        }
        let (cluster, own_address) = (Arc::downgrade(self), address.clone());
        let report = Arc::new(move |event| {
            if let Some(cluster) = cluster.upgrade() {
                cluster.on_node_event(&own_address, event);
            }
        });
        let role = if self.replica.is_some() { Role::ClusterReader } else { Role::ClusterNode };
        let node = Node::new(
            self.settings.clone(),
            Endpoint::ClusterNode(address.clone(), role),
            &self.clock,
            report,
        );
        nodes.insert(address.clone(), node.clone());
        node
    }

    fn dispatch(self: &Arc<Self>, payload: Payload, terms: Terms) -> oneshot::Receiver<Result<Value>> {
        let (request, answer) = Request::new(payload, terms);
        let slot = request.key().map(slots::slot);
        let start_queue = || {
            self.clock.spawn(SlotQueue::run(self.clone(), slot));
            Vec::new()
        };
        self.waiting.lock().entry(slot).or_insert_with(start_queue).push(request);
        answer
    }

    /// A queue's next batch. With none, the queue must end: the slot's next request starts another.
    fn take_requests(&self, slot: Option<u16>) -> Option<Vec<Request>> {
        let mut waiting = self.waiting.lock();
        let requests = std::mem::take(waiting.get_mut(&slot)?);
        if requests.is_empty() {
            waiting.remove(&slot);
            return None;
        }
        Some(requests)
    }

    /// The shared connection to the node that a redirection has named, or else to the one that serves the slot.
    async fn reach(
        self: &Arc<Self>,
        slot: Option<u16>,
        redirected: Option<&Address>,
        deadline: Instant,
    ) -> Result<Connection> {
        if self.layout.lock().masters.is_empty() {
            self.connect(deadline).await?;
        }
        let address =
            redirected.cloned().or_else(|| self.master_for(slot)).ok_or_else(|| self.timed_out())?;
        self.node(&address).connection(deadline).await.inspect_err(|_| self.request_refresh())
    }

    /// Any master will do where the slot has no known owner. It is always the same one while that one is up, so
    /// that one INFO can be compared with the next.
    fn master_for(&self, slot: Option<u16>) -> Option<Address> {
        let layout = self.layout.lock();
        let any = || {
            let health = self.health.lock();
            layout.masters.iter().min_by_key(|master| health.is_down(master))
        };
        slot.and_then(|slot| layout.owner(slot)).or_else(any).cloned()
    }

    /// Asks for a new refresh, since the layout may have changed.
    fn request_refresh(&self) {
        self.refresh_requested.notify_one();
    }

    fn timed_out(&self) -> Error {
        failure::timed_out(self.settings.url(), self.settings.limits.timeout)
    }
}
