//! The rows of `users_by_handle`, each of which keeps a handle for one user.
//!
//! A transaction covers one row, so a rename is three: reserve the new handle, change the account, release the old
//! handle. Only the second counts. A handle leads to a user just while the account has it too, so at every moment a
//! user has one handle, wherever a caller stops.
//!
//! What is left to settle is when a row whose account has another handle may be removed. A row notes the account's
//! revision at the time of reserving, and the account can take the handle only in the step from that revision to the
//! next. So:
//!
//! - If the account is past that revision, the row is abandoned for good, and anybody may remove it.
//! - If it is not, a rename is under way or has died. After some patience, whoever wants the handle moves the account
//!   on by a revision. That abandons the row, and a renamer who was merely slow starts again.
//!
//! A user who comes back to a row of their own first brings its revision up to date, so that a late removal misses it.

use super::accounts::{ACTIVE, Account, DELETED, Member};
use super::{ATTEMPTS, CassandraFeed, Outcome, PATIENCE, contended};
use crate::backend::cassandra::engine::{Cql, Query, Read, query};
use crate::error::Result;

const GET: Cql = "SELECT * FROM @users_by_handle WHERE prefix = ? AND handle = ?";
const RESERVE: Cql =
    "INSERT INTO @users_by_handle (prefix, handle, user_id, claim) VALUES (?, ?, ?, ?) IF NOT EXISTS";
const RESERVE_AT_REVISION: Cql = "INSERT INTO @users_by_handle (prefix, handle, user_id, claim, revision)
    VALUES (?, ?, ?, ?, ?) IF NOT EXISTS";
const RENEW: Cql =
    "UPDATE @users_by_handle SET revision = ? WHERE prefix = ? AND handle = ? IF claim = ? AND revision = ?";
const RELEASE: Cql = "DELETE FROM @users_by_handle WHERE prefix = ? AND handle = ? IF claim = ?";
const RELEASE_AT_REVISION: Cql =
    "DELETE FROM @users_by_handle WHERE prefix = ? AND handle = ? IF claim = ? AND revision = ?";
const MOVE_ON: Cql =
    "UPDATE @users_by_id SET revision = ? WHERE prefix = ? AND user_id = ? IF claim = ? AND revision = ?";

/// A row of `users_by_handle`.
pub struct Holding {
    pub holder: Member,
    revision: Option<i64>,
}

enum Standing {
    Held,
    /// The holder may still take the handle.
    Pending,
    /// The holder is gone, or has moved on. The row has been removed, unless it changed meanwhile.
    Released,
}

impl CassandraFeed {
    pub(super) async fn account_by_handle(&self, key: &str) -> Result<Option<Account>> {
        let Some(Holding { holder, .. }) = self.holding(key, Read::Plain).await? else { return Ok(None) };
        let account = self.account(&holder.id).await?;
        Ok(account.filter(|account| account.member == holder && account.has_handle_key(key)))
    }

    /// Keeps a handle for the account's next revision, or for its creation. False if another user has it.
    pub(super) async fn reserve_handle(&self, account: &Account, key: &str) -> Result<bool> {
        if key.is_empty() {
            return Ok(true);
        }
        let Account { member, revision, .. } = account;
        for _ in 0..ATTEMPTS {
            let outcome = self.attempt(self.reservation(account, key)).await?;
            if outcome == Outcome::Applied {
                return Ok(true);
            }
            let Some(holding) = self.holding(key, outcome.read()).await? else { continue };
            if holding.holder == *member {
                let renew = query!(RENEW, *revision, self.prefix(), key, member.life, holding.revision);
                if holding.revision >= *revision || self.attempt(renew).await? == Outcome::Applied {
                    return Ok(true);
                }
            } else if self.is_held(key, &holding).await? {
                return Ok(false);
            }
        }
        Err(contended())
    }

    fn reservation(&self, Account { member, revision, .. }: &Account, key: &str) -> Query {
        match *revision {
            None => query!(RESERVE, self.prefix(), key, &*member.id, member.life),
            Some(_) => query!(RESERVE_AT_REVISION, self.prefix(), key, &*member.id, member.life, *revision),
        }
    }

    /// Waits for the end of a rename to the handle, or ends it.
    async fn is_held(&self, key: &str, holding: &Holding) -> Result<bool> {
        let Holding { holder, revision } = holding;
        let deadline = self.clock.uptime() + PATIENCE;
        for polls in 1..=ATTEMPTS as u32 {
            match self.judge(key, holding).await? {
                Standing::Held => return Ok(true),
                Standing::Released => return Ok(false),
                Standing::Pending if self.clock.uptime() < deadline => {
                    self.clock.sleep(self.clock.backoff(polls) / 4).await;
                }
                Standing::Pending => {
                    let next = revision.unwrap_or(0) + 1;
                    self.attempt(query!(MOVE_ON, next, self.prefix(), &*holder.id, holder.life, *revision))
                        .await?;
                }
            }
        }
        Err(contended())
    }

    /// Removes a handle's row if it is abandoned.
    pub(super) async fn tidy_handle(&self, key: &str) -> Result<()> {
        let Some(holding) = self.holding(key, Read::Plain).await? else { return Ok(()) };
        self.judge(key, &holding).await.map(drop)
    }

    /// The account is read after the row, so it is no older.
    async fn judge(&self, key: &str, Holding { holder, revision }: &Holding) -> Result<Standing> {
        let account = self.stored_account(&holder.id, Read::Plain).await?;
        match account.filter(|account| account.member == *holder) {
            Some(account) if account.state == ACTIVE => {
                if account.has_handle_key(key) {
                    return Ok(Standing::Held);
                }
                if account.revision <= *revision {
                    return Ok(Standing::Pending);
                }
                self.settle(|| query!(RELEASE_AT_REVISION, self.prefix(), key, holder.life, *revision))
                    .await?;
            }
            account => {
                let is_deleted = account.is_some_and(|account| account.state == DELETED);
                if !is_deleted && self.activate(holder).await?.as_deref() == Some(ACTIVE) {
                    return Ok(Standing::Held);
                }
                self.release_handle(key, holder).await?;
            }
        }
        Ok(Standing::Released)
    }

    /// For a holder who will never be a user again.
    pub(super) async fn release_handle(&self, key: &str, holder: &Member) -> Result<()> {
        self.settle(|| query!(RELEASE, self.prefix(), key, holder.life)).await.map(drop)
    }

    pub(super) async fn holding(&self, key: &str, read: Read) -> Result<Option<Holding>> {
        let Some(mut row) = self.row(query!(GET, self.prefix(), key), read).await? else { return Ok(None) };
        let holder = Member { id: row.text("user_id")?, life: row.int("claim")? };
        Ok(Some(Holding { holder, revision: row.optional_int("revision") }))
    }
}
