//! Keeps the layout current, and tells the client when the Cluster as a whole is ready.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use tokio::time::{Instant, sleep, timeout};

use super::Cluster;
use super::layout::Layout;
use crate::backend::LinkEvent;
use crate::backend::redis::connection::network::dial::{self, Connection};
use crate::backend::redis::connection::network::greeting::Role;
use crate::backend::redis::connection::network::race::first_answer;
use crate::backend::redis::connection::network::{Address, reconnect};
use crate::error::{Code, Error, Result};

/// Between refreshes when nothing suggests a change, and when something does.
const LONGEST_REST: Duration = Duration::from_secs(30);
const SHORTEST_REST: Duration = Duration::from_millis(200);
/// How long a connected node may take to answer before the others are asked.
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Health {
    /// The nodes in use whose connection has failed.
    down: HashSet<Address>,
    is_refreshed: bool,
    is_ready: bool,
}

impl Health {
    pub fn is_down(&self, address: &Address) -> bool {
        self.down.contains(address)
    }
}

impl Cluster {
    pub(super) async fn keep_refreshing(self: Arc<Self>) {
        loop {
            match self.fetch_layout().await {
                Ok(layout) => {
                    self.failed_refreshes.store(0, Ordering::Relaxed);
                    self.adopt(layout);
                    sleep(SHORTEST_REST).await;
                    let _ = timeout(LONGEST_REST, self.refresh_requested.notified()).await;
                }
                Err(failure) => {
                    let failures = self.failed_refreshes.fetch_add(1, Ordering::Relaxed) + 1;
                    self.update_health(|health| health.is_refreshed = false);
                    (self.report)(LinkEvent::Error { error: failure.clone() });
                    self.refreshed.send_replace(Some(Err(failure.clone())));
                    let retry = reconnect::ask_strategy(&self.settings, failures, &failure).await;
                    if !reconnect::pause(retry, failures, &self.settings, &self.clock).await {
                        return drop(self.refreshed.send_replace(Some(Err(failure.retryable(false)))));
                    }
                    (self.report)(LinkEvent::Reconnecting);
                }
            }
        }
    }

    pub(super) async fn fetch_layout(&self) -> Result<Layout> {
        // Chosen by chance, so that a node with a stale view cannot mislead us for long.
        let mut connected: Vec<_> = self.nodes.lock().values().filter_map(|node| node.live()).collect();
        if !connected.is_empty() {
            let mut connection = connected.swap_remove(self.clock.random() as usize % connected.len());
            if let Ok(layout) = self.ask_layout(&mut connection, PATIENCE).await {
                return Ok(layout);
            }
        }
        let known: HashSet<Address> = {
            let layout = self.layout.lock();
            self.seeds.iter().chain(&layout.masters).chain(&layout.replicas).cloned().collect()
        };
        first_answer(known.iter().map(|address| async move {
            let mut node =
                dial::open_private(&self.settings, address, Role::ClusterNode, &self.clock).await?;
            self.ask_layout(&mut node.0, self.settings.limits.timeout).await
        }))
        .await
    }

    async fn ask_layout(&self, node: &mut Connection, limit: Duration) -> Result<Layout> {
        let ranges = node.query(redis::cmd("CLUSTER").arg("SLOTS"), Instant::now() + limit).await?;
        let layout = Layout::read(ranges, node.address(), &self.settings)?;
        if layout.masters.is_empty() {
            let message = format!("The Cluster at {} serves no slots. Finish creating it.", node.address());
            return Err(Error::new(Code::ConnectionFailed, message));
        }
        Ok(layout)
    }

    pub(super) fn adopt(&self, mut layout: Layout) {
        if let Some(rank) = self.replica {
            let health = self.health.lock();
            layout.turn_to_replicas(rank, |replica| !health.is_down(replica));
        }
        let masters = layout.masters.clone();
        *self.layout.lock() = layout;
        for (_, node) in self.nodes.lock().extract_if(|address, _| !masters.contains(address)) {
            node.dismiss();
        }
        self.update_health(|health| {
            health.down.retain(|address| masters.contains(address));
            if !std::mem::replace(&mut health.is_refreshed, true) {
                (self.report)(LinkEvent::Connect);
            }
        });
        self.refreshed.send_replace(Some(Ok(())));
    }

    pub(super) fn on_node_event(&self, address: &Address, event: LinkEvent) {
        match event {
            LinkEvent::Connect => {}
            LinkEvent::Ready => self.update_health(|health| _ = health.down.remove(address)),
            LinkEvent::Error { .. } => {
                self.request_refresh();
                self.update_health(|health| _ = health.down.insert(address.clone()));
                (self.report)(event);
            }
            LinkEvent::Reconnecting => (self.report)(event),
        }
    }

    fn update_health(&self, change: impl FnOnce(&mut Health)) {
        let mut health = self.health.lock();
        change(&mut health);
        let is_ready = health.is_refreshed && health.down.is_empty();
        if !std::mem::replace(&mut health.is_ready, is_ready) && is_ready {
            (self.report)(LinkEvent::Ready);
        }
    }
}
