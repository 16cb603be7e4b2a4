//! How far a consumer reads ahead, and how much it asks for at once.
//!
//! It reads ahead what its slots can finish while the next entries are fetched: their number, times that horizon, over
//! the time for which an entry keeps a slot busy. So fast handlers and distant servers get large batches. Handlers that
//! are slow beside the round trip get none, and leave the backlog to whichever consumer first has a free slot.

use std::time::Duration;

/// These limits are for a server within `NEAR`. They grow with the round trip, up to `FARTHEST` times.
const MAX_AHEAD: usize = 1024;
const MAX_READ: usize = 512;
const NEAR: Duration = Duration::from_millis(12);
const FARTHEST: u128 = 16;
/// About what a server needs to give `MAX_READ` entries in order by key, and to settle them.
const FULL_CLAIM: Duration = Duration::from_millis(10);
const MAX_ACKNOWLEDGEMENT_GAP_MS: u64 = 25;
pub const MAX_BYTES_AHEAD: usize = 16 << 20;
/// Larger batches are no faster, and hold up whatever shares their connection.
pub const MAX_BYTES_PER_STEP: usize = 1 << 20;

pub struct Pace {
    /// The horizon is two round trips and this much.
    slack: Duration,
    /// The latest samples. The least of them is the link's own, without the time spent in queues.
    round_trips: [Duration; 16],
    samples: usize,
    /// The seconds for which slots have lately been busy, until `busy_until`, and the entries that they finished.
    busy: f64,
    busy_until: Duration,
    finished: f64,
    /// Entries finished in the horizon that ends at `recent_until`, and in the one before.
    recent: [usize; 2],
    recent_until: Duration,
    /// A cautious guess at the size of the next entries, since a read is limited only by count. It allows
    /// one entry at first, and at most four times as many with each batch.
    entry_size: usize,
}

impl Pace {
    pub fn new(slack: Duration) -> Self {
        Self {
            slack,
            round_trips: [Duration::MAX; 16],
            samples: 0,
            busy: 0.0,
            busy_until: Duration::ZERO,
            finished: 0.0,
            recent: [0, 0],
            recent_until: Duration::ZERO,
            entry_size: MAX_BYTES_PER_STEP,
        }
    }

    pub fn note_round_trip(&mut self, time: Duration) {
        self.round_trips[self.samples % self.round_trips.len()] = time;
        self.samples = self.samples.wrapping_add(1);
    }

    pub fn round_trip(&self) -> Duration {
        self.round_trips.into_iter().min().filter(|least| *least < Duration::MAX).unwrap_or_default()
    }

    /// This many slots have been busy since the last call.
    pub fn note_busy(&mut self, slots: f64, now: Duration) {
        self.busy += slots * now.saturating_sub(self.busy_until).as_secs_f64();
        self.busy_until = now;
    }

    pub fn note_finished(&mut self, count: usize, concurrency: usize, now: Duration) {
        self.finished += count as f64;
        // Slots that start together end together, so the mean must span several rounds of them.
        let kept = ((4 * concurrency + 2 * count) as f64 / self.finished).min(1.0);
        (self.busy, self.finished) = (self.busy * kept, self.finished * kept);

        if now >= self.recent_until {
            (self.recent, self.recent_until) = ([0, self.recent_count(now)], now + self.horizon());
        }
        self.recent[0] += count;
    }

    pub fn note_largest(&mut self, size: usize) {
        self.entry_size = size.max(self.entry_size / 4).max(1);
    }

    pub fn entries_ahead(&self, concurrency: usize, now: Duration) -> usize {
        let time_each = self.time_each();
        // Waiting for each entry costs so slow a handler under 5%.
        if time_each > (2 * self.slack + 20 * self.round_trip()).as_secs_f64() {
            return 0;
        }
        let in_horizon = concurrency as f64 * self.horizon().as_secs_f64() / time_each;
        // Recent work bounds it too, so that it grows by steps, and fades when the handlers stop.
        (in_horizon as usize).min(2 * self.recent_count(now)).min(MAX_AHEAD * self.distance())
    }

    /// Whether entries are finishing, and one slot would get through a full claim's while the next is fetched.
    pub fn keeps_up(&self, now: Duration) -> bool {
        let fetching = (FULL_CLAIM + self.round_trip()).as_secs_f64();
        self.recent_count(now) > 0 && self.time_each() * (MAX_READ as f64) < fetching
    }

    /// How far apart small batches of acknowledgements go: a fifth of a handler's time, in whole milliseconds. A crash
    /// repeats the entries that are running, and so this adds a fifth to their number at most.
    pub fn acknowledgement_gap(&self) -> Duration {
        Duration::from_millis(((self.time_each() * 200.0) as u64).min(MAX_ACKNOWLEDGEMENT_GAP_MS))
    }

    /// How many entries one read may ask for.
    pub fn largest_read(&self) -> usize {
        self.entries_in(MAX_BYTES_PER_STEP).clamp(1, MAX_READ * self.distance())
    }

    /// How many entries are likely to fit in so many bytes.
    pub fn entries_in(&self, bytes: usize) -> usize {
        bytes / self.entry_size
    }

    /// The seconds for which an entry keeps a slot busy.
    fn time_each(&self) -> f64 {
        self.busy / self.finished.max(1.0)
    }

    fn horizon(&self) -> Duration {
        self.slack + 2 * self.round_trip()
    }

    fn distance(&self) -> usize {
        (self.round_trip().as_millis() / NEAR.as_millis()).clamp(1, FARTHEST) as usize
    }

    fn recent_count(&self, now: Duration) -> usize {
        match now.checked_sub(self.recent_until) {
            None => self.recent[0] + self.recent[1],
            Some(since) if since < self.horizon() => self.recent[0],
            Some(_) => 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stream::consumer::settings::READ_AHEAD;

    /// The read-ahead just after `slots` have each finished an entry in `handler_ms`.
    fn ahead_after_a_round(slots: usize, handler_ms: u64, round_trip_ms: u64) -> usize {
        let (mut pace, now) = (Pace::new(READ_AHEAD), Duration::from_millis(handler_ms));
        pace.note_round_trip(Duration::from_millis(round_trip_ms));
        pace.note_busy(slots as f64, now);
        pace.note_finished(slots, slots, now);
        assert_eq!(pace.entries_ahead(slots, now + Duration::from_secs(1)), 0, "it fades");
        pace.entries_ahead(slots, now)
    }

    #[test]
    fn read_ahead_follows_the_handlers_and_the_round_trip() {
        assert_eq!(ahead_after_a_round(50, 1000, 1), 0);
        assert_eq!(ahead_after_a_round(1000, 125, 50), 1200);
        assert_eq!(ahead_after_a_round(10, 1, 0), 20);
        assert_eq!(ahead_after_a_round(10_000, 1, 0), MAX_AHEAD);
        assert_eq!(ahead_after_a_round(10_000, 1, 48), 4 * MAX_AHEAD);
    }

    #[test]
    fn acknowledgements_are_spaced_by_a_fifth_of_a_handler() {
        let gap_after = |handler_ms| {
            let (mut pace, now) = (Pace::new(READ_AHEAD), Duration::from_millis(handler_ms));
            pace.note_busy(100.0, now);
            pace.note_finished(100, 100, now);
            pace.acknowledgement_gap().as_millis()
        };
        assert_eq!([0, 4, 62, 5000].map(gap_after), [0, 0, 12, 25]);
    }

    #[test]
    fn only_quick_handlers_that_are_at_work_keep_up() {
        let keeps_up = |busy_ms, idle_ms| {
            let (mut pace, now) = (Pace::new(READ_AHEAD), Duration::from_millis(busy_ms));
            pace.note_busy(1.0, now);
            pace.note_finished(MAX_READ, 16, now);
            pace.keeps_up(now + Duration::from_millis(idle_ms))
        };
        assert_eq!([keeps_up(2, 0), keeps_up(50, 0), keeps_up(2, 200)], [true, false, false]);
    }

    #[test]
    fn large_entries_shrink_a_read() {
        let mut pace = Pace::new(READ_AHEAD);
        let mut after = |size| {
            pace.note_largest(size);
            pace.largest_read()
        };
        assert_eq!([9, 9, 9, 9, 9, 128 << 10, 4 << 20].map(&mut after), [4, 16, 64, 256, 512, 8, 1]);
    }
}
