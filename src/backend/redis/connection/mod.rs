//! How commands reach Redis: over the [`network`], or in the [`memory`] engine. Nothing above can tell which.

mod bulk;
mod memory;
#[cfg(feature = "network")]
pub mod network;
mod parser;
mod scan;

use std::sync::Arc;
use std::time::Duration;

use redis::{Arg, Cmd, Pipeline, Value};

pub use self::bulk::Bulk;
pub use self::memory::{Memory, MemorySettings};
#[cfg(feature = "network")]
use self::network::Network;
use super::reply;
use crate::backend::memory::Engine;
use crate::error::{Error, Result};

/// Decides what a lost reply means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Harmless to repeat, so it is sent again on the next connection.
    Repeatable,
    /// Never sent twice. A lost reply is `outcome_unknown`.
    Once,
}

/// A script's text, in parts.
pub type Lua = &'static [&'static str];

/// A command's name, and then its arguments.
pub fn words(command: &Cmd) -> impl Iterator<Item = &[u8]> {
    command.args_iter().filter_map(|arg| if let Arg::Simple(word) = arg { Some(word) } else { None })
}

/// Where a command waits for its reply.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Room {
    /// Within `maxQueuedCommands` and `maxQueuedBytes`.
    Common,
    /// Outside them, for a consumer's steps. Its scheduler bounds those, and a refused renewal would cost a lease.
    Reserved,
}

/// What is refused on Apache Kvrocks. `network/kvrocks.rs` says why.
#[derive(Clone, Copy)]
pub enum NotOnKvrocks {
    Streams,
    LargeValues,
    Sort,
    Migration,
}

/// A client's way to its servers.
pub enum Link {
    Memory(Memory),
    #[cfg(feature = "network")]
    Network(Network),
}

/// A connection for one caller, whose commands block or set state. It is closed when dropped. Drop it after any
/// error: the server may still be blocked on its last command.
pub enum Dedicated {
    Memory(crate::backend::memory::Connection),
    #[cfg(feature = "network")]
    Network(network::Dedicated),
}

impl Link {
    pub fn address(&self) -> String {
        match self {
            Self::Memory(memory) => memory.address(),
            #[cfg(feature = "network")]
            Self::Network(network) => network.address(),
        }
    }

    /// The same link, for what must not be evicted. Unless the user allows eviction, it sends nothing to a server with an
    /// `allkeys-*` policy. Each connection asks once, and calls keep their order on both links together.
    pub fn for_storing(self: &Arc<Self>) -> Arc<Self> {
        match &**self {
            Self::Memory(_) => self.clone(),
            #[cfg(feature = "network")]
            Self::Network(network) => Arc::new(Self::Network(network.for_storing())),
        }
    }

    /// The same link, for what Kvrocks would get wrong. There each call is `unsupported`, and nothing is sent.
    #[cfg_attr(not(feature = "network"), expect(unused_variables))]
    pub fn not_on_kvrocks(self: &Arc<Self>, feature: NotOnKvrocks) -> Arc<Self> {
        match &**self {
            Self::Memory(_) => self.clone(),
            #[cfg(feature = "network")]
            Self::Network(network) => Arc::new(Self::Network(network.not_on_kvrocks(feature))),
        }
    }

    /// On a Cluster, a link that only reads, from each master's replica of this rank. Where that is missing or down, it
    /// reads from the master. It connects when it is first used.
    #[cfg_attr(not(feature = "network"), expect(unused_variables))]
    pub fn replica_view(&self, rank: usize) -> Option<Arc<Self>> {
        match self {
            Self::Memory(_) => None,
            #[cfg(feature = "network")]
            Self::Network(network) => network.replica_view(rank).map(|view| Arc::new(Self::Network(view))),
        }
    }

    /// The most replicas that a master of the Cluster has, as far as this client has heard.
    pub fn replica_count(&self) -> usize {
        match self {
            Self::Memory(_) => 0,
            #[cfg(feature = "network")]
            Self::Network(network) => network.replica_count(),
        }
    }

    /// Fails if a link `for_storing` would refuse to send.
    pub async fn check_eviction(&self) -> Result<()> {
        match self {
            Self::Memory(_) => Ok(()),
            #[cfg(feature = "network")]
            Self::Network(network) => network.check_eviction().await,
        }
    }

    /// A cursor means nothing to another server process, which gives a part of the elements and no error. This number
    /// changes whenever a scan of `key`, or of all keys, may have come to another process or another layout.
    #[cfg_attr(not(feature = "network"), expect(unused_variables))]
    pub fn scan_epoch(&self, key: Option<&[u8]>) -> u64 {
        match self {
            Self::Memory(_) => 0,
            #[cfg(feature = "network")]
            Self::Network(network) => network.scan_epoch(key),
        }
    }

    /// Every key that matches SCAN's `options`, some perhaps twice, through restarts, failovers and resharding.
    pub async fn scan_all(&self, options: &[&[u8]]) -> Result<Vec<Value>> {
        #[cfg(feature = "network")]
        if let Self::Network(network) = self
            && let Some(keys) = network.scan_cluster(options).await
        {
            return keys;
        }
        scan::whole_scan(options, |step| self.run(Effect::Repeatable, step), || self.scan_epoch(None)).await
    }

    pub fn is_cluster(&self) -> bool {
        match self {
            Self::Memory(_) => false,
            #[cfg(feature = "network")]
            Self::Network(network) => network.is_cluster(),
        }
    }

    /// On a Cluster, a number that is the same for slots with the same master, as far as this client has heard.
    #[cfg_attr(not(feature = "network"), expect(unused_variables))]
    pub fn master_of(&self, slot: u16) -> Option<usize> {
        match self {
            Self::Memory(_) => None,
            #[cfg(feature = "network")]
            Self::Network(network) => network.master_of(slot),
        }
    }

    /// Whether the keys of one command or script must share a slot. They must on a Cluster, and also where a service
    /// shards behind one endpoint. Only connecting shows that, so ask after `connect` or any reply.
    pub fn enforces_slots(&self) -> bool {
        match self {
            Self::Memory(_) => false,
            #[cfg(feature = "network")]
            Self::Network(network) => network.enforces_slots(),
        }
    }

    pub fn engine(&self) -> Option<&Arc<Engine>> {
        match self {
            Self::Memory(memory) => Some(&memory.engine),
            #[cfg(feature = "network")]
            Self::Network(_) => None,
        }
    }

    /// How long a call may go on being sent again.
    pub fn command_timeout(&self) -> Duration {
        match self {
            Self::Memory(_) => Duration::ZERO,
            #[cfg(feature = "network")]
            Self::Network(network) => network.command_timeout(),
        }
    }

    pub fn key_prefix(&self) -> &str {
        match self {
            Self::Memory(memory) => memory.key_prefix(),
            #[cfg(feature = "network")]
            Self::Network(network) => network.key_prefix(),
        }
    }

    /// The stored name of a user's key.
    pub fn key(&self, name: impl AsRef<[u8]>) -> Vec<u8> {
        [self.key_prefix().as_bytes(), name.as_ref()].concat()
    }

    pub async fn connect(&self) -> Result<()> {
        match self {
            Self::Memory(memory) => {
                memory.connect();
                Ok(())
            }
            #[cfg(feature = "network")]
            Self::Network(network) => network.connect().await,
        }
    }

    /// Sends commands and gives a reply for each; a refusal is a `Value::ServerError` among them.
    /// Commands reach the server in the order in which their futures were first polled.
    ///
    /// On a Cluster that order holds within each slot. Where one node fails and another answers, the failed
    /// commands' errors stand among the replies as refusals do, and `reply::checked` gives them back.
    ///
    /// KEYS, SCAN, DBSIZE, the flushes and SCRIPT answer for all of a Cluster's masters, as one server would. They keep
    /// their order only within their own pipeline.
    pub async fn send(&self, effect: Effect, commands: &Pipeline) -> Result<Vec<Value>> {
        match self {
            _ if commands.is_empty() => Ok(Vec::new()),
            Self::Memory(memory) => Ok(memory.run(commands)),
            #[cfg(feature = "network")]
            Self::Network(network) => network.send(Room::Common, effect, commands, None).await,
        }
    }

    /// Sends atomic pipelines in their order, and to one server in one write. Each gives the elements of EXEC's reply
    /// or, if it was discarded, the cause.
    pub async fn transact(&self, effect: Effect, transactions: &[Pipeline]) -> Vec<Result<Vec<Value>>> {
        match self {
            Self::Memory(memory) => transactions.iter().map(|commands| memory.transact(commands)).collect(),
            #[cfg(feature = "network")]
            Self::Network(network) => network.transact(effect, transactions).await,
        }
    }

    /// Sends writes as `send` does, and gives each one's reply or error. If the backlog has room for only some,
    /// the rest are refused, or with `whole`, all of them.
    pub async fn send_bulk(&self, bulk: Bulk, whole: bool) -> Vec<Result<Value>> {
        match self {
            Self::Memory(memory) => {
                memory.run(&bulk.into_pipeline()).into_iter().map(reply::checked).collect()
            }
            #[cfg(feature = "network")]
            Self::Network(network) => network.send_bulk(bulk, whole).await,
        }
    }

    /// If not all of these would be let into the backlog now: how many would, and the error for the rest.
    pub fn overflow(&self, commands: &[Cmd]) -> Option<(usize, Error)> {
        match self {
            Self::Memory(_) => None,
            #[cfg(feature = "network")]
            Self::Network(network) => network.overflow(commands),
        }
    }

    /// Sends one command. A refusal is an error.
    pub async fn run(&self, effect: Effect, command: Cmd) -> Result<Value> {
        self.run_in(Room::Common, effect, command).await
    }

    pub async fn run_in(&self, room: Room, effect: Effect, command: Cmd) -> Result<Value> {
        self.run_loaded(room, effect, command, None).await
    }

    /// As `run`. A connection that has yet to load `script` does so first.
    pub(super) async fn run_loaded(
        &self,
        room: Room,
        effect: Effect,
        command: Cmd,
        script: Option<Lua>,
    ) -> Result<Value> {
        let mut commands = Pipeline::with_capacity(1);
        commands.add_command(command);
        let mut replies = match (self, room, script) {
            // It answers at once, so nothing can pass a call that is sent again.
            (Self::Memory(memory), ..) => memory.run(&commands),
            #[cfg(feature = "network")]
            (Self::Network(network), room, script) => network.send(room, effect, &commands, script).await?,
        };
        reply::checked(replies.pop().unwrap_or_default())
    }

    /// Waits until the commands for the slot of `read`'s one key are held up, as they are while a Cluster migrates it,
    /// and then sends `read` ahead of them. That may be never, so race it with one of those commands.
    pub async fn peek_when_stalled(&self, read: Cmd) -> Result<Value> {
        match self {
            Self::Memory(_) => std::future::pending().await,
            #[cfg(feature = "network")]
            Self::Network(network) => network.peek_when_stalled(read).await,
        }
    }

    /// A connection of its own to the server that holds `key`.
    pub async fn dedicated(&self, key: &[u8]) -> Result<Dedicated> {
        match self {
            Self::Memory(memory) => Ok(Dedicated::Memory(memory.dedicated())),
            #[cfg(feature = "network")]
            Self::Network(network) => network.dedicated(key).await.map(Dedicated::Network),
        }
    }
}

impl Dedicated {
    /// Sends a command that may block on the server for up to `block`.
    pub async fn run(&mut self, command: &Cmd, block: Duration) -> Result<Value> {
        match self {
            Self::Memory(connection) => memory::run_on(connection, command, block).await,
            #[cfg(feature = "network")]
            Self::Network(connection) => connection.run(command, block).await,
        }
    }

    /// As `run`, with a second command that the server runs as soon as the first has ended. No redirect is followed,
    /// and each command has its own reply or refusal.
    pub async fn run_pair(&mut self, commands: [&Cmd; 2], block: Duration) -> Result<[Result<Value>; 2]> {
        match self {
            Self::Memory(connection) => Ok([
                memory::run_on(connection, commands[0], block).await,
                memory::run_on(connection, commands[1], Duration::ZERO).await,
            ]),
            #[cfg(feature = "network")]
            Self::Network(connection) => connection.run_pair(commands, block).await,
        }
    }
}
