//! How commands reach a server: connecting, reconnecting, ordering, time-outs and the bound on waiting work.

mod backlog;
mod cluster;
mod dedicated;
mod dial;
mod eviction;
mod failure;
mod greeting;
mod kvrocks;
mod node;
mod race;
mod reconnect;
mod request;
mod sentinel;
mod settings;
mod socket;
mod tcp;
mod transaction;
mod wire;

use std::sync::Arc;

use futures_util::future::join_all;
use redis::{Cmd, Pipeline, Value};
use tokio::time::Instant;

use self::backlog::Backlog;
use self::cluster::Cluster;
pub use self::dedicated::Dedicated;
use self::node::{Endpoint, Node};
use self::request::{Eviction, Request, Terms};
use self::sentinel::Discovery;
pub use self::settings::{Access, Address, Limits, Sentinels, Settings, Topology};
use super::{Bulk, Effect, Lua, NotOnKvrocks, Room};
use crate::backend::Report;
use crate::backend::redis::reply;
use crate::clock::Clock;
use crate::error::{Error, Result, among_refusals};

/// `Link` says what each method promises.
#[derive(Clone)]
pub struct Network {
    settings: Arc<Settings>,
    route: Route,
    backlog: Arc<Backlog>,
    eviction: Eviction,
    not_on_kvrocks: Option<NotOnKvrocks>,
}

#[derive(Clone)]
enum Route {
    Node(Arc<Node>),
    Cluster(Arc<Cluster>),
}

impl Network {
    pub fn new(settings: Settings, clock: &Clock, report: Report) -> Self {
        let settings = Arc::new(settings);
        let node = |endpoint| Route::Node(Node::new(settings.clone(), endpoint, clock, report.clone()));
        let route = match &settings.topology {
            Topology::Single(address) => node(Endpoint::Single(address.clone())),
            Topology::Sentinel(sentinels) => node(Endpoint::Primary(Discovery::new(sentinels))),
            Topology::Cluster(seeds) => {
                Route::Cluster(Cluster::new(settings.clone(), seeds.clone(), clock.clone(), report))
            }
        };
        Self {
            backlog: Arc::new(Backlog::new(settings.limits)),
            settings,
            route,
            eviction: Eviction::Allowed,
            not_on_kvrocks: None,
        }
    }

    pub fn replica_view(&self, rank: usize) -> Option<Self> {
        let Route::Cluster(cluster) = &self.route else { return None };
        Some(Self { route: Route::Cluster(cluster.replica_view(rank)), ..self.clone() })
    }

    pub fn replica_count(&self) -> usize {
        match &self.route {
            Route::Node(_) => 0,
            Route::Cluster(cluster) => cluster.replica_count(),
        }
    }

    pub fn for_storing(&self) -> Self {
        let eviction = if self.settings.allows_eviction { Eviction::Allowed } else { Eviction::Refused };
        Self { eviction, ..self.clone() }
    }

    pub fn not_on_kvrocks(&self, feature: NotOnKvrocks) -> Self {
        Self { not_on_kvrocks: Some(feature), ..self.clone() }
    }

    pub async fn check_eviction(&self) -> Result<()> {
        let deadline = self.deadline();
        match &self.route {
            _ if self.settings.allows_eviction => Ok(()),
            Route::Node(node) => node.checked_connection(deadline).await.map(drop),
            Route::Cluster(cluster) => cluster.check_masters(deadline).await,
        }
    }

    pub fn scan_epoch(&self, key: Option<&[u8]>) -> u64 {
        match &self.route {
            Route::Node(node) => node.generation(),
            Route::Cluster(cluster) => cluster.scan_epoch(key),
        }
    }

    /// Gives nothing unless this is a Cluster.
    pub async fn scan_cluster(&self, options: &[&[u8]]) -> Option<Result<Vec<Value>>> {
        let Route::Cluster(cluster) = &self.route else { return None };
        Some(cluster.scan_all(options, || self.terms(Effect::Repeatable)).await)
    }

    pub fn address(&self) -> String {
        self.settings.url()
    }

    pub fn is_cluster(&self) -> bool {
        matches!(self.route, Route::Cluster(_))
    }

    pub fn master_of(&self, slot: u16) -> Option<usize> {
        match &self.route {
            Route::Node(_) => None,
            Route::Cluster(cluster) => cluster.master_of(slot),
        }
    }

    pub fn enforces_slots(&self) -> bool {
        match &self.route {
            Route::Node(node) => node.enforces_slots(),
            Route::Cluster(_) => true,
        }
    }

    pub fn command_timeout(&self) -> std::time::Duration {
        self.settings.limits.timeout
    }

    pub fn key_prefix(&self) -> &str {
        &self.settings.key_prefix
    }

    pub async fn connect(&self) -> Result<()> {
        match &self.route {
            Route::Node(node) => node.connection_within(u32::MAX, self.deadline()).await.map(drop),
            Route::Cluster(cluster) => cluster.connect_within(u32::MAX, self.deadline()).await,
        }
    }

    /// `script` is one that `commands` call by its hash.
    pub async fn send(
        &self,
        room: Room,
        effect: Effect,
        commands: &Pipeline,
        script: Option<Lua>,
    ) -> Result<Vec<Value>> {
        let _place = (room == Room::Common).then(|| self.backlog.admit(commands)).transpose()?;
        let terms = self.terms(effect);
        let request = || Request { scripts: script.into_iter().collect(), ..commands.into() };
        match &self.route {
            Route::Node(node) => node.send(terms, request).await,
            // Boxed, so that a single server's futures do not grow by a Cluster's.
            Route::Cluster(cluster) => Box::pin(cluster.send(terms, commands, script)).await,
        }
    }

    pub async fn transact(&self, effect: Effect, transactions: &[Pipeline]) -> Vec<Result<Vec<Value>>> {
        let places: Vec<_> = transactions.iter().map(|commands| self.backlog.admit(commands)).collect();
        let admitted: Vec<_> = transactions
            .iter()
            .zip(&places)
            .filter(|(_, place)| place.is_ok())
            .map(|(commands, _)| commands)
            .collect();
        let terms = self.terms(effect);
        let outcomes = match &self.route {
            _ if admitted.is_empty() => Vec::new(),
            Route::Node(node) => match node.send(terms, || Request::of_all(&admitted)).await {
                Ok(replies) => {
                    let mut replies = replies.into_iter();
                    let outcome = |commands: &&Pipeline| {
                        Ok(transaction::outcome(replies.by_ref().take(commands.len() + transaction::FRAME)))
                    };
                    admitted.iter().map(outcome).collect()
                }
                Err(error) => vec![Err(error); admitted.len()],
            },
            Route::Cluster(cluster) => {
                join_all(admitted.iter().map(|commands| cluster.transact(terms, commands))).await
            }
        };
        let replies =
            |(outcome, commands): (Result<Value>, &Pipeline)| transaction::replies(outcome?, commands.len());
        among_refusals(places, outcomes.into_iter().zip(admitted).map(replies))
    }

    pub async fn send_bulk(&self, mut bulk: Bulk, whole: bool) -> Vec<Result<Value>> {
        let total = bulk.len();
        let (_place, overflow) = self.backlog.admit_bulk(&mut bulk, whole);
        let (count, terms) = (bulk.len(), self.terms(Effect::Once));
        let replies = match &self.route {
            _ if count == 0 => Ok(Vec::new()),
            Route::Node(node) => {
                let mut bytes = bulk.into_bytes();
                let request = || Request::new(std::mem::take(&mut bytes), count);
                node.send(terms, request).await
            }
            Route::Cluster(cluster) => Box::pin(cluster.send(terms, &bulk.into_pipeline(), None)).await,
        };
        let mut results = match replies {
            Ok(replies) => replies.into_iter().map(reply::checked).collect(),
            Err(error) => vec![Err(error); count],
        };
        if let Some(error) = overflow {
            results.resize(total, Err(error));
        }
        results
    }

    pub fn overflow(&self, commands: &[Cmd]) -> Option<(usize, Error)> {
        self.backlog.overflow(commands)
    }

    pub async fn peek_when_stalled(&self, read: Cmd) -> Result<Value> {
        match &self.route {
            Route::Node(_) => std::future::pending().await,
            Route::Cluster(cluster) => cluster.peek_when_stalled(read).await,
        }
    }

    pub async fn dedicated(&self, key: &[u8]) -> Result<Dedicated> {
        let deadline = self.deadline();
        let (connection, cluster) = match &self.route {
            Route::Node(node) => (Box::pin(node.open_private(deadline)).await?, None),
            Route::Cluster(cluster) => {
                (Box::pin(cluster.open_private(key, deadline)).await?, Some(cluster.clone()))
            }
        };
        Ok(Dedicated::new(connection, cluster, self.settings.limits.timeout))
    }

    fn terms(&self, effect: Effect) -> Terms {
        Terms {
            effect,
            eviction: self.eviction,
            not_on_kvrocks: self.not_on_kvrocks,
            deadline: self.deadline(),
        }
    }

    fn deadline(&self) -> Instant {
        Instant::now() + self.settings.limits.timeout
    }
}
