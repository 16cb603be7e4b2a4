//! Finds the primary through Sentinels, and notices when they name another.

use std::time::Duration;

use parking_lot::Mutex;
use redis::Value;
use tokio::time::{Instant, sleep};

use super::dial::{self, Connection, Private};
use super::greeting::Role;
use super::race::first_answer;
use super::{Address, Sentinels, Settings, failure};
use crate::backend::redis::reply;
use crate::clock::Clock;
use crate::error::{Result, quoted};

/// Asking, unlike subscribing, misses nothing while a Sentinel is away, and shows when it has gone silent.
const ASK_EVERY: Duration = Duration::from_millis(500);

pub struct Discovery {
    name: String,
    given: Vec<Address>,
    learns_peers: bool,
    /// The Sentinel that answered last, and its peers, which may outlive those that were given.
    learnt: Mutex<Vec<Address>>,
}

/// A primary, and the Sentinel that named it.
pub struct Sighting {
    pub primary: Address,
    sentinel: Private,
}

impl Discovery {
    pub fn new(sentinels: &Sentinels) -> Self {
        Self {
            name: sentinels.name.clone(),
            given: sentinels.addresses.clone(),
            learns_peers: sentinels.learns_peers,
            learnt: Mutex::default(),
        }
    }

    pub async fn find(&self, settings: &Settings, clock: &Clock) -> Result<Sighting> {
        let mut sentinels = self.given.clone();
        sentinels.extend(self.learnt.lock().iter().filter(|peer| !self.given.contains(peer)).cloned());
        first_answer(sentinels.iter().map(|address| async move {
            let mut sentinel = dial::open_private(settings, address, Role::Sentinel, clock).await?;
            let primary = self.primary(settings, &mut sentinel.0).await?;
            // A Sentinel's user may be allowed no more than the question above.
            if self.learns_peers
                && let Ok(peers) = self.peers(settings, &mut sentinel.0).await
            {
                *self.learnt.lock() = peers.into_iter().chain([address.clone()]).collect();
            }
            Ok(Sighting { primary, sentinel })
        }))
        .await
    }

    /// Ends when another server has become the primary. While no Sentinel answers, the old one stands.
    pub async fn until_replaced(&self, mut seen: Sighting, settings: &Settings, clock: &Clock) {
        let in_use = seen.primary.clone();
        while seen.primary == in_use {
            sleep(ASK_EVERY).await;
            if let Ok(primary) = self.primary(settings, &mut seen.sentinel.0).await {
                seen.primary = primary;
                continue;
            }
            seen.sentinel.0.close();
            if let Ok(sighting) = self.find(settings, clock).await {
                seen = sighting;
            }
        }
    }

    async fn primary(&self, settings: &Settings, sentinel: &mut Connection) -> Result<Address> {
        let answer = self.ask("GET-MASTER-ADDR-BY-NAME", settings, sentinel).await?;
        if answer == Value::Nil {
            return Err(failure::misconfigured(format!(
                "The Sentinel at {} watches no master called {}. Set name to the one in its configuration.",
                sentinel.address(),
                quoted(&self.name)
            )));
        }
        let [host, port] = reply::tuple(answer)?;
        Ok(settings.announced(&reply::text(host)?, reply::port(port)?, sentinel.address()))
    }

    async fn peers(&self, settings: &Settings, sentinel: &mut Connection) -> Result<Vec<Address>> {
        let peers = reply::list(self.ask("SENTINELS", settings, sentinel).await?)?;
        let read_peer = |peer| {
            let fields = reply::list(peer)?;
            let field = |name: &str| {
                let name = Value::BulkString(name.into());
                fields
                    .chunks_exact(2)
                    .find(|pair| pair[0] == name)
                    .map(|pair| pair[1].clone())
                    .unwrap_or_default()
            };
            Ok(settings.announced(
                &reply::text(field("ip"))?,
                reply::port(field("port"))?,
                sentinel.address(),
            ))
        };
        peers.into_iter().map(read_peer).collect()
    }

    async fn ask(&self, question: &str, settings: &Settings, sentinel: &mut Connection) -> Result<Value> {
        let deadline = Instant::now() + settings.limits.timeout / 2;
        sentinel.query(redis::cmd("SENTINEL").arg(question).arg(&self.name), deadline).await
    }
}
