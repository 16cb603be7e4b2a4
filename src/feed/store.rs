//! The rules that hold on every back end: what input is accepted, and what malformed input gives.

use std::sync::Arc;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;
use ulid::Ulid;

use super::batches::{distinct, in_order_of};
use super::events::EventPort;
use super::live::Live;
use super::model::{FollowCounts, Links, NewPost, NewUser, Post, PostEdit, Side, User, UserEdit};
use super::names::{Handle, Id, user_id};
use super::page::{IdPage, Page};
use super::port::refusal;
use super::retention::Retention;
use super::rules::{self, SHORTEST_TTL, given_time, is_something};
use super::settings::Settings;
use super::transfer::{Export, Import, Scope, TransferPort};
use super::viewer::{Actor, Dates, InboxPort, NewNotification, Outcome, SocialPorts, Viewer, Write};
use crate::clock::Clock;
use crate::duration;
use crate::error::{Code, Error, Result};
use crate::options::Options;

/// A user as the caller gave them.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct UserDraft {
    id: String,
    handle: Value,
    /// JSON text.
    data: Option<String>,
    is_private: bool,
}

/// A post as the user gave it.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Draft {
    id: Option<String>,
    author_id: String,
    body: Value,
    /// JSON text.
    data: Option<String>,
    ttl: Value,
    /// Its other fields.
    links: Value,
}

pub struct Store {
    port: Arc<dyn TransferPort>,
    pub(super) viewers: Option<Arc<SocialPorts>>,
    live: Option<Live>,
    _retention: Option<Retention>,
    pub(super) settings: Settings,
    clock: Clock,
    last_ulid: Mutex<Ulid>,
}

impl Store {
    pub fn new(port: Arc<dyn TransferPort>, settings: Settings, clock: Clock) -> Self {
        Self {
            port,
            viewers: None,
            live: None,
            _retention: None,
            settings,
            clock,
            last_ulid: Mutex::new(Ulid::nil()),
        }
    }

    /// `events` reads the stream to which this store's port appends.
    pub fn with_events(self, events: Arc<dyn EventPort>, retention: Retention) -> Self {
        let live = Live::new(self.port.clone(), events, self.settings.prefix.clone(), self.clock.clone());
        Self { live: Some(live), _retention: Some(retention), ..self }
    }

    pub fn with_viewers(self, ports: SocialPorts) -> Self {
        Self { viewers: Some(Arc::new(ports)), ..self }
    }

    /// `id` is `None` for a visitor.
    pub fn viewer(&self, id: Option<&str>) -> Result<Viewer> {
        Viewer::new(self.social()?.clone(), id, self.settings.rules, self.clock.clone())
    }

    fn social(&self) -> Result<&Arc<SocialPorts>> {
        self.viewers.as_ref().ok_or_else(refusal::not_social)
    }

    pub fn inbox(&self) -> Result<&dyn InboxPort> {
        Ok(&*self.social()?.inbox)
    }

    pub async fn notify(&self, users: &[String], notification: Value) -> Result<()> {
        let (inbox, notification) = (self.inbox()?, NewNotification::read(notification, &self.clock)?);
        let ids = distinct(users)?;
        let found = in_order_of(users, self.port.users(&ids).await?, |user| &user.id);
        match users.iter().zip(found).find(|(_, user)| user.is_none()) {
            Some((id, _)) => Err(refusal::user_not_found(id)),
            None => inbox.notify(&ids, &notification).await,
        }
    }

    pub fn live(&self) -> Result<&Live> {
        self.live.as_ref().ok_or_else(refusal::no_events)
    }

    pub async fn create_user(&self, draft: UserDraft, now: &Value) -> Result<User> {
        let user = NewUser {
            id: self.settings.rules.id(&draft.id)?,
            handle: self.settings.rules.handle(&draft.handle)?,
            data: rules::data("user", draft.data.filter(|json| is_something(json)))?,
        };
        let now = given_time(now)?;
        let created_at = if draft.is_private {
            self.port.create_private_user(&user, now).await?
        } else {
            self.port.create_user(&user, now).await?
        };
        Ok(user.stored_at(created_at))
    }

    pub async fn user(&self, id: &str) -> Result<Option<User>> {
        let Ok(id) = Id::parse(id) else { return Ok(None) };
        self.port.user(&id).await
    }

    pub async fn user_by_handle(&self, handle: &str) -> Result<Option<User>> {
        let Some(handle) = Handle::parse(handle).ok().filter(|handle| !handle.is_empty()) else {
            return Ok(None);
        };
        self.port.user_by_handle(&handle).await
    }

    pub async fn users(&self, ids: &[String]) -> Result<Vec<Option<User>>> {
        Ok(in_order_of(ids, self.port.users(&distinct(ids)?).await?, |user| &user.id))
    }

    pub async fn update_user(&self, id: &str, changes: Value) -> Result<User> {
        let edit = UserEdit::read(changes, &self.settings.rules)?;
        self.port.update_user(&user_id(id)?, &edit).await
    }

    pub async fn delete_user(&self, id: &str) -> Result<bool> {
        let Ok(id) = Id::parse(id) else { return Ok(false) };
        self.port.delete_user(&id).await
    }

    pub async fn follow(&self, follower: &str, followee: &str) -> Result<()> {
        let (follower, followee) = (user_id(follower)?, user_id(followee)?);
        if follower != followee {
            return self.write(&follower, Write::Follow { user: &followee, now: None }).await.map(drop);
        }
        self.port.user(&follower).await?.ok_or_else(|| refusal::user_not_found(&follower))?;
        let message = "Users cannot follow themselves. For their own posts, pass includeOwn to feed.";
        Err(Error::new(Code::SelfFollow, message))
    }

    pub async fn unfollow(&self, follower: &str, followee: &str) -> Result<()> {
        self.write(&user_id(follower)?, Write::Unfollow { user: &user_id(followee)? }).await.map(drop)
    }

    pub async fn is_following(&self, follower: &str, followee: &str) -> Result<bool> {
        self.port.is_following(&user_id(follower)?, &user_id(followee)?).await
    }

    pub async fn edges(&self, user: &str, side: Side, page: Value) -> Result<Vec<String>> {
        let mut options = Options::new(side.name(), page)?;
        let page = IdPage::read(&mut options)?;
        options.finish()?;
        self.port.edges(&user_id(user)?, side, &page).await
    }

    pub async fn follow_counts(&self, user: &str) -> Result<FollowCounts> {
        self.port.follow_counts(&user_id(user)?).await
    }

    pub async fn publish(&self, draft: Draft, now: &Value) -> Result<Post> {
        let (post, links) = &self.new_post(draft)?;
        let stored =
            self.write(&post.author, Write::Publish { post, links, dates: Dates::at(now)? }).await?.post;
        stored.ok_or_else(|| Error::internal("a publish gave no post"))
    }

    pub async fn post(&self, id: &str) -> Result<Option<Post>> {
        let Ok(id) = Id::parse(id) else { return Ok(None) };
        self.port.post(&id).await
    }

    pub async fn posts(&self, ids: &[String]) -> Result<Vec<Option<Post>>> {
        Ok(in_order_of(ids, self.port.posts(&distinct(ids)?).await?, |post| &post.id))
    }

    pub async fn update_post(&self, id: &str, changes: Value) -> Result<Option<Post>> {
        let edit = PostEdit::read(changes, &self.settings.rules)?;
        let Ok(id) = Id::parse(id) else { return Ok(None) };
        Ok(self.write("", Write::Edit { post: &id, edit: &edit }).await?.post)
    }

    /// A post whose time has passed is deleted.
    pub async fn expire_post(&self, id: &str, ttl: &Value) -> Result<bool> {
        let left = duration::parse_remaining("ttl", ttl)?;
        let Ok(id) = Id::parse(id) else { return Ok(false) };
        if left >= SHORTEST_TTL {
            return self.port.expire_post(&id, left).await;
        }
        match self.port.post(&id).await? {
            Some(post) if post.links.reply_to.is_some() => Err(refusal::by_rule("reply_ttl")),
            Some(_) => self.delete_post(&id).await,
            None => Ok(false),
        }
    }

    pub async fn delete_post(&self, id: &str) -> Result<bool> {
        let Ok(id) = Id::parse(id) else { return Ok(false) };
        Ok(self.write("", Write::Delete { post: &id }).await?.has_changed)
    }

    pub async fn posts_by_author(&self, author: &str, page: Value) -> Result<Vec<Post>> {
        let mut options = Options::new("postsByAuthor", page)?;
        let page = Page::read(&mut options)?;
        options.finish()?;
        self.port.posts_by_author(&user_id(author)?, &page).await
    }

    pub async fn feed(&self, user: &str, page: Value) -> Result<Vec<Post>> {
        let mut options = Options::new("feed", page)?;
        let page = Page::read(&mut options)?;
        let include_own = options.boolean("includeOwn")?.unwrap_or(false);
        options.finish()?;
        self.port.feed(&user_id(user)?, &page, include_own).await
    }

    pub async fn export(&self, scope: Scope) -> Result<Export> {
        Export::start(self.port.clone(), scope, &self.clock).await
    }

    pub fn import(&self, options: Value) -> Result<Import> {
        Import::new(self.port.clone(), self.settings.rules, options)
    }

    pub fn new_post(&self, draft: Draft) -> Result<(NewPost, Links)> {
        let post = NewPost {
            id: self.settings.rules.id(&draft.id.unwrap_or_else(|| self.next_ulid().to_string()))?,
            body: self.settings.rules.body(&draft.body, draft.data.as_deref().is_some_and(is_something))?,
            data: rules::data("post", draft.data)?,
            ttl: rules::ttl(&draft.ttl)?,
            author: user_id(&draft.author_id)?,
        };
        let mut options = Options::new("publish", draft.links)?;
        options.ignore(&["id", "body", "data", "ttl"]);
        let links = Links::read(&mut options, post.ttl.is_some())?;
        options.finish()?;
        Ok((post, links))
    }

    /// The store writes as a viewer who is trusted. `user` is empty for a write in nobody's name.
    pub(super) async fn write(&self, user: &str, write: Write<'_>) -> Result<Outcome> {
        self.port.write(&Actor::store(user), write).await
    }

    /// Always above the last one, so that posts of the same millisecond keep their order.
    fn next_ulid(&self) -> Ulid {
        let fresh = Ulid::from_parts(self.clock.host().now(), self.clock.random());
        let mut last = self.last_ulid.lock();
        *last = if fresh.timestamp_ms() > last.timestamp_ms() { fresh } else { Ulid(last.0 + 1) };
        *last
    }
}
