//! Reactions. A user may hold several kinds on a post.

use async_trait::async_trait;
use serde_json::Value;

use super::model::{Actor, PostView};
use super::{Viewer, label, new_label, target};
use crate::error::Result;
use crate::feed::model::Millis;
use crate::feed::rules::given_time;
use crate::feed::spelling::kind_key;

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

/// Any kind that a store may hold.
fn any_kind(given: &Value) -> Result<&str> {
    if given.is_null() { Ok("like") } else { label("A reaction's kind", given, MAX_KIND_BYTES) }
}

/// A kind that is to be stored.
pub fn kind(given: &Value) -> Result<&str> {
    new_label("A reaction's kind", any_kind(given)?, &[])
}

/// The key to look a kind up by.
pub fn key(given: &Value) -> Result<String> {
    any_kind(given).map(kind_key)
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
        let kind = if is_held { kind(given) } else { any_kind(given) }?;
        Ok(self.port.set_reaction(me, &post, kind, is_held, given_time(now)?).await?.0)
    }
}
