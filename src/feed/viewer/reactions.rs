//! Reactions. A user may hold several kinds on a post.

use async_trait::async_trait;
use serde_json::Value;

use super::model::{Actor, PostView};
use super::{Viewer, label, target};
use crate::error::Result;
use crate::feed::model::Millis;
use crate::feed::rules::given_time;

const MAX_KIND_BYTES: usize = 64;

#[async_trait]
pub trait ReactionPort {
    /// Gives the post as it then is, if the actor may see it, and whether anything changed. Undoing needs no such post.
    async fn set_reaction(
        &self,
        me: &Actor,
        post: &str,
        kind: &str,
        is_held: bool,
        now: Option<Millis>,
    ) -> Result<(Option<PostView>, bool)>;
}

pub fn kind(given: &Value) -> Result<&str> {
    if given.is_null() { Ok("like") } else { label("A reaction's kind", given, MAX_KIND_BYTES) }
}

impl Viewer {
    pub async fn react(
        &self,
        post: &str,
        given: &Value,
        is_held: bool,
        now: &Value,
    ) -> Result<Option<PostView>> {
        let me = self.writer()?;
        let Some(post) = target(post, is_held)? else { return Ok(None) };
        Ok(self.port.set_reaction(me, &post, kind(given)?, is_held, given_time(now)?).await?.0)
    }
}
