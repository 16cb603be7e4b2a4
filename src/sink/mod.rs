//! Feeds streams from an offset-ordered log. `docs/internals/storage-streams.md` has the stored format.

mod entry;
mod payload;
mod port;
mod queues;
mod settings;
mod source;

use serde::Serialize;

pub use self::entry::Entry;
use self::entry::{Batch, InvalidMessage};
pub use self::port::{Attempt, Port, Progress, Target};
use self::queues::Queues;
pub use self::queues::Turn;
pub use self::settings::Settings;
pub use self::source::Source;
use crate::clock::Clock;
use crate::error::{Code, Error, Result, quoted};

/// A run of entries is one atomic step on the server, and these keep that step short.
const RUN_ENTRIES: usize = 500;
const RUN_BYTES: usize = 1 << 20;

/// What a write did, also when it failed part of the way.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Tally {
    written: usize,
    duplicates: usize,
    invalid: Vec<InvalidMessage>,
    retries: usize,
}

pub struct Sink {
    port: Box<dyn Port>,
    settings: Settings,
    clock: Clock,
    queues: Queues,
}

impl Sink {
    pub fn new(port: Box<dyn Port>, settings: Settings, clock: Clock) -> Self {
        Self { port, settings, clock, queues: Queues::default() }
    }

    pub fn key_for(&self, source: &Source) -> String {
        source.key(&self.settings.prefix)
    }

    pub fn invalid_key_for(&self, source: &Source) -> String {
        self.key_for(source) + ":invalid"
    }

    /// `batch` is the packed messages, or why they could not be packed, which holds back later writes as any
    /// failure does.
    pub async fn write(&self, source: &Source, batch: Result<&[u8]>, tally: &mut Tally) -> Turn {
        let key = self.key_for(source);
        let unpacked = batch.and_then(|packed| entry::unpack_all(packed, source, &self.settings));
        let write = async {
            let Batch { valid, invalid, reasons } = unpacked?;
            // These go first, so that a source's stream never moves past a message that is kept nowhere.
            if !invalid.is_empty() {
                let (key, mut kept) = (self.invalid_key_for(source), Tally::default());
                let outcome = self.store(Target { key: &key, takes_late: true }, &invalid, &mut kept).await;
                tally.retries += kept.retries;
                outcome?;
                tally.invalid = reasons;
            }
            self.store(Target { key: &key, takes_late: false }, &valid, tally).await
        };
        self.queues.in_turn(&key, write).await
    }

    /// Takes the source's writes again, now that the caller knows of the one that failed.
    pub fn reopen(&self, source: &Source) {
        self.queues.reopen(&self.key_for(source));
    }

    async fn store(&self, target: Target<'_>, mut entries: &[Entry<'_>], tally: &mut Tally) -> Result<()> {
        while !entries.is_empty() {
            let run;
            (run, entries) = entries.split_at(run_length(entries));
            let progress = self.append(target, run, tally).await.map_err(|error| {
                // With no ids to know them by, a repeat would add the earlier runs again.
                let is_safe = self.settings.deterministic_ids || tally.written == 0;
                Error { retryable: error.retryable && is_safe, ..error }
            })?;
            tally.written += progress.written;
            tally.duplicates += progress.duplicates;
            if let Some(stopped_at) = run.get(progress.written + progress.duplicates) {
                return Err(progress.refusal.unwrap_or_else(|| out_of_order(target.key, stopped_at.offset)));
            }
        }
        Ok(())
    }

    async fn append(&self, target: Target<'_>, run: &[Entry<'_>], tally: &mut Tally) -> Result<Progress> {
        let Settings { deterministic_ids, response_timeout, max_attempts, .. } = self.settings;
        let mut unanswered = None;
        let mut failures = 0;
        loop {
            let attempt = Attempt { timeout: response_timeout, follows_lost_reply: unanswered.is_some() };
            let error = match self.port.append(target, run, attempt).await {
                Ok(progress) => return Ok(progress),
                Err(error) => error,
            };
            match error.code {
                Code::ConnectionFailed | Code::Timeout if error.retryable => {}
                Code::OutcomeUnknown if deterministic_ids => unanswered = Some(error.clone()),
                _ => return Err(error),
            }
            failures += 1;
            if failures >= max_attempts {
                // A later attempt that was never sent does not undo an earlier one that was.
                return Err(unanswered.unwrap_or(error).retryable(true));
            }
            self.clock.sleep(self.clock.backoff(failures)).await;
            tally.retries += 1;
        }
    }
}

/// How many entries make the next run: at least one.
fn run_length(entries: &[Entry<'_>]) -> usize {
    let mut bytes = 0;
    let fits = |entry: &&Entry<'_>| {
        bytes += entry.size();
        bytes <= RUN_BYTES
    };
    entries.iter().take(RUN_ENTRIES).take_while(fits).count().max(1)
}

fn out_of_order(key: &str, offset: u64) -> Error {
    Error::new(
        Code::SinkOutOfOrder,
        format!(
            "Offset {offset} is not stored in {}, which is already past it, so the batch stopped there. Write \
             each source's offsets in rising order. If the log was reset, use another prefix or delete the key.",
            quoted(key)
        ),
    )
}
