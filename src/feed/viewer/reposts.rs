//! Reposts, which bring a post to the homes of the reposter's followers.

use async_trait::async_trait;
use serde_json::Value;

use super::model::{Actor, PostView};
use super::{Viewer, target};
use crate::error::Result;
use crate::feed::model::Millis;
use crate::feed::rules::given_time;

#[async_trait]
pub trait RepostPort {
    /// Refuses to add one of a reply, or of a private user's post. The result is that of a reaction.
    async fn set_repost(
        &self,
        me: &Actor,
        post: &str,
        is_held: bool,
        now: Option<Millis>,
    ) -> Result<(Option<PostView>, bool)>;
}

impl Viewer {
    pub async fn repost(&self, post: &str, is_held: bool, now: &Value) -> Result<Option<PostView>> {
        let me = self.writer()?;
        let Some(post) = target(post, is_held)? else { return Ok(None) };
        Ok(self.port.set_repost(me, &post, is_held, given_time(now)?).await?.0)
    }
}
