//! Messages that enter a stream later: timers, once each, and schedules, at every tick.
//!
//! Both wait in the server and belong to the stream, not to a group. Whoever runs a [`Mover`] for the stream makes
//! entries of what is due: every consumer does, and so does a [`Runner`].

mod cron;
mod cron_syntax;
mod mover;
mod port;
mod runner;
pub mod schedule;

pub use mover::Mover;
pub use port::{DueSchedule, MovePort, Moved, StoredSchedule, Timer, TimerPort};
pub use runner::Runner;
