//! Acting and reading as one user, under the rules of a social network.
//!
//! A [`Viewer`] judges its input. What it may see or do depends on what is stored at that very moment, so the ports
//! enforce that, each within one step.

mod cursor;
mod getters;
mod lists;
mod live;
mod model;
mod notifications;
mod ranking;
mod thread;
mod writes;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

pub use self::lists::{Entry, Item, List, Listing};
pub use self::live::{Delivery, HomeItem, Verdicts};
pub use self::model::{
    Actor, Counts, Lead, OwnReactions, PostView, Relationship, Role, UserView, Views, WithRole,
};
pub use self::notifications::{
    AuthoredPost, Badge, InboxPort, NewNotification, Notification, Preferences, Selection,
};
pub use self::thread::{FlatThread, ThreadQuery};
pub use self::writes::{Dates, MuteEnd, Outcome, Write, WritePort};
use super::labels;
pub use super::model::Audience;
use super::model::Space;
use super::names::{Handle, Id, user_id};
use super::page::Cursor;
use super::port::refusal;
use super::rules::Rules;
use crate::clock::Clock;
use crate::error::{Code, Error, Result};

/// A read fails with `user_not_found` if its actor does not exist, and leaves out what the actor may not see.
#[async_trait]
pub trait ReadPort: Send + Sync {
    /// As the store sees it.
    async fn stored_space(&self, id: &str) -> Result<Option<Space>>;

    /// The entries past `start`, in the list's order. There are at least `count` unless the list ends.
    async fn list(&self, me: &Actor, list: &List, start: Option<Cursor>, count: usize) -> Result<Vec<Entry>>;
    /// How many posts come before a place in the actor's home, up to `max`.
    async fn count_newer(&self, me: &Actor, head: Cursor, max: usize) -> Result<usize>;
    async fn thread(&self, me: &Actor, post: &str, query: &ThreadQuery) -> Result<Option<FlatThread>>;

    /// These two give what they find, in any order.
    async fn views(&self, me: &Actor, posts: &[&str]) -> Result<Vec<PostView>>;
    async fn profiles(&self, me: &Actor, users: &[&str]) -> Result<Vec<UserView>>;
    async fn profile_by_handle(&self, me: &Actor, handle: &Handle) -> Result<Option<UserView>>;

    /// The first `count` of a home's or a topic's posts that are no older than `max_age`, in the list's order.
    async fn leads(&self, me: &Actor, list: &List, max_age: Duration, count: usize) -> Result<Vec<Lead>>;
    /// The posts that can still be seen.
    async fn follow_leads(&self, me: &Actor, trails: &[&str]) -> Result<Views>;
    /// It may drop an order early, if the actor has many newer ones.
    async fn keep_order(&self, me: &Actor, digest: &str, order: &str, lifetime: Duration) -> Result<()>;
    async fn kept_order(&self, me: &Actor, digest: &str) -> Result<Option<String>>;
}

/// What a back end with the capability `social` has.
pub struct SocialPorts {
    pub reads: Arc<dyn ReadPort>,
    pub inbox: Arc<dyn InboxPort>,
    pub writes: Arc<dyn WritePort>,
}

pub struct Viewer {
    ports: Arc<SocialPorts>,
    actor: Actor,
    rules: Rules,
    clock: Clock,
}

impl Viewer {
    /// `id` is `None` for a visitor.
    pub(super) fn new(ports: Arc<SocialPorts>, id: Option<&str>, rules: Rules, clock: Clock) -> Result<Self> {
        let id = id.map(user_id).transpose()?.map(String::from).unwrap_or_default();
        Ok(Self { ports, actor: Actor { id, role: Role::Viewer }, rules, clock })
    }

    fn writer(&self) -> Result<&Actor> {
        if self.actor.is_visitor() {
            return Err(Error::new(
                Code::Forbidden,
                "A visitor can only read. Pass a user's id to store.as.",
            ));
        }
        Ok(&self.actor)
    }
}

/// No post has a malformed id.
fn post_id(text: &str) -> Result<Id> {
    Id::parse(text).map_err(|_| refusal::post_not_found(text))
}

/// No space has a malformed id.
pub(super) fn space_id(text: &str) -> Result<Id> {
    Id::parse(text).map_err(|_| refusal::space_not_found(text))
}
