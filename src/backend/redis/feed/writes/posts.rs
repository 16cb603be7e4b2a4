//! Posts. One lives in its author's shard, and is found by its id through a reservation if that shard differs.

use std::time::Duration;

use super::Writes;
use super::reservations::{Name, POST_ID, reservation_lifetime};
use crate::backend::redis::feed::reply::{Status, json, optional, owner_of};
use crate::backend::redis::lua::feed_writes as lua;
use crate::duration::millis;
use crate::error::Result;
use crate::feed::{Millis, NewPost, refusal};

impl Writes {
    pub async fn add_post(&self, post: &NewPost, now: Option<Millis>) -> Result<Millis> {
        let name = Name { kind: POST_ID, text: &post.id, owner: &post.author, ttl: post.ttl };
        let data = json(post.data.as_deref());
        let (now, ttl) = (optional(now), optional(post.ttl.map(millis)));
        let args = [name.text, name.owner, &post.body, data, &now, &ttl];
        let mut reply = self.commit_named(&name, &lua::STORE_PUBLISH, &args).await?;
        if reply.status == Status::Taken { Err(refusal::post_exists(&post.id)) } else { reply.number() }
    }

    pub async fn set_post_ttl(&self, id: &str, ttl: Duration) -> Result<bool> {
        let shard = self.shards.of(id);
        let mut reply = shard.run(&lua::EXPIRE_POST, (id, "", millis(ttl))).await?;
        if reply.status == Status::Elsewhere {
            let reservation = reply.text()?;
            let outlive =
                |phase| shard.run(&lua::OUTLIVE_POST, (id, &reservation, reservation_lifetime(ttl), phase));
            outlive("before").await?;
            reply = self
                .shards
                .of(owner_of(&reservation))
                .run(&lua::EXPIRE_POST, (id, &reservation, millis(ttl)))
                .await?;
            if reply.status == Status::Ok {
                // If this fails the reservation stays, which blocks nothing once the post is gone.
                let _ = outlive("after").await;
            }
        }
        Ok(reply.status == Status::Ok)
    }

    pub async fn remove_post(&self, id: &str) -> Result<bool> {
        let mut shard = self.shards.of(id);
        let mut reply = self.calls.change(shard, &lua::DELETE_POST, (id, "")).await?;
        if reply.status == Status::Elsewhere {
            let reservation = reply.text()?;
            shard = self.shards.of(owner_of(&reservation));
            reply = self.calls.change(shard, &lua::DELETE_POST, (id, &reservation)).await?;
            self.tidy_reservation(POST_ID, id, &reservation).await;
        }
        if reply.status == Status::Ok && reply.flag()? {
            self.tidy_after_deletion(shard).await;
        }
        Ok(reply.status == Status::Ok)
    }
}
