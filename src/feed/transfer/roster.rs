//! The users of an export, fixed before its first row.
//!
//! No back end has snapshots, yet an export beside writers must import. Two things would stop it: a row that names
//! a user who was created after the users were listed, and two users with the same handle, of whom one was read
//! before giving it up and the other after taking it. Nothing that is stored says when either happened. So the export
//! remembers whom it lists and under which handle, and that is all of its memory that grows: the two texts and
//! 16 bytes for each user. Having them also gives an order that is the same on every back end.

use std::hash::BuildHasher;

use foldhash::quality::RandomState;
use foldhash::{HashMap, HashSet};

use super::port::TransferPort;
use crate::clock::{Clock, give_way};
use crate::error::{Error, Result};
use crate::feed::names::Id;
use crate::feed::spelling::verbatim_key;

/// From this many users on, sorting them would hold up other work.
const MANY: usize = 20_000;
const SETTLING_ROUNDS: usize = 100;

/// Ascending by id.
#[derive(Default)]
pub struct Roster {
    /// Each user's id, and straight after it their handle.
    text: String,
    members: Vec<Member>,
}

#[derive(Clone, Copy)]
struct Member {
    start: usize,
    id_length: u16,
    handle_length: u16,
    is_gone: bool,
}

impl Member {
    fn id(self, text: &str) -> &str {
        &text[self.start..][..self.id_length.into()]
    }

    fn handle(self, text: &str) -> &str {
        &text[self.start + usize::from(self.id_length)..][..self.handle_length.into()]
    }
}

impl Roster {
    pub fn of_one(id: &str, handle: &str) -> Self {
        let mut roster = Self::default();
        let member = roster.record(id, handle);
        Self { members: vec![member], ..roster }
    }

    pub async fn of_all(port: &dyn TransferPort, clock: &Clock) -> Result<Self> {
        let (mut roster, mut from) = (Self::default(), None);
        loop {
            let part = port.scan_users(from.as_deref()).await?;
            for user in part.items {
                let member = roster.record(&user.id, &user.handle);
                roster.members.push(member);
            }
            from = part.next;
            if from.is_none() {
                break;
            }
        }
        let is_costly = roster.len() > MANY;
        let sort = async move {
            give_way().await;
            let Self { text, members } = &mut roster;
            members.sort_unstable_by_key(|member| member.id(text));
            members.dedup_by(|a, b| a.id(text) == b.id(text));
            Ok(roster)
        };
        clock.apart_if(is_costly, sort).await
    }

    /// Reads the users who seem to share a handle again, until none do. One who clashed once is read in each later
    /// round too, so that users who keep trading handles end up being read together.
    pub async fn with_unique_handles(mut self, port: &dyn TransferPort, clock: &Clock) -> Result<Self> {
        let mut suspects = HashSet::default();
        for _ in 0..SETTLING_ROUNDS {
            let is_costly = self.len() > MANY;
            let search = async move {
                give_way().await;
                Ok((self.clashes(), self))
            };
            let clashing;
            (clashing, self) = clock.apart_if(is_costly, search).await?;
            if clashing.is_empty() {
                return Ok(self);
            }
            suspects.extend(clashing);
            for places in Vec::from_iter(suspects.iter().copied()).chunks(1000) {
                self.read_again(places, port).await?;
            }
        }
        Err(Error::server("Users kept taking each other's handles while they were listed. Try again.")
            .retryable(true))
    }

    async fn read_again(&mut self, places: &[usize], port: &dyn TransferPort) -> Result<()> {
        let ids: Vec<Id> = places.iter().map(|place| self.id(*place)).collect();
        let users = port.users(&ids).await?;
        let handles: HashMap<&str, &str> = users.iter().map(|user| (&*user.id, &*user.handle)).collect();
        for (place, id) in places.iter().zip(&ids) {
            match handles.get(&**id) {
                Some(handle) => self.members[*place] = self.record(id, handle),
                None => self.drop_member(*place),
            }
        }
        Ok(())
    }

    /// The places of the users who share a handle. Hashes stand in for the handles, and are new each time, so that
    /// a chance match costs one round.
    fn clashes(&self) -> Vec<usize> {
        let hasher = RandomState::default();
        let named = (0..self.len()).filter(|place| !self.is_gone(*place) && !self.handle(*place).is_empty());
        let mut hashes: Vec<_> =
            named.map(|place| (hasher.hash_one(verbatim_key(self.handle(place))), place)).collect();
        hashes.sort_unstable();
        let shared = hashes.chunk_by(|a, b| a.0 == b.0).filter(|same| same.len() > 1);
        shared.flatten().map(|(_, place)| *place).collect()
    }

    fn record(&mut self, id: &str, handle: &str) -> Member {
        let start = self.text.len();
        self.text.extend([id, handle]);
        Member { start, id_length: id.len() as u16, handle_length: handle.len() as u16, is_gone: false }
    }

    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn id(&self, place: usize) -> Id {
        Id::stored(self.members[place].id(&self.text).to_owned())
    }

    pub fn handle(&self, place: usize) -> &str {
        self.members[place].handle(&self.text)
    }

    pub fn is_gone(&self, place: usize) -> bool {
        self.members[place].is_gone
    }

    /// For a user who has been deleted, and gets no row. The others keep their places.
    pub fn drop_member(&mut self, place: usize) {
        self.members[place].is_gone = true;
    }

    pub fn has(&self, id: &str) -> bool {
        let place = self.members.binary_search_by_key(&id, |member| member.id(&self.text));
        place.is_ok_and(|place| !self.is_gone(place))
    }
}
