//! The feed port on Redis. `docs/internals/storage-feeds.md` has the keys and the order of steps.
//!
//! Every operation is written for any number of shards. With one, all that it touches is in the same shard,
//! so it comes down to a single script.

mod calls;
mod events;
mod format;
mod inbox;
mod migrations;
mod reads;
mod reply;
mod shards;
mod transfer;
mod writes;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use self::calls::Calls;
use self::events::{EventReader, Events};
use self::format::Format;
use self::inbox::Inbox;
use self::reads::Reads;
use self::shards::Shards;
use self::transfer::Transfer;
use self::writes::{Clearing, Writes};
use super::Link;
use crate::clock::Clock;
use crate::error::{Error, Result};
use crate::feed::transfer::{Fate, Identity, Part, Row, Section, TransferPort, ViewerSection};
use crate::feed::viewer::{Actor, Outcome, SocialPorts, Write, WritePort};
use crate::feed::{
    Capabilities, EventPort, FollowCounts, Handle, Id, IdPage, Millis, NewUser, Page, Port, Post, Settings,
    Side, User, UserEdit,
};

pub struct RedisFeed {
    events: Arc<Events>,
    reads: Arc<Reads>,
    inbox: Arc<Inbox>,
    writes: Arc<Writes>,
    transfer: Transfer,
    _clearing: Clearing,
}

impl RedisFeed {
    pub const CAPABILITIES: Capabilities = Capabilities { events: true, social: true };

    pub async fn open(link: Arc<Link>, settings: &Settings, clock: &Clock) -> Result<Self> {
        let (prefix, events) = (&*settings.prefix, settings.events.as_ref());
        if settings.reads_from_replicas && !link.is_cluster() {
            return Err(Error::unsupported(
                "readFromReplicas needs a Cluster. To read from the replica of one server, open a second store on it.",
            ));
        }
        let format = Format::open(link.clone(), prefix).await?;
        let shards = Shards::new(&link, prefix, format.shards);
        let events = Arc::new(Events::open(link, prefix, events, &shards, clock).await?);
        let calls = Calls::new(shards, format, events.clone(), clock.clone());
        let reads = Arc::new(Reads::new(&calls, settings.reads_from_replicas));
        let writes = Arc::new(Writes::new(&calls, &reads));
        Box::pin(migrations::migrate(&calls, &writes)).await?;
        let clearing = Clearing::start(&writes);
        writes.resume_deletions().await;
        let (inbox, transfer) =
            (Arc::new(Inbox::new(&calls, &reads)), Transfer::new(&calls, &reads, &writes));
        Ok(Self { events, reads, inbox, writes, transfer, _clearing: clearing })
    }

    pub fn social_ports(&self) -> SocialPorts {
        SocialPorts { reads: self.reads.clone(), inbox: self.inbox.clone(), writes: self.writes.clone() }
    }

    pub fn event_port(&self) -> Arc<dyn EventPort> {
        Arc::new(EventReader::new(self.events.clone()))
    }
}

#[async_trait]
impl WritePort for RedisFeed {
    async fn write(&self, me: &Actor, write: Write<'_>) -> Result<Outcome> {
        self.writes.write(me, write).await
    }
}

#[async_trait]
impl Port for RedisFeed {
    async fn create_user(&self, user: &NewUser, now: Option<Millis>) -> Result<Millis> {
        self.writes.create_user(&Actor::store(""), user, false, now).await
    }

    async fn create_private_user(&self, user: &NewUser, now: Option<Millis>) -> Result<Millis> {
        self.writes.create_user(&Actor::store(""), user, true, now).await
    }

    async fn user(&self, id: &Id) -> Result<Option<User>> {
        self.reads.find_user(id).await
    }

    async fn user_by_handle(&self, handle: &Handle) -> Result<Option<User>> {
        self.reads.find_by_handle(handle).await
    }

    async fn users(&self, ids: &[Id]) -> Result<Vec<User>> {
        self.reads.find_users(ids).await
    }

    async fn update_user(&self, id: &Id, edit: &UserEdit) -> Result<User> {
        self.writes.update_user(id, edit).await
    }

    async fn delete_user(&self, id: &Id) -> Result<bool> {
        self.writes.delete_user(id).await
    }

    async fn is_following(&self, follower: &Id, followee: &Id) -> Result<bool> {
        self.reads.has_edge(follower, followee).await
    }

    async fn edges(&self, user: &Id, side: Side, page: &IdPage) -> Result<Vec<String>> {
        self.reads.list_edges(user, side, page).await
    }

    async fn follow_counts(&self, user: &Id) -> Result<FollowCounts> {
        self.reads.count_edges(user).await
    }

    async fn post(&self, id: &Id) -> Result<Option<Post>> {
        self.reads.find_post(id).await
    }

    async fn posts(&self, ids: &[Id]) -> Result<Vec<Post>> {
        self.reads.find_posts(ids).await
    }

    async fn expire_post(&self, id: &Id, ttl: Duration) -> Result<bool> {
        self.writes.expire(id, ttl).await
    }

    async fn posts_by_author(&self, author: &Id, page: &Page) -> Result<Vec<Post>> {
        self.reads.posts_by_author(author, page).await
    }

    async fn feed(&self, user: &Id, page: &Page, include_own: bool) -> Result<Vec<Post>> {
        self.reads.on_any_copy(|reads| Box::pin(reads.feed(user, page, include_own))).await
    }
}

#[async_trait]
impl TransferPort for RedisFeed {
    async fn scan_users(&self, from: Option<&str>) -> Result<Part<Identity>> {
        self.transfer.scan_shards(from).await
    }

    async fn rows_of(&self, user: &Id, section: Section, from: Option<&str>) -> Result<Part<Row>> {
        self.transfer.read_section(user, section, from).await
    }

    async fn has_viewers(&self) -> Result<bool> {
        self.transfer.has_met_viewers().await
    }

    async fn viewer_rows(&self, user: &str, section: ViewerSection, from: Option<&str>) -> Result<Part<Row>> {
        self.transfer.read_viewer_section(user, section, from.unwrap_or_default()).await
    }

    async fn surely_lacks_posts(&self, ids: &[Id]) -> Result<bool> {
        self.transfer.has_no_post_keys(ids).await
    }

    async fn import(&self, rows: &[Row]) -> Vec<Result<Fate>> {
        self.transfer.store_rows(rows).await
    }
}
