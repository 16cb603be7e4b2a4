//! Makes the later of two unconditional writes win.
//!
//! Cassandra keeps the write with the higher timestamp, whichever came last. Ours come from the server's clock, so
//! they are nearly always in order. But nodes' clocks differ a little, and a stored row may bear the time
//! of a wrong clock. The timestamp to beat cannot be asked for: neither a tombstone nor a row that is all
//! key shows its own. So a caller writes, reads whether that took, and if not writes again.
//!
//! A write that did not take may also have lost a fair race. If racers raised their timestamps at once, they would
//! drive each other far into the future. So the first rounds only pause at random, and keep to the true time.

use super::accounts::Member;
use super::{CassandraFeed, unfinished};
use crate::backend::cassandra::engine::{Cql, query};
use crate::error::{Code, Error, Result};

const PATIENT_ROUNDS: u32 = 6;
/// Each later round is four times as far ahead, up to the most.
const FIRST_LEAD_MICROS: i64 = 250_000;
const MAX_LEAD_MICROS: i64 = 86_400_000_000;
/// Enough to try the most lead several times.
const ROUNDS: u32 = 20;

pub struct Rounds<'a> {
    feed: &'a CassandraFeed,
    begun: u32,
}

impl Rounds<'_> {
    /// The timestamp for the next try.
    pub async fn next(&mut self) -> Result<i64> {
        let (round, CassandraFeed { clock, engine, .. }) = (self.begun, self.feed);
        self.begun += 1;
        if round == ROUNDS {
            let message = "The write does not take effect, since the row has a timestamp over a day ahead. Correct \
                           the clock of the process or the node that wrote it.";
            return Err(Error::new(Code::OutcomeUnknown, message));
        }
        if (1..PATIENT_ROUNDS).contains(&round) {
            clock.sleep(clock.backoff(round) / 8).await;
        }
        let lead = round.checked_sub(PATIENT_ROUNDS).map_or(0, |raises| FIRST_LEAD_MICROS << (2 * raises));
        Ok(engine.timestamp() + lead.min(MAX_LEAD_MICROS))
    }

    /// What to report of a write that failed in the current round.
    pub fn failure(&self, error: Error) -> Error {
        if self.begun > 1 { unfinished(error) } else { error }
    }
}

impl CassandraFeed {
    pub(super) fn overrule(&self) -> Rounds<'_> {
        Rounds { feed: self, begun: 0 }
    }

    /// For a user who is deleted. Nothing will be written under their life again, so the lead does no harm.
    pub(super) async fn delete_partition(&self, cql: Cql, user: &Member) -> Result<()> {
        let stamp = self.engine.timestamp() + MAX_LEAD_MICROS;
        self.engine.write(query!(cql, stamp, self.prefix(), &*user.id, user.life)).await.map(drop)
    }
}
