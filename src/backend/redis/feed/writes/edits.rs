//! Changes to users and posts. Each commits in one script, in the shard of the user or the author.

use serde_json::value::RawValue;

use super::Writes;
use super::reservations::{HANDLE, Name};
use crate::backend::redis::feed::reply::{MAX_ATTEMPTS, Status, contended, flag, json, owner_of};
use crate::backend::redis::lua::feed_writes as lua;
use crate::error::Result;
use crate::feed::{Handle, Post, PostEdit, User, UserEdit, refusal};

impl Writes {
    /// A rename reserves the new handle as `createUser` does. Its commit makes that reservation stand and the old
    /// one fall, so whatever is left of either after a crash blocks nobody.
    pub async fn edit_user(&self, id: &str, edit: &UserEdit) -> Result<User> {
        let handle = match &edit.handle {
            Some(handle) => Some(handle.resolve(|key| self.reads.find_handle(key)).await?),
            None => None,
        };
        let (key, typed) = (handle.map_or("", Handle::key), handle.map(Handle::text));
        let name = Name { kind: HANDLE, text: key, owner: id, ttl: None };
        let [(sets_handle, typed), (sets_data, data)] = [field(typed), data_field(&edit.data)];
        let args = [id, sets_handle, key, typed, sets_data, data];
        for _ in 0..MAX_ATTEMPTS {
            let mut reply = self.commit_named(&name, &lua::UPDATE_USER, &args).await?;
            if reply.status != Status::Taken {
                let (user, old_key, old_reservation) = (reply.user()?, reply.text()?, reply.text()?);
                if !old_reservation.is_empty() {
                    self.tidy_reservation(HANDLE, &old_key, &old_reservation).await;
                }
                return Ok(user);
            }
            // The holder may have been this very user, through a racing rename.
            if self.reads.find_handle(key).await?.is_some_and(|holder| holder.id != id) {
                return Err(refusal::handle_taken(typed));
            }
        }
        Err(contended())
    }

    pub async fn edit_post(&self, id: &str, edit: &PostEdit) -> Result<Option<Post>> {
        let changes = edit_args(edit);
        let mut reply = self.calls.change(self.shards.of(id), &lua::UPDATE_POST, (id, "", changes)).await?;
        if reply.status == Status::Elsewhere {
            let reservation = reply.text()?;
            let home = self.shards.of(owner_of(&reservation));
            reply = self.calls.change(home, &lua::UPDATE_POST, (id, &reservation, changes)).await?;
        }
        match reply.status {
            Status::Ok | Status::Unchanged => reply.post().map(Some),
            Status::Empty => Err(refusal::empty_post()),
            _ => Ok(None),
        }
    }
}

/// The last four arguments of `edit_post` in `lua/lib/edits.lua`.
pub fn edit_args(edit: &PostEdit) -> ((&str, &str), (&str, &str)) {
    (field(edit.body.as_deref()), data_field(&edit.data))
}

/// Whether a field is to be set, and to what.
fn field(value: Option<&str>) -> (&'static str, &str) {
    (flag(value.is_some()), value.unwrap_or_default())
}

fn data_field(data: &Option<Option<Box<RawValue>>>) -> (&'static str, &str) {
    field(data.as_ref().map(|data| json(data.as_deref())))
}
