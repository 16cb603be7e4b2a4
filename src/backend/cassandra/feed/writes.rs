//! The writes that a store without viewers has.

use async_trait::async_trait;

use super::CassandraFeed;
use super::entries::{Entry, NEVER, Place, data_text};
use super::post_rows::StoredPost;
use crate::duration;
use crate::error::Result;
use crate::feed::viewer::{Actor, Outcome, Write, WritePort};
use crate::feed::{Millis, NewPost, Post, PostEdit, refusal};

impl CassandraFeed {
    pub(super) async fn follow(&self, follower: &str, followee: &str) -> Result<()> {
        let (follower, followee) = self.members(follower, followee).await?;
        self.link(&follower, &followee).await
    }

    pub(super) async fn unfollow(&self, follower: &str, followee: &str) -> Result<()> {
        let (follower, followee) = self.members(follower, followee).await?;
        self.unlink(&follower, &followee).await
    }

    pub(super) async fn publish(&self, post: &NewPost, now: Option<Millis>) -> Result<Millis> {
        let stored_at = self.engine.now();
        let created_at = now.unwrap_or(stored_at);
        let entry = Entry {
            place: Place { created_at, id: post.id.to_string(), life: self.new_life() },
            expires_at: post.ttl.map_or(NEVER, |ttl| stored_at + duration::millis(ttl) as Millis),
            edited_at: None,
            body: post.body.clone(),
            data: data_text(&post.data),
        };
        self.add_post(&post.author, entry).await?;
        Ok(created_at)
    }

    pub(super) async fn update_post(&self, id: &str, edit: &PostEdit) -> Result<Option<Post>> {
        self.edit_post(id, edit).await?.map(StoredPost::into_post).transpose()
    }

    pub(super) async fn delete_post(&self, id: &str) -> Result<bool> {
        self.remove_post(id).await
    }
}

#[async_trait]
impl WritePort for CassandraFeed {
    async fn write(&self, me: &Actor, write: Write<'_>) -> Result<Outcome> {
        let (has_changed, post) = match write {
            Write::Publish { post, links, dates } if links.is_empty() => {
                (true, Some(post.stored_at(self.publish(post, dates.created_at).await?)))
            }
            Write::Edit { post, edit } if !edit.changes_links() => {
                (true, self.update_post(post, edit).await?)
            }
            Write::Delete { post } => (self.delete_post(post).await?, None),
            Write::Follow { user, .. } => self.follow(&me.id, user).await.map(|()| (true, None))?,
            Write::Unfollow { user } => self.unfollow(&me.id, user).await.map(|()| (true, None))?,
            _ => return Err(refusal::not_social()),
        };
        Ok(Outcome { has_changed, post, ..Outcome::default() })
    }
}
