//! The feed port on Redis. `docs/internals/storage-feeds.md` has the keys and the order of steps.
//!
//! Every operation is written for any number of shards. With one, all that it touches is in the same shard,
//! so it comes down to a single script.

mod batches;
mod clearing;
mod edits;
mod event_reader;
mod event_record;
mod events;
mod export;
mod follows;
mod format;
mod import;
mod merge;
mod migrations;
mod pages;
mod posts;
mod relay;
mod reservations;
mod scripts;
mod shards;
mod users;
mod viewer;

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use async_trait::async_trait;

use self::clearing::{Chores, Clearing};
use self::event_reader::EventReader;
use self::events::Events;
use self::format::Format;
use self::pages::Respite;
use self::shards::Shards;
use super::Link;
use crate::clock::Clock;
use crate::error::Result;
use crate::feed::transfer::{Fate, Identity, Part, Row, Section, TransferPort, ViewerSection};
use crate::feed::{
    Capabilities, EventPort, EventSettings, FollowCounts, Handle, Id, IdPage, Millis, NewPost, NewUser, Page,
    Port, Post, PostEdit, Side, User, UserEdit,
};

/// How often a write starts over after another has pushed it aside.
const MAX_ATTEMPTS: u32 = 64;

pub struct RedisFeed {
    shards: Shards,
    format: Arc<Format>,
    events: Arc<Events>,
    /// An import's writes append no events.
    is_importing: bool,
    /// Set once the store is open.
    clearing: OnceLock<Clearing>,
    is_open_to_viewers: Arc<AtomicBool>,
    respite: Respite,
    clock: Clock,
}

impl RedisFeed {
    pub const CAPABILITIES: Capabilities = Capabilities { events: true, social: true };

    pub async fn open(
        link: Arc<Link>,
        prefix: &str,
        events: Option<&EventSettings>,
        clock: &Clock,
    ) -> Result<Arc<Self>> {
        let format = Arc::new(Format::open(link.clone(), prefix).await?);
        let shards = Shards::new(&link, prefix, format.shards);
        let events = Arc::new(Events::open(link, prefix, events, &shards, clock).await?);
        let feed = Arc::new(Self {
            shards,
            format,
            events,
            is_importing: false,
            clearing: OnceLock::new(),
            is_open_to_viewers: Arc::default(),
            respite: Respite::default(),
            clock: clock.clone(),
        });
        Box::pin(feed.without_events().migrate()).await?;
        let chores: Weak<dyn Chores> = Arc::<Self>::downgrade(&feed);
        feed.clearing.get_or_init(|| Clearing::start(&feed.shards, &chores, clock));
        feed.resume_sweeps().await;
        Ok(feed)
    }

    pub fn event_port(&self) -> Arc<dyn EventPort> {
        Arc::new(EventReader::new(self.events.clone()))
    }

    /// The same store, whose writes append no events.
    fn without_events(&self) -> Self {
        Self {
            shards: self.shards.clone(),
            format: self.format.clone(),
            events: self.events.clone(),
            is_importing: true,
            clearing: OnceLock::new(),
            is_open_to_viewers: self.is_open_to_viewers.clone(),
            respite: Respite::default(),
            clock: self.clock.clone(),
        }
    }

    /// Tells one attempt at a write from all others on the same name.
    fn new_token(&self) -> String {
        format!("{:016x}", self.clock.random() as u64)
    }
}

#[async_trait]
impl Port for RedisFeed {
    async fn create_user(&self, user: &NewUser, now: Option<Millis>) -> Result<Millis> {
        self.add_user(user, now).await
    }

    async fn create_private_user(&self, user: &NewUser, now: Option<Millis>) -> Result<Millis> {
        self.add_private_user(user, now).await
    }

    async fn user(&self, id: &Id) -> Result<Option<User>> {
        self.find_user(id).await
    }

    async fn user_by_handle(&self, handle: &Handle) -> Result<Option<User>> {
        self.find_by_handle(handle).await
    }

    async fn users(&self, ids: &[Id]) -> Result<Vec<User>> {
        self.find_users(ids).await
    }

    async fn update_user(&self, id: &Id, edit: &UserEdit) -> Result<User> {
        self.edit_user(id, edit).await
    }

    async fn delete_user(&self, id: &Id) -> Result<bool> {
        self.remove_user(id).await
    }

    async fn follow(&self, follower: &Id, followee: &Id) -> Result<()> {
        self.add_edge(follower, followee).await.map(drop)
    }

    async fn unfollow(&self, follower: &Id, followee: &Id) -> Result<()> {
        self.remove_edge(follower, followee).await
    }

    async fn is_following(&self, follower: &Id, followee: &Id) -> Result<bool> {
        self.has_edge(follower, followee).await
    }

    async fn edges(&self, user: &Id, side: Side, page: &IdPage) -> Result<Vec<String>> {
        self.list_edges(user, side, page).await
    }

    async fn follow_counts(&self, user: &Id) -> Result<FollowCounts> {
        self.count_edges(user).await
    }

    async fn publish(&self, post: &NewPost, now: Option<Millis>) -> Result<Millis> {
        self.add_post(post, now).await
    }

    async fn post(&self, id: &Id) -> Result<Option<Post>> {
        self.find_post(id).await
    }

    async fn posts(&self, ids: &[Id]) -> Result<Vec<Post>> {
        self.find_posts(ids).await
    }

    async fn update_post(&self, id: &Id, edit: &PostEdit) -> Result<Option<Post>> {
        self.edit_post(id, edit).await
    }

    async fn expire_post(&self, id: &Id, ttl: Duration) -> Result<bool> {
        self.set_post_ttl(id, ttl).await
    }

    async fn delete_post(&self, id: &Id) -> Result<bool> {
        self.remove_post(id).await
    }

    async fn posts_by_author(&self, author: &Id, page: &Page) -> Result<Vec<Post>> {
        self.read_timeline(author, page).await
    }

    async fn feed(&self, user: &Id, page: &Page, include_own: bool) -> Result<Vec<Post>> {
        self.read_feed(user, page, include_own).await
    }
}

#[async_trait]
impl TransferPort for RedisFeed {
    async fn scan_users(&self, from: Option<&str>) -> Result<Part<Identity>> {
        self.scan_shards(from).await
    }

    async fn rows_of(&self, user: &Id, section: Section, from: Option<&str>) -> Result<Part<Row>> {
        self.read_section(user, section, from).await
    }

    async fn has_viewers(&self) -> Result<bool> {
        self.has_met_viewers().await
    }

    async fn viewer_rows(&self, user: &str, section: ViewerSection, from: Option<&str>) -> Result<Part<Row>> {
        self.read_viewer_section(user, section, from.unwrap_or_default()).await
    }

    async fn surely_lacks_posts(&self, ids: &[Id]) -> Result<bool> {
        self.has_no_post_keys(ids).await
    }

    async fn import(&self, rows: &[Row]) -> Vec<Result<Fate>> {
        self.without_events().store_rows(rows).await
    }
}
