//! The lists that a viewer pages through. All are read in the same way: by a place, which is a number and an id.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cursor::Paging;
use super::model::{Actor, Lead, Notification, PostView, UserView};
use super::{Viewer, labels, post_id};
use crate::error::Result;
use crate::feed::model::{Millis, User};
use crate::feed::names::{Id, user_id};
use crate::feed::page::Cursor;
use crate::feed::spelling::{kind_key, topic_key};
use crate::options::Options;

/// A list as the caller named it.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Listing {
    Home,
    Posts(String),
    Topic(String),
    Replies(String),
    Reactors(String),
    Requests,
    Blocked,
    Muted,
    Topics,
}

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
    pub async fn post(&self, id: &str) -> Result<Option<PostView>> {
        let Ok(id) = Id::parse(id) else { return Ok(None) };
        self.ports.reads.view(&self.actor, &id).await
    }

    pub async fn user(&self, id: &str) -> Result<Option<UserView>> {
        let Ok(id) = Id::parse(id) else { return Ok(None) };
        self.ports.reads.profile(&self.actor, &id).await
    }

    pub async fn list(&self, listing: Listing, page: Value) -> Result<Slice> {
        let mut options = Options::new("a page", page)?;
        let (method, list) = match listing {
            Listing::Home => ("home", List::Home),
            Listing::Posts(user) => ("posts", List::Posts(user_id(&user)?)),
            Listing::Topic(name) => ("topic", List::Topic(topic_key(labels::topic(&name.into())?))),
            Listing::Replies(post) => ("replies", List::Replies(post_id(&post)?)),
            Listing::Reactors(post) => {
                let kind = options.take("kind").filter(|kind| kind != "");
                let kind = kind.as_ref().map(labels::kind).transpose()?.map(kind_key);
                ("reactors", List::Reactors(post_id(&post)?, kind.unwrap_or_default()))
            }
            Listing::Requests => ("requests", List::Requests),
            Listing::Blocked => ("blocked", List::Blocked),
            Listing::Muted => ("muted", List::Muted),
            Listing::Topics => ("topics", List::Topics),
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
        let mut entries =
            self.ports.reads.list(&self.actor, list, paging.start.take(), paging.limit + 1).await?;
        let has_more = entries.len() > paging.limit;
        entries.truncate(paging.limit);
        let next = entries.last().filter(|_| has_more).map(|last| paging.cursor_at(last.time, &last.id));
        Ok(Slice { items: entries.into_iter().map(|entry| entry.item).collect(), next })
    }
}
