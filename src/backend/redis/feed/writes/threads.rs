//! A viewer's posts. A reply lives with its thread, so its id is reserved in the name of the first post's author.

use serde_json::Value;

use super::Writes;
use super::edits::edit_args;
use super::reservations::{Name, POST_ID};
use crate::backend::redis::feed::calls::{Call, Readable};
use crate::backend::redis::feed::reply::{Status, flag, json, optional};
use crate::backend::redis::lua::feed_writes as lua;
use crate::duration::millis;
use crate::error::Result;
use crate::feed::viewer::{Actor, LinkEdit, NewLinks, PostView};
use crate::feed::{Handle, Millis, NewPost, PostEdit, refusal};

impl Writes {
    /// The users' ids, with tabs between. `@name` is a handle, unless a user has that very id.
    async fn mentioned_ids(&self, mentions: &[String]) -> Result<String> {
        let mut ids: Vec<String> = Vec::new();
        for mention in mentions {
            let id = match mention.strip_prefix('@') {
                Some(name) if !name.is_empty() && self.calls.generation_of(mention).await?.is_none() => {
                    let user = self.reads.find_by_handle(&Handle::stored(mention.clone())).await?;
                    user.map_or_else(|| name.to_owned(), |user| user.id)
                }
                _ => mention.clone(),
            };
            if !ids.contains(&id) {
                ids.push(id);
            }
        }
        Ok(ids.join("\t"))
    }

    /// Admits a new post's users to its thread's shard, and gives the user in whose shard that is. What it learns of
    /// who may see a reply goes into `call`.
    async fn enter_thread(
        &self,
        me: &Actor,
        parent: &str,
        mentions: &str,
        call: &mut Value,
    ) -> Result<String> {
        if self.shards.is_single() || (parent.is_empty() && mentions.is_empty()) {
            return Ok(me.id.clone());
        }
        let mut reply = if parent.is_empty() {
            self.calls.ask(self.shards.of(&me.id), Call::write(me, &lua::ENTER_THREAD, &[mentions])).await?
        } else {
            let (args, mut readable) = ([mentions], Readable::new());
            let enter = Call::write(me, &lua::ENTER_THREAD, &args);
            let (reply, _) = self.calls.ask_post_knowing(parent, enter, &mut readable).await?;
            call["readable"] = readable.into();
            reply
        };
        if reply.status == Status::Missing { Err(refusal::post_not_found(parent)) } else { reply.text() }
    }

    /// `times` are those of its creation and, from an import, of its edit and its expiry.
    pub async fn store_in_thread(
        &self,
        me: &Actor,
        post: &NewPost,
        NewLinks { links, topic_keys }: &NewLinks,
        times: [Option<Millis>; 3],
    ) -> Result<PostView> {
        self.calls.open_to_viewers().await?;
        let parent = links.reply_to.as_deref().unwrap_or_default();
        let (mentions, mut call) =
            (self.mentioned_ids(&links.mentions).await?, self.calls.describe(me, true));
        let owner = self.enter_thread(me, parent, &mentions, &mut call).await?;
        let [now, edited_at, expires_at] = times.map(optional);
        let args = [
            &call.to_string(),
            &owner,
            &*post.id,
            &post.body,
            json(post.data.as_deref()),
            &now,
            &optional(post.ttl.map(millis)),
            &edited_at,
            &expires_at,
            parent,
            &links.topics.join("\t"),
            &topic_keys.join("\t"),
            &mentions,
        ];
        let name = Name { kind: POST_ID, text: &post.id, owner: &owner, ttl: post.ttl };
        let reply = self.commit_named(&name, &lua::PUBLISH, &args[..]).await?;
        match reply.status {
            Status::Taken => Err(refusal::post_exists(&post.id)),
            Status::Missing => Err(refusal::post_not_found(parent)),
            _ => self.reads.view_in(reply).await?.ok_or_else(|| refusal::user_not_found(&me.id)),
        }
    }
}

impl Writes {
    pub async fn edit_own(
        &self,
        me: &Actor,
        post: &str,
        edit: &PostEdit,
        links: &LinkEdit,
    ) -> Result<PostView> {
        let ((sets_body, body), (sets_data, data)) = edit_args(edit);
        let topics = links.topics.as_ref();
        let args = [
            flag(topics.is_some()),
            &topics.map(|topics| topics.names.join("\t")).unwrap_or_default(),
            &topics.map(|topics| topics.keys.join("\t")).unwrap_or_default(),
            flag(links.mentions.is_some()),
            &self.mentioned_ids(links.mentions.as_deref().unwrap_or_default()).await?,
            sets_body,
            body,
            sets_data,
            data,
        ];
        let (reply, _) = self.calls.ask_post(post, Call::write(me, &lua::EDIT, &args)).await?;
        if reply.status == Status::Empty {
            Err(refusal::empty_post())
        } else {
            self.reads.view_in(reply).await?.ok_or_else(|| refusal::post_not_found(post))
        }
    }

    pub async fn delete_own(&self, me: &Actor, post: &str) -> Result<()> {
        let (reply, shard) = self.calls.ask_post(post, Call::write(me, &lua::DELETE, &[])).await?;
        if reply.status == Status::Ok {
            self.tidy_after_deletion(shard).await;
        }
        Ok(())
    }
}
