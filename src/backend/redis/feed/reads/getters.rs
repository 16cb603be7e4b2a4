//! Reads users and posts by id, as the store sees them.

use super::Reads;
use crate::backend::redis::feed::reply::{Reply, Status, owner_of};
use crate::backend::redis::lua::{feed, feed_reads as lua};
use crate::error::Result;
use crate::feed::{Handle, Id, Post, User};

impl Reads {
    pub async fn find_user(&self, id: &str) -> Result<Option<User>> {
        user_in(self.shards.of(id).run(&feed::GET_USER, (id, "")).await?)
    }

    pub async fn find_by_handle(&self, handle: &Handle) -> Result<Option<User>> {
        self.find_handle(handle.resolve(|key| self.find_handle(key)).await?.key()).await
    }

    pub async fn find_handle(&self, key: &str) -> Result<Option<User>> {
        let mut reply = self.shards.of(key).run(&feed::GET_USER, ("", key)).await?;
        if reply.status != Status::Elsewhere {
            return user_in(reply);
        }
        let reservation = reply.text()?;
        let id = owner_of(&reservation);
        user_in(self.shards.of(id).run(&feed::GET_USER, (id, key)).await?)
    }

    pub async fn find_post(&self, id: &str) -> Result<Option<Post>> {
        let mut reply = self.shards.of(id).run(&lua::GET_POST, (id, "")).await?;
        if reply.status == Status::Elsewhere {
            let reservation = reply.text()?;
            reply = self.shards.of(owner_of(&reservation)).run(&lua::GET_POST, (id, &reservation)).await?;
        }
        (reply.status == Status::Ok).then(|| reply.post()).transpose()
    }

    pub async fn find_users(&self, ids: &[Id]) -> Result<Vec<User>> {
        let mut users = Vec::new();
        for reply in
            self.calls.run_by_shard(&lua::GET_USERS, ids.iter().map(|id| (&**id, &**id)).collect()).await?
        {
            users.extend(reply.rest(Reply::user)?);
        }
        Ok(users)
    }

    pub async fn find_posts(&self, ids: &[Id]) -> Result<Vec<Post>> {
        let mut posts = Vec::new();
        let by_id = self
            .calls
            .run_by_shard(&lua::GET_POSTS, ids.iter().map(|id| (&**id, (&**id, ""))).collect())
            .await?;
        let elsewhere = read_posts(by_id, &mut posts)?;
        let by_owner = elsewhere.iter().map(|(id, reservation)| (owner_of(reservation), (id, reservation)));
        read_posts(self.calls.run_by_shard(&lua::GET_POSTS, by_owner.collect()).await?, &mut posts)?;
        Ok(posts)
    }
}

/// Adds the posts that were found to `posts`, and gives the id and the reservation of each that lies elsewhere.
fn read_posts(replies: Vec<Reply>, posts: &mut Vec<Post>) -> Result<Vec<(String, String)>> {
    let mut elsewhere = Vec::new();
    for mut reply in replies {
        for _ in 0..reply.number::<usize>()? {
            elsewhere.push((reply.text()?, reply.text()?));
        }
        posts.extend(reply.rest(Reply::post)?);
    }
    Ok(elsewhere)
}

fn user_in(mut reply: Reply) -> Result<Option<User>> {
    (reply.status == Status::Ok).then(|| reply.user()).transpose()
}
