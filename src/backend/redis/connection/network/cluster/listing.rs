//! Lists the keys of a whole Cluster, also while its slots move.
//!
//! The masters are read one by one, so a key can leave one that is yet to be read for one that has been. Each master is
//! therefore asked, after it has been read, what has become of its slots, which no other node knows as soon. Whoever has
//! received keys from it is read again, and then answers for those slots in the same way. Resharding moves slots one way,
//! so this ends after one more reading of each receiver.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use redis::Value;

use super::layout::Layout;
use super::{Address, Cluster, Terms};
use crate::backend::redis::connection::network::Settings;
use crate::backend::redis::connection::scan::{too_many_restarts, whole_scan};
use crate::backend::redis::reply;
use crate::backend::redis::slots::SLOTS;
use crate::error::Result;

/// Only slots that keep moving back and forth need more.
const MAX_READS_OF_A_MASTER: usize = 8;

/// What one master knows of its slots.
pub struct OwnSlots {
    pub layout: Layout,
    /// The receiver of each slot that it is handing over.
    pub migrating: HashMap<u16, Address>,
    importing: HashSet<u16>,
}

impl OwnSlots {
    /// `nodes` is the reply to CLUSTER NODES, where the master's own line has `[slot->-id]` and `[slot-<-id]`.
    fn read(nodes: &str, layout: Layout, master: &Address, settings: &Settings) -> Self {
        let moves = |arrow: &'static str| {
            nodes.split_whitespace().filter_map(move |word| {
                let (slot, id) = word.strip_prefix('[')?.strip_suffix(']')?.split_once(arrow)?;
                Some((slot.parse::<u16>().ok()?, id))
            })
        };
        let address_of = |id: &str| {
            let fields: Vec<_> =
                nodes.lines().find(|line| line.starts_with(id))?.split_whitespace().collect();
            // Its slots follow eight other fields. The layout has the address by which clients know their owner.
            let slot = fields.get(8).and_then(|range| range.split('-').next()?.parse().ok());
            slot.and_then(|slot| layout.owner(slot).cloned()).or_else(|| {
                let (host, port) = fields.get(1)?.split('@').next()?.rsplit_once(':')?;
                Some(settings.announced(host, port.parse().ok()?, master))
            })
        };
        let migrating = moves("->-").filter_map(|(slot, id)| Some((slot, address_of(id)?))).collect();
        Self { migrating, importing: moves("-<-").map(|(slot, _)| slot).collect(), layout }
    }

    /// The node to which keys of the slot may have gone from `master`.
    fn receiver(&self, slot: u16, master: &Address) -> Option<&Address> {
        let new_owner =
            || self.layout.owner(slot).filter(|owner| *owner != master && !self.importing.contains(&slot));
        self.migrating.get(&slot).or_else(new_owner)
    }
}

impl Cluster {
    /// As a whole SCAN of one server. Each command gets `terms` of its own.
    pub async fn scan_all(
        self: &Arc<Self>,
        options: &[&[u8]],
        terms: impl Fn() -> Terms,
    ) -> Result<Vec<Value>> {
        let terms = &terms;
        self.list_keys(terms, |master| async move {
            let master = &master;
            let run = |step| async move { self.run_on(master, terms(), &step).await };
            whole_scan(options, run, || self.node(master).generation()).await
        })
        .await
    }

    /// The distinct keys that `read` gives for the masters.
    pub(super) async fn list_keys<Keys: Future<Output = Result<Vec<Value>>>>(
        self: &Arc<Self>,
        terms: impl Fn() -> Terms,
        read: impl Fn(Address) -> Keys,
    ) -> Result<Vec<Value>> {
        let mut unread = IndexMap::<Address, Vec<u16>>::new();
        self.refresh_layout(terms()).await?;
        {
            let layout = self.layout.lock();
            for (slot, owner) in (0..SLOTS).filter_map(|slot| Some((slot, layout.owner(slot)?))) {
                unread.entry(owner.clone()).or_default().push(slot);
            }
        }
        let mut keys = BTreeSet::new();
        for _ in 0..=MAX_READS_OF_A_MASTER * unread.len() {
            let Some((master, slots)) = unread.shift_remove_index(0) else {
                return Ok(keys.into_iter().map(Value::BulkString).collect());
            };
            for key in read(master.clone()).await? {
                keys.insert(reply::bytes(key)?);
            }
            let own = self.own_slots(&master, terms()).await?;
            for (slot, receiver) in
                slots.into_iter().filter_map(|slot| Some((slot, own.receiver(slot, &master)?)))
            {
                unread.entry(receiver.clone()).or_default().push(slot);
            }
        }
        Err(too_many_restarts())
    }

    pub(super) async fn own_slots(self: &Arc<Self>, master: &Address, terms: Terms) -> Result<OwnSlots> {
        let ask = |what| async move { self.run_on(master, terms, redis::cmd("CLUSTER").arg(what)).await };
        // In this order, a move that ends between the two questions shows in the second.
        let nodes = reply::text(ask("NODES").await?)?;
        let layout = Layout::read(ask("SLOTS").await?, master, &self.settings)?;
        Ok(OwnSlots::read(&nodes, layout, master, &self.settings))
    }
}
