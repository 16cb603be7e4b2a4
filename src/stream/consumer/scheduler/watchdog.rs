//! Tells a slow handler from a blocked event loop. A running event loop reports outcomes and answers pings.

use std::time::Duration;

/// Handlers that report nothing for this long get a ping.
const PING_AFTER: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Watchdog {
    heard_at: Duration,
    pinged_at: Duration,
}

impl Watchdog {
    pub fn note_life(&mut self, now: Duration) {
        self.heard_at = now;
    }

    pub fn silence(&self, now: Duration) -> Duration {
        now.saturating_sub(self.heard_at)
    }

    /// Whether to send a ping, which then counts as sent.
    pub fn take_ping(&mut self, now: Duration) -> bool {
        let is_due = now >= self.heard_at.max(self.pinged_at) + PING_AFTER;
        if is_due {
            self.pinged_at = now;
        }
        is_due
    }
}
