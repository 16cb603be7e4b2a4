//! New entries come by reads, and claims bring only those that need another delivery.

use super::ClaimSize;
use crate::stream::consumer::scheduler::pace::MAX_BYTES_AHEAD;
use crate::stream::consumer::scheduler::window::{Reserved, Room};

#[derive(Default)]
pub struct Reading {
    /// The last read got all that it asked for, or a watch has seen an entry since.
    has_backlog: bool,
}

impl Reading {
    pub fn has_backlog(&self) -> bool {
        self.has_backlog
    }

    pub fn note_backlog(&mut self, has_backlog: bool) {
        self.has_backlog = has_backlog;
    }

    /// It is 0 until a slot is free or a worthwhile batch fits.
    pub fn read_size(&self, room: &Room) -> usize {
        let Reserved { for_reads, for_claims } = room.window.reserved;
        // With read-ahead, redeliveries run first anyway, and a trickle of them must not keep reads waiting.
        let taken = room.window.in_flight.load() + for_reads + if room.ahead == 0 { for_claims } else { 0 };
        let (in_slots, in_window) =
            (room.in_slots(taken).max(room.for_a_batch(room.ahead, taken)), room.in_window(taken));
        if in_slots == 0 && in_window * 2 < room.ahead {
            0
        } else {
            in_window.min(room.in_bytes()).max(in_slots)
        }
    }

    /// Redeliveries run first, so new entries that were read ahead do not bar them.
    pub fn claim_size(&self, room: &Room, needs_free_slot: bool) -> ClaimSize {
        let (in_flight, Reserved { for_reads, for_claims }) = (&room.window.in_flight, room.window.reserved);
        let in_slots = room.in_slots(in_flight.load() + for_claims);
        let count = if in_slots == 0 && needs_free_slot {
            0
        } else if room.ahead == 0 {
            room.in_slots(in_flight.load() + for_claims + for_reads)
        } else if in_flight.bytes() >= MAX_BYTES_AHEAD {
            in_slots
        } else {
            let taken = in_flight.redelivered_load() + for_claims;
            room.in_window(taken).max(room.for_a_batch(room.ahead, taken))
        };
        ClaimSize { count, in_slots, followers: None }
    }
}
