//! Acting and reading as one user, under the rules of a social network.
//!
//! A [`Viewer`] judges its input. What it may see or do depends on what is stored at that very moment, so the ports
//! enforce that, each within one step.

mod cursor;
mod lists;
mod live;
mod model;
mod notifications;
mod ranking;
mod writes;

use std::sync::Arc;

use async_trait::async_trait;

pub use self::lists::{Entry, Item, List, ListPort, Listing};
pub use self::live::{LiveItem, LivePort};
pub use self::model::{
    Actor, Counts, Lead, Notification, OwnReactions, PostView, Relationship, Role, UserView, Views,
};
pub use self::notifications::{Badge, InboxPort};
pub use self::ranking::RankingPort;
pub use self::writes::{Dates, MuteEnd, Outcome, Write, WritePort};
use super::labels;
use super::names::{Id, user_id};
use super::port::refusal;
use super::rules::Rules;
use crate::clock::Clock;
use crate::error::{Code, Error, Result};

/// A read fails with `user_not_found` if its actor does not exist, and leaves out what the actor may not see.
#[async_trait]
pub trait ReadPort: ListPort + RankingPort + Send + Sync {
    async fn view(&self, me: &Actor, post: &str) -> Result<Option<PostView>>;
    async fn profile(&self, me: &Actor, user: &str) -> Result<Option<UserView>>;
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
