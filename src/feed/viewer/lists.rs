//! The lists that a viewer pages through. All are read in the same way: by a place, which is a number and an id.

use async_trait::async_trait;
use serde::Serialize;
use serde_json::Value;

use super::cursor::Paging;
use super::model::{Actor, Lead, Notification, PostView};
use super::{Viewer, post_id, reactions, topics};
use crate::error::{Error, Result};
use crate::feed::model::{Millis, User};
use crate::feed::names::{Id, user_id};
use crate::feed::page::Cursor;
use crate::options::Options;

pub enum List {
    /// These five are newest first.
    Home,
    Posts(Id),
    /// By the topic's key.
    Topic(String),
    Notifications,
    Requests,
    /// With the kind's key, or an empty one for all. Newest first.
    Reactors(Id, String),
    /// Oldest first.
    Replies(Id),
    /// By id.
    Blocked,
    /// By when the mute ends, and then by id.
    Muted,
    /// By key.
    Topics,
}

impl List {
    /// Whether it is the viewer's own, so that a visitor has none.
    pub(super) fn is_own(&self) -> bool {
        !matches!(self, Self::Posts(_) | Self::Topic(_) | Self::Reactors(..) | Self::Replies(_))
    }
}

pub struct Entry {
    pub time: Millis,
    pub id: String,
    pub item: Item,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum Item {
    Post(Box<PostView>),
    User(User),
    Topic(String),
    Notification(Box<Notification>),
    /// Only a back end sees these.
    #[serde(skip)]
    Lead(Lead),
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Slice {
    pub items: Vec<Item>,
    pub next: Option<String>,
}

#[async_trait]
pub trait ListPort {
    /// The entries past `start`, in the list's order. There are at least `count` unless the list ends.
    async fn list(&self, me: &Actor, list: &List, start: Option<Cursor>, count: usize) -> Result<Vec<Entry>>;
}

impl Viewer {
    /// `method` is the list's public name, and `subject` the user, topic or post that it takes.
    pub async fn list(&self, method: &str, subject: &str, page: Value) -> Result<Slice> {
        let mut options = Options::new("a page", page)?;
        let list = match method {
            "home" => List::Home,
            "posts" => List::Posts(user_id(subject)?),
            "topic" => List::Topic(topics::key(&subject.into())?),
            "replies" => List::Replies(post_id(subject)?),
            "reactors" => {
                let kind = options.take("kind").filter(|kind| kind != "");
                let kind = kind.as_ref().map(reactions::key).transpose()?;
                List::Reactors(post_id(subject)?, kind.unwrap_or_default())
            }
            "requests" => List::Requests,
            "blocked" => List::Blocked,
            "muted" => List::Muted,
            "topics" => List::Topics,
            _ => return Err(Error::internal("no such list")),
        };
        let subject = match &list {
            List::Reactors(id, kind) if !kind.is_empty() => format!("{}\t{kind}", &**id),
            List::Posts(id) | List::Replies(id) | List::Reactors(id, _) => id.to_string(),
            List::Topic(key) => key.clone(),
            _ => String::new(),
        };
        let paging = Paging::read(&mut options, format!("{method} {subject}"))?;
        options.finish()?;
        self.slice(&list, paging).await
    }

    pub(super) async fn slice(&self, list: &List, mut paging: Paging) -> Result<Slice> {
        if list.is_own() && self.actor.is_visitor() {
            return Ok(Slice::default());
        }
        // One more than the page shows whether there is a next.
        let mut entries = self.port.list(&self.actor, list, paging.start.take(), paging.limit + 1).await?;
        let has_more = entries.len() > paging.limit;
        entries.truncate(paging.limit);
        let next = entries.last().filter(|_| has_more).map(|last| paging.cursor_at(last.time, &last.id));
        Ok(Slice { items: entries.into_iter().map(|entry| entry.item).collect(), next })
    }
}
