//! A group's pause. The back end says when it begins and ends. But a pause that a handler here has asked for begins at
//! once, and no reply that is older than its settlement can end it.

use std::mem::replace;
use std::time::Duration;

#[derive(Default)]
pub struct Pause {
    is_on: bool,
    /// How many of our verdicts that pause the group are yet to be stored.
    unstored: usize,
    /// When the last of them was.
    stored_at: Duration,
}

impl Pause {
    pub fn is_on(&self) -> bool {
        self.is_on
    }

    pub fn is_being_stored(&self) -> bool {
        self.unstored > 0
    }

    /// A handler has asked for a pause. True if that begins one.
    pub fn ask(&mut self) -> bool {
        self.unstored += 1;
        !replace(&mut self.is_on, true)
    }

    pub fn on_stored(&mut self, count: usize, now: Duration) {
        self.unstored -= count;
        self.stored_at = now;
    }

    /// Takes what a step that began at `asked_at` has found. True if that begins a pause.
    pub fn take_status(&mut self, is_paused: bool, asked_at: Duration) -> bool {
        let is_current = self.unstored == 0 && asked_at >= self.stored_at;
        let was_on = self.is_on;
        self.is_on = is_paused || (was_on && !is_current);
        self.is_on && !was_on
    }
}
