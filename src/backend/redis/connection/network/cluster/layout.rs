//! Which node serves which slot.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use redis::Value;

use crate::backend::redis::connection::network::{Address, Settings};
use crate::backend::redis::reply;
use crate::backend::redis::slots::SLOTS;
use crate::error::Result;

#[derive(Default)]
pub struct Layout {
    pub masters: Vec<Address>,
    pub replicas: HashSet<Address>,
    /// The same replicas, by their master.
    replicas_of: HashMap<Address, Vec<Address>>,
    /// For each slot, a place in `masters`.
    owners: Vec<Option<u16>>,
}

impl Layout {
    /// Reads the reply to CLUSTER SLOTS that came from the node at `from`.
    pub fn read(ranges: Value, from: &Address, settings: &Settings) -> Result<Self> {
        let address_of = |node| {
            let mut parts = reply::list(node)?.into_iter();
            let host = reply::optional(parts.next().unwrap_or_default(), reply::text)?.unwrap_or_default();
            Ok(settings.announced(&host, reply::port(parts.next().unwrap_or_default())?, from))
        };
        let mut layout = Self::default();
        for range in reply::list(ranges)? {
            let mut parts = reply::list(range)?.into_iter();
            let mut next = || parts.next().unwrap_or_default();
            let (first, last, master) = (reply::number(next())?, reply::number(next())?, address_of(next())?);
            layout.assign(first as usize..=last as usize, &master);
            let mut replicas = parts.map(address_of).collect::<Result<Vec<_>>>()?;
            // Each node lists them in an order of its own.
            replicas.sort_by_key(Address::to_string);
            layout.replicas.extend(replicas.iter().cloned());
            layout.replicas_of.insert(master, replicas);
        }
        Ok(layout)
    }

    /// The most that any master has.
    pub fn replica_count(&self) -> usize {
        self.replicas_of.values().map(Vec::len).max().unwrap_or_default()
    }

    /// Puts each master's replica of this rank in its place, if it has one that `is_usable`.
    pub fn turn_to_replicas(&mut self, rank: usize, is_usable: impl Fn(&Address) -> bool) {
        for master in &mut self.masters {
            let replica = self.replicas_of.get(master).and_then(|replicas| replicas.get(rank));
            if let Some(replica) = replica.filter(|replica| is_usable(replica)) {
                self.replicas.insert(std::mem::replace(master, replica.clone()));
            }
        }
    }

    pub fn owner(&self, slot: u16) -> Option<&Address> {
        self.masters.get(self.owner_place(slot)?)
    }

    /// The owner's place in `masters`.
    pub fn owner_place(&self, slot: u16) -> Option<usize> {
        self.owners.get(usize::from(slot))?.map(usize::from)
    }

    /// Changes when a master is replaced or a slot moves.
    pub fn checksum(&self) -> u32 {
        let mut sum = DefaultHasher::new();
        self.masters.hash(&mut sum);
        for range in self.owners.chunk_by(PartialEq::eq) {
            (range.len(), range[0]).hash(&mut sum);
        }
        sum.finish() as u32
    }

    pub fn assign(&mut self, slots: std::ops::RangeInclusive<usize>, master: &Address) {
        let place = self.masters.iter().position(|known| known == master).unwrap_or_else(|| {
            self.masters.push(master.clone());
            self.masters.len() - 1
        });
        self.owners.resize(usize::from(SLOTS), None);
        self.owners.get_mut(slots).unwrap_or_default().fill(place.try_into().ok());
    }
}
