//! The rows of `users_by_id`, and whether they stand for users.

use futures_util::future::join;
use serde_json::value::RawValue;

use super::{ATTEMPTS, CassandraFeed, Outcome, contended};
use crate::backend::cassandra::engine::{Cql, Read, foreign_row, query};
use crate::error::Result;
use crate::feed::{Handle, Millis, User, refusal};

const GET_USER: Cql = "SELECT * FROM @users_by_id WHERE prefix = ? AND user_id = ?";
const SET_STATE: Cql =
    "UPDATE @users_by_id SET state = ? WHERE prefix = ? AND user_id = ? IF claim = ? AND state = ?";

/// The id is held, and only the handle's row says whether the user exists.
pub const RESERVED: &str = "claimed";
/// The handle is known to be held too, so one read finds the user.
pub const ACTIVE: &str = "active";
/// The user is gone, and the id stays held until their follows and posts are.
pub const DELETED: &str = "deleted";

/// One user, as opposed to any other who had or will have the id.
#[derive(Clone, PartialEq, Eq)]
pub struct Member {
    pub id: String,
    pub life: i64,
}

/// A row of `users_by_id`.
pub struct Account {
    pub member: Member,
    pub handle: Handle,
    pub created_at: Millis,
    pub state: String,
    pub data: Option<Box<RawValue>>,
    /// Grows with each change of the handle or the data, and is `None` before the first.
    pub revision: Option<i64>,
}

impl Account {
    pub fn has_handle_key(&self, key: &str) -> bool {
        self.handle.keys().any(|own| own == key)
    }
}

impl From<Account> for User {
    fn from(Account { member, handle, created_at, data, .. }: Account) -> Self {
        Self { id: member.id, handle: handle.text().to_owned(), created_at, data }
    }
}

impl CassandraFeed {
    pub(super) async fn account(&self, id: &str) -> Result<Option<Account>> {
        let Some(account) = self.stored_account(id, Read::Plain).await? else { return Ok(None) };
        Ok(self.is_committed(&account).await?.then_some(account))
    }

    pub(super) async fn member(&self, id: &str) -> Result<Member> {
        Ok(self.account(id).await?.ok_or_else(|| refusal::user_not_found(id))?.member)
    }

    pub(super) async fn members(&self, first: &str, second: &str) -> Result<(Member, Member)> {
        let (first, second) = join(self.member(first), self.member(second)).await;
        Ok((first?, second?))
    }

    pub(super) async fn still_exists(&self, member: &Member) -> Result<bool> {
        Ok(self.account(&member.id).await?.is_some_and(|account| account.member == *member))
    }

    /// Whoever sees a committed reservation activates it before relying on it, so that nobody can remove it later.
    pub(super) async fn is_committed(&self, account: &Account) -> Result<bool> {
        if account.state != RESERVED {
            return Ok(account.state == ACTIVE);
        }
        for key in account.handle.keys() {
            if self.holding(key, Read::Plain).await?.is_some_and(|holding| holding.holder == account.member) {
                return Ok(self.activate(&account.member).await?.as_deref() == Some(ACTIVE));
            }
        }
        Ok(false)
    }

    /// For a member who holds their handle. Gives the state afterwards, or `None` if the reservation is gone.
    pub(super) async fn activate(&self, member: &Member) -> Result<Option<String>> {
        for _ in 0..ATTEMPTS {
            let outcome = self.change_state(member, RESERVED, ACTIVE).await?;
            if outcome == Outcome::Applied {
                return Ok(Some(ACTIVE.to_owned()));
            }
            let found = self.stored_account(&member.id, outcome.read()).await?;
            let state = found.filter(|found| found.member == *member).map(|found| found.state);
            if state.as_deref() != Some(RESERVED) {
                return Ok(state);
            }
        }
        Err(contended())
    }

    pub(super) async fn change_state(&self, member: &Member, from: &str, to: &str) -> Result<Outcome> {
        self.attempt(query!(SET_STATE, to, self.prefix(), &*member.id, member.life, from)).await
    }

    pub(super) async fn stored_account(&self, id: &str, read: Read) -> Result<Option<Account>> {
        let Some(mut row) = self.row(query!(GET_USER, self.prefix(), id), read).await? else {
            return Ok(None);
        };
        let member = Member { id: id.to_owned(), life: row.int("claim")? };
        let (handle, state) = (Handle::stored(row.text("handle")?), row.text("state")?);
        let data =
            row.optional_text("data").map(RawValue::from_string).transpose().map_err(|_| foreign_row())?;
        Ok(Some(Account {
            member,
            handle,
            created_at: row.int("created_at")?,
            state,
            data,
            revision: row.optional_int("revision"),
        }))
    }
}
