//! What only the application may do in a store that has viewers: moderation, and spaces with their members.

use serde_json::Value;

use super::edits::new_data;
use super::model::Space;
use super::names::{Id, user_id};
use super::port::refusal;
use super::rules::{given_time, switch};
use super::store::Store;
use super::viewer::{Write, space_id};
use crate::error::{Error, Result};
use crate::options::Options;

impl Store {
    pub async fn set_hidden(&self, post: &str, given: Value) -> Result<()> {
        let is_hidden = switch("setHidden", "isHidden", given)?;
        let post = &Id::parse(post).map_err(|_| refusal::post_not_found(post))?;
        self.write("", Write::SetHidden { post, is_hidden }).await.map(drop)
    }

    pub async fn set_suspended(&self, user: &str, given: Value) -> Result<()> {
        let is_suspended = switch("setSuspended", "isSuspended", given)?;
        self.write(&user_id(user)?, Write::SetSuspended(is_suspended)).await.map(drop)
    }

    pub async fn create_space(&self, given: Value, now: &Value) -> Result<Space> {
        let mut fields = Options::new("createSpace", given)?;
        let id = &self.settings.rules.id(&fields.text("id")?.unwrap_or_default())?;
        let is_private = fields.boolean("isPrivate")?.unwrap_or(true);
        let data = new_data("space", &mut fields)?.flatten();
        fields.finish()?;
        self.write_space(Write::CreateSpace { id, is_private, data: data.as_deref(), now: given_time(now)? })
            .await
    }

    pub async fn space(&self, id: &str) -> Result<Option<Space>> {
        let ports = self.viewers.as_ref().ok_or_else(refusal::not_social)?;
        let Ok(id) = Id::parse(id) else { return Ok(None) };
        ports.reads.stored_space(&id).await
    }

    pub async fn update_space(&self, id: &str, changes: Value) -> Result<Space> {
        let mut changes = Options::new("updateSpace", changes)?;
        let data = new_data("space", &mut changes)?;
        changes.finish()?;
        self.write_space(Write::UpdateSpace { id: &space_id(id)?, data: data.as_ref() }).await
    }

    pub async fn delete_space(&self, id: &str) -> Result<bool> {
        let Ok(id) = &Id::parse(id) else { return Ok(false) };
        Ok(self.write("", Write::DeleteSpace { id }).await?.has_changed)
    }

    pub async fn add_member(&self, space: &str, user: &str, options: Value) -> Result<()> {
        let mut options = Options::new("addMember", options)?;
        let is_admin = options.choice("role", &[("member", false), ("admin", true)])?.unwrap_or(false);
        options.finish()?;
        let (space, user) = (&space_id(space)?, &user_id(user)?);
        self.write("", Write::AddMember { space, user, is_admin, now: None }).await.map(drop)
    }

    pub async fn remove_member(&self, space: &str, user: &str) -> Result<()> {
        self.write("", Write::RemoveMember { space: &space_id(space)?, user: &user_id(user)? })
            .await
            .map(drop)
    }

    async fn write_space(&self, write: Write<'_>) -> Result<Space> {
        self.write("", write).await?.space.ok_or_else(|| Error::internal("a write gave no space"))
    }
}
