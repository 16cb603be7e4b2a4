//! Changes a user's handle and data, both in one write of the account. `handles.rs` explains a rename's other steps.

use serde_json::value::RawValue;

use super::accounts::{ACTIVE, Account};
use super::{ATTEMPTS, CassandraFeed, Outcome, contended, unfinished};
use crate::backend::cassandra::engine::{Cql, Read, query};
use crate::error::Result;
use crate::feed::{Handle, UserEdit, refusal};

const SET_PROFILE: Cql = "UPDATE @users_by_id SET handle = ?, data = ?, revision = ?
    WHERE prefix = ? AND user_id = ? IF claim = ? AND state = ? AND revision = ?";

impl Account {
    fn edited(&self, handle: Option<&Handle>, data: &Option<Option<Box<RawValue>>>) -> Self {
        Self {
            member: self.member.clone(),
            handle: handle.unwrap_or(&self.handle).clone(),
            created_at: self.created_at,
            state: self.state.clone(),
            data: data.as_ref().unwrap_or(&self.data).clone(),
            revision: Some(self.revision.unwrap_or(0) + 1),
        }
    }

    fn profile(&self) -> (&str, Option<&str>) {
        (self.handle.text(), self.data.as_deref().map(RawValue::get))
    }
}

impl CassandraFeed {
    pub(super) async fn edit_account(&self, id: &str, edit: &UserEdit) -> Result<Account> {
        let handle = match &edit.handle {
            Some(handle) => Some(handle.resolve(|key| self.account_by_handle(key)).await?),
            None => None,
        };
        let mut found = self.account(id).await?;
        for tries in 0..ATTEMPTS {
            let old = found.ok_or_else(|| refusal::user_not_found(id))?;
            let new = old.edited(handle, &edit.data);
            if new.profile() == old.profile() {
                return Ok(old);
            }
            if self.replace_account(&old, &new).await.map_err(unfinished)? {
                return Ok(new);
            }
            self.give_racers_room(tries).await;
            found = self.account(id).await.map_err(unfinished)?;
        }
        Err(contended())
    }

    /// False if the account must be read again.
    async fn replace_account(&self, old: &Account, new: &Account) -> Result<bool> {
        let (member, (handle, data)) = (&old.member, new.profile());
        let is_rename = !new.handle.keys().eq(old.handle.keys());
        if is_rename && !self.reserve_handle(old, new.handle.key()).await? {
            return Err(refusal::handle_taken(handle));
        }
        let write = query!(
            SET_PROFILE,
            handle,
            data,
            new.revision,
            self.prefix(),
            &*member.id,
            member.life,
            ACTIVE,
            old.revision
        );
        let outcome = self.attempt(write).await?;
        if outcome == Outcome::Unknown {
            self.stored_account(&member.id, Read::Serial).await?;
        }
        if is_rename && outcome != Outcome::Refused {
            for key in old.handle.keys() {
                self.leave_handle(key).await;
            }
        }
        if is_rename && outcome != Outcome::Applied {
            self.leave_handle(new.handle.key()).await;
        }
        Ok(outcome == Outcome::Applied)
    }

    /// The call does not fail for this. A row that stays leads nowhere, and goes when the handle is next wanted.
    async fn leave_handle(&self, key: &str) {
        if let Err(error) = self.tidy_handle(key).await {
            self.clock.log().failure("cassandra_handle", &error);
        }
    }
}
