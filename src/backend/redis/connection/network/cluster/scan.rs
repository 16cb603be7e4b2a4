//! SCAN over a whole Cluster, which lists every key or fails. A cursor is too small to follow slots as `listing` does.
//!
//! The masters are read one by one, so a key can leave one that is yet to be read for one that has been. It can be missed
//! only by leaving its master before the reading of that master ends. So each master is then asked about its own slots,
//! which no other node knows as soon:
//!
//! - If one has changed hands, the listing fails, and must begin again.
//! - If one is still being moved, all masters are read a second time. Its keys move one way, so any that the first
//!   pass missed lie still during the second.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use redis::{Cmd, Value};

use super::listing::OwnSlots;
use super::{Address, Cluster, Terms};
use crate::backend::redis::connection::words;
use crate::backend::redis::{reply, slots};
use crate::error::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Pass {
    Only,
    FirstOfTwo,
    Second,
}

const PASSES: [Pass; 3] = [Pass::Only, Pass::FirstOfTwo, Pass::Second];

/// Where a SCAN of the whole Cluster has come to. It crosses as one number, as a server's cursor does.
struct Cursor {
    /// A master's own cursor means nothing to its successor, and a slot that has moved may be behind the scan.
    layout: u32,
    pass: Pass,
    master: usize,
    own: u64,
}

impl Cursor {
    fn read(text: &[u8], layout: u32, masters: usize) -> Result<Self> {
        let invalid = || Error::server("ERR invalid cursor");
        let number: u128 =
            str::from_utf8(text).ok().and_then(|text| text.parse().ok()).ok_or_else(invalid)?;
        if number != 0 && number as u32 != layout {
            return Err(Error::server(
                "ERR invalid cursor. If it came from this Cluster, a master has been replaced or a slot has moved \
                 since, and the scan would miss keys. Begin again from 0.",
            ));
        }
        let (place, passes, masters) = (number >> u32::BITS, PASSES.len() as u128, masters as u128);
        Ok(Self {
            layout,
            pass: PASSES[(place % passes) as usize],
            master: (place / passes % masters) as usize,
            own: (place / passes / masters).try_into().map_err(|_| invalid())?,
        })
    }

    fn write(&self, masters: usize) -> String {
        let place = u128::from(self.own) * masters as u128 + self.master as u128;
        ((place * PASSES.len() as u128 + self.pass as u128) << u32::BITS | u128::from(self.layout))
            .to_string()
    }
}

impl Cluster {
    pub(super) async fn scan(
        self: &Arc<Self>,
        masters: &[Address],
        checksum: u32,
        terms: Terms,
        command: &Cmd,
    ) -> Result<Value> {
        let mut words = words(command).skip(1);
        let mut cursor = Cursor::read(words.next().unwrap_or_default(), checksum, masters.len())?;
        let mut step = redis::cmd("SCAN");
        step.arg(cursor.own).arg(words.collect::<Vec<_>>());
        let master = &masters[cursor.master];
        let [own, keys] = reply::tuple(self.run_on(master, terms, &step).await?)?;
        cursor.own = reply::number(own)?;
        if cursor.own == 0 {
            if self.is_migrating(master, checksum, terms).await? && cursor.pass == Pass::Only {
                cursor.pass = Pass::FirstOfTwo;
            }
            cursor.master += 1;
        }
        if cursor.master == masters.len() && cursor.pass == Pass::FirstOfTwo {
            (cursor.pass, cursor.master) = (Pass::Second, 0);
        }
        let next = if cursor.master == masters.len() { "0".to_owned() } else { cursor.write(masters.len()) };
        Ok(Value::Array(vec![Value::BulkString(next.into_bytes()), keys]))
    }

    /// `Link::scan_epoch` says what this promises.
    pub fn scan_epoch(self: &Arc<Self>, key: Option<&[u8]>) -> u64 {
        let layout = self.layout.lock();
        let (servers, checksum) = match key.map(slots::slot) {
            None => (layout.masters.clone(), layout.checksum()),
            Some(slot) => {
                (layout.owner(slot).into_iter().chain(self.importers.lock().get(&slot)).cloned().collect(), 0)
            }
        };
        drop(layout);
        // A node that is no master is dismissed at each refresh, and the next has another generation.
        let generations: Vec<u64> = servers.iter().map(|server| self.node(server).generation()).collect();
        BuildHasherDefault::<DefaultHasher>::default().hash_one((checksum, generations))
    }

    /// Whether keys are leaving the master for another that is read too. It fails if they may have gone elsewhere.
    async fn is_migrating(self: &Arc<Self>, master: &Address, checksum: u32, terms: Terms) -> Result<bool> {
        let OwnSlots { layout, migrating, .. } = self.own_slots(master, terms).await?;
        if layout.checksum() != checksum
            || !migrating.values().all(|importer| layout.masters.contains(importer))
        {
            self.adopt(layout);
            let message = "TRYAGAIN The Cluster is moving slots, so keys would be missed. Begin again when it has finished.";
            return Err(Error::server(message).retryable(true));
        }
        Ok(!migrating.is_empty())
    }
}
