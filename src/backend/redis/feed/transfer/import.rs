//! Stores imported rows. Users and follows go through the usual writes, all of a run at once. So do posts where they
//! may need reservations, and with one shard a single script stores the whole run.

use std::time::Duration;

use futures_util::future::join_all;
use redis::{RedisWrite, ToRedisArgs};

use super::Transfer;
use crate::backend::redis::feed::reply::data_text;
use crate::backend::redis::lua::{feed_transfer as lua, feed_writes};
use crate::backend::redis::reply;
use crate::error::{Code, Result};
use crate::feed::transfer::{Act, ActRow, Fate, PostRow, Row, SpaceRow, UserRow};
use crate::feed::viewer::{Actor, Dates, MuteEnd, ReadPort, Write, WritePort};
use crate::feed::{Id, Millis, NewPost, Space, refusal};

impl Transfer {
    pub async fn store_rows(&self, rows: &[Row]) -> Vec<Result<Fate>> {
        let mut posts = Vec::new();
        for row in rows {
            if let Row::Post(post) = row
                && post.links.is_empty()
            {
                posts.push(post);
            }
        }
        if self.shards.is_single() && posts.len() == rows.len() {
            return self.store_posts(&posts).await.unwrap_or_else(|error| vec![Err(error)]);
        }
        join_all(rows.iter().map(|row| self.store_row(row)).collect::<Vec<_>>()).await
    }

    /// With several shards each post takes scripts of its own, beside which reading it costs little.
    pub async fn has_no_post_keys(&self, ids: &[Id]) -> Result<bool> {
        if !self.shards.is_single() {
            return Ok(false);
        }
        let ids: Vec<&str> = ids.iter().map(|id| &**id).collect();
        Ok(self.shards.all()[0].run(&lua::COUNT_POST_KEYS, ids).await?.number::<u64>()? == 0)
    }

    async fn store_row(&self, row: &Row) -> Result<Fate> {
        match row {
            Row::User(UserRow { user, created_at }) => {
                match self.writes.create_user(&Actor::import(""), user, false, *created_at).await {
                    Err(error) if error.code == Code::UserExists => Ok(Fate::Existing),
                    added => added.map(|_| Fate::Added),
                }
            }
            Row::Follow(follow) => {
                self.store(
                    &follow.follower_id,
                    Write::Follow { user: &follow.followee_id, now: follow.created_at },
                )
                .await
            }
            Row::Post(post) => self.store_post(post).await,
            Row::Space(space) => Box::pin(self.store_space(space)).await,
            Row::Notification(group) => Box::pin(self.store_group(group)).await,
            Row::Act(act) => Box::pin(self.store_act(act)).await,
        }
    }

    async fn store_posts(&self, posts: &[&PostRow]) -> Result<Vec<Result<Fate>>> {
        self.calls.format.record().await?;
        let fates = self.shards.all()[0].run(&feed_writes::IMPORT_POSTS, PostArgs(posts)).await?.text()?;
        Ok(fates.bytes().zip(posts).map(|(letter, post)| fate(letter, post)).collect())
    }

    async fn store_post(&self, row: &PostRow) -> Result<Fate> {
        let ttl = match row.expires_at {
            Some(time) => Some(self.time_until(time, &row.author_id).await?),
            None => None,
        };
        if ttl == Some(Duration::ZERO) {
            return Ok(Fate::expired());
        }
        let (id, author) = (row.id.clone(), row.author_id.clone());
        let post = &NewPost { id, author, body: row.body.clone(), data: row.data.clone(), ttl };
        let dates =
            Dates { created_at: row.created_at, edited_at: row.edited_at, expires_at: row.expires_at };
        self.store(&row.author_id, Write::Publish { post, links: &row.links, dates }).await
    }

    pub async fn store(&self, user: &str, write: Write<'_>) -> Result<Fate> {
        Self::fate_of(self.writes.write(&Actor::import(user), write).await.map(|outcome| outcome.has_changed))
    }

    /// Another space of that id would show the row's posts to its own members, or to everybody.
    async fn store_space(&self, row: &SpaceRow) -> Result<Fate> {
        let SpaceRow { id, is_private, created_at, data } = row;
        let create =
            Write::CreateSpace { id, is_private: *is_private, data: data.as_deref(), now: *created_at };
        match self.store("", create).await {
            Err(error) if error.code == Code::SpaceExists => {
                let is_same = |space: Space| {
                    space.is_private == *is_private && created_at.is_none_or(|time| time == space.created_at)
                };
                self.reads.stored_space(id).await?.is_some_and(is_same).then_some(Fate::Existing).ok_or(error)
            }
            fate => fate,
        }
    }

    async fn store_act(&self, row: &ActRow) -> Result<Fate> {
        let (subject, now) = (&*row.subject, row.time);
        let write = match row.act {
            Act::Reaction => Write::React { post: subject, kind: &row.kind, now },
            Act::Repost => Write::Repost { post: subject, now },
            Act::Request => Write::Request { user: subject, now },
            Act::Block => Write::Block { user: subject },
            Act::Mute => match row.time {
                Some(end) if self.time_until(end, &row.user).await?.is_zero() => return Ok(Fate::expired()),
                end => Write::Mute { user: subject, end: end.map_or(MuteEnd::Never, MuteEnd::At) },
            },
            Act::Topic => Write::FollowTopic { name: subject },
            Act::Private => Write::SetPrivate(true),
            Act::Suspended => Write::SetSuspended(true),
            Act::Member => {
                let is_admin = row.kind == "admin";
                return self
                    .store("", Write::AddMember { space: subject, user: &row.user, is_admin, now })
                    .await;
            }
            Act::NotificationsOff => Write::Silence { kind: &row.kind, is_on: true },
            Act::NotificationKey => return self.store_key(row).await,
        };
        self.store(&row.user, write).await
    }

    /// A row is skipped if a viewer's rule forbids it, or if its post has gone since it was checked.
    pub fn fate_of(is_new: Result<bool>) -> Result<Fate> {
        match is_new {
            Ok(is_new) => Ok(if is_new { Fate::Added } else { Fate::Existing }),
            Err(error) if error.code == Code::PostExists => Ok(Fate::Existing),
            Err(error) if matches!(error.code, Code::PostNotFound | Code::Forbidden) => {
                Ok(Fate::Skipped(error.message))
            }
            Err(error) => Err(error),
        }
    }

    /// By the clock of the author's server, which will expire the post.
    pub async fn time_until(&self, time: Millis, author: &str) -> Result<Duration> {
        let now: Millis = self.shards.of(author).run(&lua::GET_TIME, &[] as &[&str]).await?.number()?;
        Ok(Duration::from_millis((time - now).max(0) as u64))
    }
}

fn fate(letter: u8, post: &PostRow) -> Result<Fate> {
    match letter {
        b'a' => Ok(Fate::Added),
        b'e' => Ok(Fate::Existing),
        b's' => Ok(Fate::expired()),
        b'u' => Err(refusal::user_not_found(&post.author_id)),
        _ => Err(reply::unexpected("a post's fate")),
    }
}

/// The posts' arguments to `import-posts.lua`.
#[derive(Clone, Copy)]
struct PostArgs<'a>(&'a [&'a PostRow]);

impl ToRedisArgs for PostArgs<'_> {
    fn write_redis_args<W: ?Sized + RedisWrite>(&self, out: &mut W) {
        // Even an empty argument costs the server time, and most imports have none of these.
        let has_extras =
            self.0.iter().any(|post| post.data.is_some() || post.edited_at.or(post.expires_at).is_some());
        let time = |time: Option<Millis>| time.map(|time| time.to_string()).unwrap_or_default();
        has_extras.write_redis_args(out);
        for post in self.0 {
            (&*post.id, &*post.author_id, &post.body, time(post.created_at)).write_redis_args(out);
            if has_extras {
                (data_text(post.data.as_deref()), time(post.edited_at), time(post.expires_at))
                    .write_redis_args(out);
            }
        }
    }
}
