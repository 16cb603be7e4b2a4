//! Creates and deletes users. A user is two rows with the same life: the id is reserved first, and the handle
//! commits the user.

use super::accounts::{ACTIVE, Account, DELETED, Member, RESERVED};
use super::{ATTEMPTS, CassandraFeed, Outcome, PATIENCE, contended, unfinished};
use crate::backend::cassandra::engine::{Cql, Read, query};
use crate::error::Result;
use crate::feed::{Millis, NewUser, refusal};

const RESERVE_ID: Cql = "INSERT INTO @users_by_id (prefix, user_id, claim, handle, created_at, state)
    VALUES (?, ?, ?, ?, ?, ?) IF NOT EXISTS";
const RESERVE_ID_WITH_DATA: Cql =
    "INSERT INTO @users_by_id (prefix, user_id, claim, handle, created_at, state, data)
    VALUES (?, ?, ?, ?, ?, ?, ?) IF NOT EXISTS";
const RELEASE_ID: Cql =
    "DELETE FROM @users_by_id WHERE prefix = ? AND user_id = ? IF claim = ? AND state = ?";

impl CassandraFeed {
    pub(super) async fn register(
        &self,
        NewUser { id, handle, data }: &NewUser,
        created_at: Millis,
    ) -> Result<()> {
        let handle = handle.resolve(|key| self.account_by_handle(key)).await?;
        for _ in 0..ATTEMPTS {
            let member = Member { id: id.to_string(), life: self.new_life() };
            let account = Account {
                member,
                handle: handle.clone(),
                created_at,
                state: RESERVED.to_owned(),
                data: data.clone(),
                revision: None,
            };
            if self.reserve_id(&account).await? && self.commit(&account).await.map_err(unfinished)? {
                return Ok(());
            }
        }
        Err(contended())
    }

    /// False if the id was held by something other than a user, and is worth another try.
    async fn reserve_id(&self, account: &Account) -> Result<bool> {
        let Account { member: Member { id, life }, handle, created_at, data, .. } = account;
        let mut write = query!(RESERVE_ID, self.prefix(), &**id, *life, handle.text(), *created_at, RESERVED);
        if let Some(data) = data {
            write.cql = RESERVE_ID_WITH_DATA;
            write.values.push(data.get().into());
        }
        let outcome = self.attempt(write).await?;
        if outcome == Outcome::Applied {
            return Ok(true);
        }
        match self.stored_account(id, outcome.read()).await.map_err(unfinished)? {
            Some(found) if found.member == account.member => Ok(true),
            Some(found) => self.outwait(found).await.map(|()| false),
            None => Ok(false),
        }
    }

    /// Returns once another's row is out of the way, and refuses if it turns out to be a user.
    async fn outwait(&self, mut other: Account) -> Result<()> {
        let deadline = self.clock.uptime() + PATIENCE;
        let mut polls = 0;
        loop {
            if other.state == DELETED {
                return self.sweep(&other).await;
            }
            if self.is_committed(&other).await? {
                return Err(refusal::user_exists(&other.member.id));
            }
            if self.clock.uptime() >= deadline {
                return self.release_id(&other).await;
            }
            polls += 1;
            self.clock.sleep(self.clock.backoff(polls) / 4).await;
            match self.stored_account(&other.member.id, Read::Plain).await? {
                Some(found) if found.member == other.member => other = found,
                _ => return Ok(()),
            }
        }
    }

    /// False if the reservation of the id was removed meanwhile.
    async fn commit(&self, account: &Account) -> Result<bool> {
        if !self.reserve_handle(account, account.handle.key()).await? {
            self.release_id(account).await?;
            return Err(refusal::handle_taken(account.handle.text()));
        }
        // A user who is deleted by now was created all the same.
        if self.activate(&account.member).await?.is_some() {
            return Ok(true);
        }
        self.release_handle(account.handle.key(), &account.member).await?;
        Ok(false)
    }

    pub(super) async fn unregister(&self, id: &str) -> Result<bool> {
        let Some(account) = self.stored_account(id, Read::Plain).await? else { return Ok(false) };
        let was_deleted = account.state == DELETED;
        if !was_deleted && !self.is_committed(&account).await? {
            return Ok(false);
        }
        let hid = !was_deleted && self.hide(&account.member).await.map_err(unfinished)?;
        // A rename may have come between.
        let latest = self.stored_account(id, Read::Plain).await.map_err(unfinished)?;
        let mut account = latest.filter(|latest| latest.member == account.member).unwrap_or(account);
        account.state = DELETED.to_owned();
        self.sweep(&account).await.map_err(unfinished)?;
        Ok(hid)
    }

    /// False if another caller did it first.
    async fn hide(&self, member: &Member) -> Result<bool> {
        for _ in 0..ATTEMPTS {
            let outcome = self.change_state(member, ACTIVE, DELETED).await?;
            if outcome != Outcome::Unknown {
                return Ok(outcome == Outcome::Applied);
            }
            let found = self.stored_account(&member.id, Read::Serial).await?;
            if !found.is_some_and(|found| found.member == *member && found.state == ACTIVE) {
                return Ok(true);
            }
        }
        Err(contended())
    }

    /// Removes all that a deleted user had. The id's row goes last, so that a repeat finds the rest.
    async fn sweep(&self, account: &Account) -> Result<()> {
        self.sweep_edges(&account.member).await?;
        self.sweep_posts(&account.member).await?;
        for key in account.handle.keys() {
            self.release_handle(key, &account.member).await?;
        }
        self.release_id(account).await
    }

    async fn release_id(&self, Account { member, state, .. }: &Account) -> Result<()> {
        self.settle(|| query!(RELEASE_ID, self.prefix(), &*member.id, member.life, &**state)).await.map(drop)
    }
}
