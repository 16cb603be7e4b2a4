//! A group's pause. The back end says when it begins and ends, but a pause that a handler here has asked for begins at
//! once, and no reply that is older than its verdict can end it.

use std::time::Duration;

use super::Scheduler;
use super::backoff::Kind;
use crate::stream::consumer::notice::Notice;
use crate::stream::consumer::step::StreamId;

#[derive(Default)]
pub struct Pause {
    pub is_on: bool,
    /// How many of our verdicts that pause the group are yet to be stored.
    pub unsettled: usize,
    /// When the last of them was.
    settled_at: Duration,
}

impl Scheduler {
    pub(super) fn ask_pause(&mut self, id: StreamId) {
        self.streams[id].pause.unsettled += 1;
        self.begin_pause(id);
    }

    pub(super) fn on_pause_settled(&mut self, id: StreamId) {
        let stream = &mut self.streams[id];
        stream.pause.unsettled -= 1;
        (stream.pause.settled_at, stream.poll_at) = (self.now, Duration::ZERO);
    }

    /// Takes what a step that began at `asked_at` has found.
    pub(super) fn note_pause(&mut self, id: StreamId, is_paused: bool, asked_at: Duration) {
        let pause = &mut self.streams[id].pause;
        if is_paused {
            self.begin_pause(id);
        } else if pause.unsettled == 0 && asked_at >= pause.settled_at {
            pause.is_on = false;
        }
    }

    fn begin_pause(&mut self, id: StreamId) {
        if !std::mem::replace(&mut self.streams[id].pause.is_on, true) {
            self.tell(Notice::Paused { stream: self.streams[id].name.to_string() });
            self.forgive(id, Kind::Read);
        }
    }
}
