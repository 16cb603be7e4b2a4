//! Spaces and their members. A change commits in the shard of the space's id, and is copied to all others.

use serde_json::{Value, json};

use super::{Writes, outcome_of, unfinished};
use crate::backend::redis::feed::calls::Call;
use crate::backend::redis::feed::reply::Status;
use crate::backend::redis::lua::feed_writes as lua;
use crate::backend::redis::script::Script;
use crate::error::Result;
use crate::feed::refusal;
use crate::feed::viewer::{Actor, Outcome};

impl Writes {
    pub(super) async fn write_space(
        &self,
        by: &Actor,
        script: &'static Script,
        id: &str,
        mut options: Value,
    ) -> Result<Outcome> {
        options["id"] = id.into();
        let mut reply = self.commit_and_copy(id, Call::write(by, script, &[]).with(&options)).await?;
        match reply.status {
            Status::Exists => Err(refusal::space_exists(id)),
            Status::Missing => Err(refusal::space_not_found(id)),
            _ => Ok(Outcome {
                space: reply.has_more().then(|| reply.space()).transpose()?,
                ..outcome_of(&reply)
            }),
        }
    }

    pub(super) async fn delete_space(&self, by: &Actor, id: &str) -> Result<Outcome> {
        let outcome = self.write_space(by, &lua::DELETE_SPACE, id, json!({})).await?;
        let state = "The space is deleted, but some of its data may still be stored. Call deleteSpace again to remove it.";
        self.clean_up_fully(self.shards.all()).await.map_err(|cause| unfinished(state, cause))?;
        Ok(outcome)
    }
}
