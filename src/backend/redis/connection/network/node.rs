//! The shared connection to one server, which is reopened whenever it fails.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Once};
use std::time::Duration;

use redis::Value;
use tokio::sync::{Mutex, watch};
use tokio::time::{Instant, timeout, timeout_at};

use super::dial::{self, Connection, Private};
use super::greeting::Role;
use super::request::{Eviction, Request, Terms};
use super::sentinel::{Discovery, Sighting};
use super::{Address, Effect, Settings, failure, kvrocks, reconnect};
use crate::backend::redis::reply;
use crate::backend::{LinkEvent, Report, Retry};
use crate::clock::Clock;
use crate::error::{Error, Result};

/// How long a server that has been replaced gets to answer what it was already sent.
const GRACE: Duration = Duration::from_secs(1);

/// No two connections in the process have the same generation.
fn next_generation() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    LAST.fetch_add(1, Ordering::Relaxed)
}

pub enum Endpoint {
    Single(Address),
    ClusterNode(Address, Role),
    /// Whichever server the Sentinels name.
    Primary(Discovery),
}

impl Endpoint {
    fn role(&self) -> Role {
        match self {
            Self::Single(_) => Role::Single,
            Self::ClusterNode(_, role) => *role,
            Self::Primary(_) => Role::Primary,
        }
    }
}

enum State {
    Connecting {
        last_failure: Option<Error>,
        /// Since the last connection, whose loss is the first.
        failures: u32,
    },
    Ready(Connection),
    /// The connection has long been idle, and gets no commands until it has answered a PING.
    Checking,
}

pub struct Node {
    settings: Arc<Settings>,
    endpoint: Endpoint,
    /// The scope of this server's connections.
    clock: Clock,
    /// The scope of the task that reconnects.
    upkeep: Clock,
    report: Report,
    started: Once,
    state: watch::Sender<State>,
    /// A fair lock, so that commands which waited for a connection still go out in order.
    turn: Mutex<()>,
    /// As the latest connection found it.
    enforces_slots: AtomicBool,
    /// Of the present connection, or else of the next.
    generation: AtomicU64,
}

impl Node {
    pub fn new(settings: Arc<Settings>, endpoint: Endpoint, clock: &Clock, report: Report) -> Arc<Self> {
        let state = watch::Sender::new(State::Connecting { last_failure: None, failures: 0 });
        let clock = clock.child();
        Arc::new(Self {
            settings,
            endpoint,
            upkeep: clock.child(),
            clock,
            report,
            started: Once::new(),
            state,
            turn: Mutex::new(()),
            enforces_slots: AtomicBool::new(false),
            generation: AtomicU64::new(next_generation()),
        })
    }

    /// `request` is called again only to repeat a read.
    pub async fn send(
        self: &Arc<Self>,
        Terms { effect, eviction, not_on_kvrocks, deadline }: Terms,
        mut request: impl FnMut() -> Request,
    ) -> Result<Vec<Value>> {
        loop {
            let turn = self.turn.lock().await;
            let mut connection = self.connection(deadline).await?;
            if let Some(feature) = not_on_kvrocks.filter(|_| connection.traits.is_kvrocks) {
                return Err(kvrocks::refusal(connection.address(), feature));
            }
            if eviction == Eviction::Refused && !connection.keeps_keys() {
                // The turn is held meanwhile, so that no later command passes these.
                connection = Box::pin(self.checked_connection(deadline)).await?;
            }
            let (sent_at, replies_before) = (Instant::now(), connection.replies());
            let replies = connection.send(request());
            drop(turn);
            match timeout_at(deadline, replies).await {
                Ok(Ok(replies)) => {
                    connection.note_reply();
                    if replies.iter().any(|reply| reply::is_refusal(reply, "READONLY")) {
                        // The server was demoted, and the address may by now lead to its successor.
                        connection.retired.cancel();
                    }
                    return Ok(replies);
                }
                Ok(Err(cause)) => {
                    connection.close();
                    if let Some(error) = failure::unanswered(connection.address(), effect, &cause) {
                        return Err(error);
                    }
                }
                Err(_) => {
                    self.close_if_silent(&connection, sent_at, replies_before);
                    return Err(match effect {
                        Effect::Repeatable => self.timed_out(),
                        Effect::Once => failure::outcome_unknown(connection.address(), failure::NO_REPLY),
                    });
                }
            }
        }
    }

    fn close_if_silent(&self, connection: &Connection, sent_at: Instant, replies_before: u64) {
        if connection.replies() == replies_before && sent_at.elapsed() >= self.settings.limits.timeout / 2 {
            connection.close();
        }
    }

    /// As `connection`, but it refuses a server that evicts.
    pub async fn checked_connection(self: &Arc<Self>, deadline: Instant) -> Result<Connection> {
        loop {
            let connection = self.connection(deadline).await?;
            let (sent_at, replies_before) = (Instant::now(), connection.replies());
            match timeout_at(deadline, connection.check_eviction()).await {
                Ok(Ok(verdict)) => return verdict.map(|()| connection),
                Ok(Err(_lost)) => {}
                Err(_) => {
                    self.close_if_silent(&connection, sent_at, replies_before);
                    return Err(self.timed_out());
                }
            }
        }
    }

    /// The live connection, once there is one. A failure comes before the deadline only if commands are not to wait
    /// it out: waiting will not mend it, or the user allows no more retries.
    pub fn connection(self: &Arc<Self>, deadline: Instant) -> impl Future<Output = Result<Connection>> {
        self.connection_within(self.settings.limits.retries, deadline)
    }

    pub async fn connection_within(self: &Arc<Self>, retries: u32, deadline: Instant) -> Result<Connection> {
        self.started.call_once(|| self.upkeep.spawn(self.clone().stay_connected()));
        let mut state = self.state.subscribe();
        loop {
            let (last_failure, is_in_doubt) = match &*state.borrow_and_update() {
                State::Ready(connection)
                    if !connection.retired.is_cancelled() && Instant::now() < deadline =>
                {
                    if !connection.wire.is_in_doubt() {
                        return Ok(connection.clone());
                    }
                    (None, true)
                }
                State::Ready(_) | State::Checking => (None, false),
                State::Connecting { last_failure: Some(failure), failures } if *failures > retries => {
                    return Err(failure.clone());
                }
                State::Connecting { last_failure, .. } => (last_failure.clone(), false),
            };
            if is_in_doubt {
                self.check_connection();
            }
            match last_failure {
                Some(failure) if !failure.retryable => return Err(failure),
                failure if Instant::now() >= deadline => {
                    return Err(failure.unwrap_or_else(|| self.timed_out()));
                }
                _ => drop(timeout_at(deadline, state.changed()).await),
            }
        }
    }

    /// A write that is sent down a connection which a gateway has forgotten is lost, and yet can never be sent
    /// again. A PING can be lost at no cost. It gets a third of a command's time, which leaves the rest for
    /// reconnecting. Any answer will do, even a refusal.
    fn check_connection(self: &Arc<Self>) {
        self.state.send_if_modified(|state| {
            let State::Ready(connection) = state else { return false };
            let (node, connection) = (self.clone(), connection.clone());
            *state = State::Checking;
            self.clock.spawn(async move {
                let answer = connection.wire.send((&redis::cmd("PING")).into());
                if !matches!(timeout(node.settings.limits.timeout / 3, answer).await, Ok(Ok(_))) {
                    return connection.close();
                }
                node.state.send_modify(|state| {
                    if matches!(state, State::Checking) {
                        *state = State::Ready(connection);
                    }
                });
            });
            true
        });
    }

    pub fn enforces_slots(&self) -> bool {
        self.enforces_slots.load(Ordering::Relaxed)
    }

    /// Changes whenever the connection is replaced, and so whenever the server may have been.
    pub fn generation(&self) -> u64 {
        self.generation.load(Ordering::SeqCst)
    }

    /// The connection, if there is one now.
    pub fn live(&self) -> Option<Connection> {
        match &*self.state.borrow() {
            State::Ready(connection) if !connection.retired.is_cancelled() => Some(connection.clone()),
            _ => None,
        }
    }

    /// A new connection to the server that the shared one leads to.
    pub async fn open_private(self: &Arc<Self>, deadline: Instant) -> Result<Private> {
        let shared = self.connection(deadline).await?;
        let opening = dial::open_private(&self.settings, shared.address(), self.endpoint.role(), &self.clock);
        timeout_at(deadline, opening).await.unwrap_or_else(|_| Err(self.timed_out()))
    }

    /// Stops reconnecting, and soon closes every connection to this server.
    pub fn dismiss(&self) {
        self.upkeep.stop();
        let clock = self.clock.clone();
        self.clock.spawn(async move {
            clock.sleep(GRACE).await;
            clock.stop();
        });
    }

    async fn stay_connected(self: Arc<Self>) {
        // Only a connection that lasts resets the second count.
        let (mut failures, mut last_refusals) = (0, 0);
        loop {
            let failure = match self.open().await {
                Ok((connection, sighting)) => {
                    let opened = Instant::now();
                    self.enforces_slots.store(connection.traits.enforces_slots, Ordering::Relaxed);
                    // In one step, so that neither the event nor the state is seen without the other.
                    self.state.send_modify(|state| {
                        (self.report)(LinkEvent::Ready);
                        *state = State::Ready(connection.clone());
                    });
                    if let Some(interval) = self.settings.ping_interval {
                        connection.ping_every(interval);
                    }
                    let cause = self.until_unfit(&connection, sighting).await;
                    self.generation.store(next_generation(), Ordering::SeqCst);
                    failures = 0;
                    // A server that accepts and then drops us at once must not be hammered.
                    if opened.elapsed().as_secs() >= 1 {
                        last_refusals = 0;
                    }
                    failure::unreachable(connection.address(), cause)
                }
                Err(failure) => failure,
            };
            (failures, last_refusals) = (failures + 1, last_refusals + 1);
            (self.report)(LinkEvent::Error { error: failure.clone() });
            let fail_with = |failure| {
                self.state.send_replace(State::Connecting { last_failure: Some(failure), failures })
            };
            fail_with(failure.clone());
            let retry = match self.endpoint {
                // The user's strategy is for the Cluster as a whole, which outlives any one node.
                Endpoint::ClusterNode(..) => Retry::AsUsual,
                _ => reconnect::ask_strategy(&self.settings, failures, &failure).await,
            };
            if !reconnect::pause(retry, last_refusals, &self.settings, &self.clock).await {
                return drop(fail_with(failure.retryable(false)));
            }
            (self.report)(LinkEvent::Reconnecting);
        }
    }

    async fn open(&self) -> Result<(Connection, Option<Sighting>)> {
        let (address, sighting) = match &self.endpoint {
            Endpoint::Single(address) | Endpoint::ClusterNode(address, _) => (address.clone(), None),
            Endpoint::Primary(discovery) => {
                let sighting = discovery.find(&self.settings, &self.clock).await?;
                (sighting.primary.clone(), Some(sighting))
            }
        };
        let on_socket = || (self.report)(LinkEvent::Connect);
        Ok((
            dial::open(&self.settings, &address, self.endpoint.role(), &self.clock, on_socket).await?,
            sighting,
        ))
    }

    /// Waits until the connection should be replaced, and says why.
    async fn until_unfit(&self, connection: &Connection, sighting: Option<Sighting>) -> &'static str {
        let (Endpoint::Primary(discovery), Some(sighting)) = (&self.endpoint, sighting) else {
            connection.retired.cancelled().await;
            return failure::LOST;
        };
        let replaced = discovery.until_replaced(sighting, &self.settings, &self.clock);
        if connection.retired.run_until_cancelled(replaced).await.is_none() {
            return failure::LOST;
        }
        connection.retired.cancel();
        let connection = connection.clone();
        self.clock.spawn(async move {
            tokio::time::sleep(GRACE).await;
            connection.close();
        });
        "the Sentinels have named another primary"
    }

    fn timed_out(&self) -> Error {
        let limit = self.settings.limits.timeout;
        match &self.endpoint {
            Endpoint::Single(address) | Endpoint::ClusterNode(address, _) => {
                failure::timed_out(address, limit)
            }
            Endpoint::Primary(_) => failure::timed_out(self.settings.url(), limit),
        }
    }
}
