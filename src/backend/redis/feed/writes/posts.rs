//! Posts. One lives in the shard of its thread, and is found by its id through a reservation if that shard differs.

use std::time::Duration;

use serde_json::json;

use super::reservations::{Name, POST_ID};
use super::{Writes, outcome_of};
use crate::backend::redis::feed::calls::Call;
use crate::backend::redis::feed::reply::{Status, data_text};
use crate::backend::redis::lua::feed_writes as lua;
use crate::duration::millis;
use crate::error::Result;
use crate::feed::viewer::{Actor, Dates, Outcome, Role};
use crate::feed::{Audience, Handle, Hider, Links, NewPost, PostEdit, refusal, topic_key};

impl Writes {
    pub(super) async fn publish(
        &self,
        me: &Actor,
        post: &NewPost,
        links: &Links,
        dates: Dates,
    ) -> Result<Outcome> {
        let mut options = json!({ "id": post.id });
        if !links.is_empty() {
            options["replyTo"] = links.reply_to.clone().into();
            options["mentions"] = self.mentioned_ids(&links.mentions).await?.into();
            [options["topics"], options["keys"]] = names_and_keys(&links.topics).map(Into::into);
        }
        match &links.audience {
            Some(Audience::Space(id)) => options["spaceId"] = id.as_str().into(),
            Some(audience) => options["audience"] = json!(audience),
            None => {}
        }
        if me.role == Role::Import {
            (options["isImport"], options["hiddenBy"]) =
                (true.into(), links.hidden_by.map(Hider::name).into());
        }
        let ttl = post.ttl.map(|ttl| millis(ttl) as i64);
        for (name, number) in [
            ("now", dates.created_at),
            ("ttl", ttl),
            ("editedAt", dates.edited_at),
            ("expiresAt", dates.expires_at),
        ] {
            if let Some(number) = number {
                options[name] = number.into();
            }
        }
        let (args, parent) = ([data_text(post.data.as_deref()), &post.body], links.reply_to.as_deref());
        let name = Name { kind: POST_ID, text: &post.id, owner: &me.id, parent };
        if links.is_empty() && me.role == Role::Store {
            let call = Call::write(me, &lua::PUBLISH_PLAIN, &args).plain_if(true);
            let mut reply = self.commit_named(&name, call, options.clone()).await?;
            if reply.status == Status::Ok {
                return Ok(Outcome { post: Some(post.stored_at(reply.number()?)), ..outcome_of(&reply) });
            }
        }
        let call = Call::write(me, &lua::PUBLISH, &args).plain_if(links.is_empty());
        let reply = self.commit_named(&name, call, options).await?;
        match reply.status {
            Status::Ok => self.with_post(me, reply).await,
            Status::Taken => Err(refusal::post_exists(&post.id)),
            _ => Err(refusal::post_not_found(parent.unwrap_or_default())),
        }
    }

    pub(super) async fn edit(&self, me: &Actor, id: &str, edit: &PostEdit) -> Result<Outcome> {
        let mut options = json!({ "setsData": edit.data.is_some(), "setsBody": edit.body.is_some() });
        if let Some(topics) = &edit.topics {
            [options["topics"], options["keys"]] = names_and_keys(topics).map(Into::into);
        }
        if let Some(mentions) = &edit.mentions {
            options["mentions"] = self.mentioned_ids(mentions).await?.into();
        }
        let args = [
            data_text(edit.data.as_ref().and_then(Option::as_deref)),
            edit.body.as_deref().unwrap_or_default(),
        ];
        let call = Call::write(me, &lua::EDIT, &args).with(&options).plain_if(!edit.changes_links());
        self.with_post(me, self.calls.ask_post(id, call).await?.0).await
    }

    pub(super) async fn delete(&self, me: &Actor, id: &str) -> Result<Outcome> {
        let (mut reply, shard) =
            self.calls.ask_post(id, Call::write(me, &lua::DELETE, &[]).plain_if(true)).await?;
        // A reservation may also be left from a call that died after its commit.
        if shard != self.shards.of(id) || (reply.status == Status::Ok && reply.flag()?) {
            self.clean_up_after_deletion(shard).await;
        }
        Ok(outcome_of(&reply))
    }

    pub async fn expire(&self, id: &str, ttl: Duration) -> Result<bool> {
        let (store, options) = (Actor::store(""), json!({ "ttl": millis(ttl) }));
        let call = Call::write(&store, &lua::EXPIRE, &[]).with(&options).plain_if(true);
        Ok(self.calls.ask_post(id, call).await?.0.status == Status::Ok)
    }

    /// `@name` is a handle, unless a user has that very id.
    async fn mentioned_ids(&self, mentions: &[String]) -> Result<Vec<String>> {
        let mut ids = Vec::new();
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
        Ok(ids)
    }
}

/// Each with tabs between.
fn names_and_keys(topics: &[String]) -> [String; 2] {
    [topics.join("\t"), topics.iter().map(|name| topic_key(name)).collect::<Vec<_>>().join("\t")]
}
