//! Pages of posts. A shard has its authors' followers and posts, so each can merge its own part of a feed.
//!
//! On a Cluster that would be sixteen scripts a page, which between them load four times the posts that it holds. So a
//! feed first asks each master once, for all of its shards (`lua/feed-across.lua`). That script declares the keys of one
//! shard, and reaches into the others. The server checks each such command, and fails the script if the slot is not its
//! own or is migrating. So a reply is true even if our idea of the layout is not. Whatever a
//! master does not answer for is *left*, and those shards are then asked one by one.

use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;

use super::Reads;
use super::merge::{Item, Window, select};
use crate::backend::redis::feed::reply::Reply;
use crate::backend::redis::feed::shards::Shard;
use crate::backend::redis::lua::feed_reads as lua;
use crate::error::{Code, Result};
use crate::feed::{Millis, Page, Post};

/// How many pages go shard by shard after a master has refused. A service may refuse every time.
const PAGES_AFTER_REFUSAL: u32 = 100;

/// Counts those pages down.
#[derive(Default)]
pub struct Respite(AtomicU32);

impl Respite {
    fn start(&self) {
        self.0.store(PAGES_AFTER_REFUSAL, Ordering::Relaxed);
    }

    fn takes_page(&self) -> bool {
        self.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(1)).is_ok()
    }
}

/// Whose feed is read.
#[derive(Clone, Copy)]
struct Follower<'a> {
    id: &'a str,
    home: &'a Shard,
    includes_own: bool,
}

impl Follower<'_> {
    /// As `lua/feed.lua` takes it.
    fn role_in(&self, shard: &Shard) -> &'static str {
        match (shard == self.home, self.includes_own) {
            (false, _) => "guest",
            (true, false) => "home",
            (true, true) => "own",
        }
    }
}

impl Item for Post {
    fn read(reply: &mut Reply) -> Result<Self> {
        reply.post()
    }

    fn place(&self) -> (Millis, &str) {
        (self.created_at, &self.id)
    }
}

impl Reads {
    pub async fn read_timeline(&self, author: &str, page: &Page) -> Result<Vec<Post>> {
        self.gather(&[self.shards.of(author)], page, |shard, window| async move {
            shard.run(&lua::POSTS_BY_AUTHOR, (author, window)).await.map(Some)
        })
        .await
    }

    pub async fn read_feed(&self, user: &str, page: &Page, include_own: bool) -> Result<Vec<Post>> {
        let follower = Follower { id: user, home: self.shards.of(user), includes_own: include_own };
        if self.shards.is_single() || !follower.home.link().is_cluster() || self.respite.takes_page() {
            return self.feed_by_shard(follower, &self.shards.all().iter().collect::<Vec<_>>(), page).await;
        }
        let (mut posts, left) = Box::pin(self.feed_by_master(follower, page)).await?;
        if left.is_empty() {
            return Ok(posts);
        }
        posts.extend(self.feed_by_shard(follower, &left, page).await?);
        Ok(select(page, posts))
    }

    async fn feed_by_shard(
        &self,
        follower: Follower<'_>,
        shards: &[&Shard],
        page: &Page,
    ) -> Result<Vec<Post>> {
        self.gather(shards, page, |shard, window| async move {
            let read = shard.run(&lua::FEED, (follower.id, follower.role_in(shard), window));
            self.shards.if_it_concerns(shard, follower.id, read).await
        })
        .await
    }

    /// The page as far as the masters answer for it, and the shards that are left.
    async fn feed_by_master(&self, follower: Follower<'_>, page: &Page) -> Result<(Vec<Post>, Vec<&Shard>)> {
        let (groups, left) = (&self.shards.by_master(), &Mutex::new(Vec::new()));
        let firsts: Vec<&Shard> = groups.iter().map(|group| group[0]).collect();
        let ask = |first, window| async move {
            let group = groups.iter().find(|group| group[0] == first).map_or(&[][..], Vec::as_slice);
            let mut reply = self.ask_master(follower, group, window).await?;
            let roots = match &mut reply {
                Some(reply) => reply.list()?,
                None => group.iter().map(|shard| shard.root().to_owned()).collect(),
            };
            left.lock().extend(roots);
            Ok(reply)
        };
        let posts = self.gather(&firsts, page, ask).await?;
        let left = left.lock();
        Ok((
            posts,
            self.shards.all().iter().filter(|shard| left.iter().any(|root| root == shard.root())).collect(),
        ))
    }

    /// `None` if the master refuses, or would have us wait for the first shard's slot to migrate.
    async fn ask_master(
        &self,
        follower: Follower<'_>,
        group: &[&Shard],
        window: Window,
    ) -> Result<Option<Reply>> {
        let roles: Vec<_> = group.iter().map(|shard| (shard.root(), follower.role_in(shard))).collect();
        group.iter().for_each(|shard| shard.note_use());
        let read = group[0].run(&lua::FEED_ACROSS, (follower.id, roles, window));
        // No shard has a key that is only its root.
        match group[0].if_it_has(&[], read).await {
            Ok(Some(reply)) => return Ok(Some(reply)),
            // A cause that has nothing to do with slots will come up again in the shard that has it.
            Err(error) if error.code != Code::ServerError => return Err(error),
            Ok(None) | Err(_) => self.respite.start(),
        }
        Ok(None)
    }
}
