//! The lists that a viewer pages through. All are read in the same way: by a place, which is a number and an id.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::cursor::{Paging, seal, unseal};
use super::model::{PostView, UserView, WithRole};
use super::{Viewer, labels, post_id, space_id};
use crate::error::{Code, Error, Result};
use crate::feed::model::{Millis, Side, Space, User};
use crate::feed::names::{Id, user_id};
use crate::feed::page::Cursor;
use crate::feed::spelling::{kind_key, topic_key};
use crate::options::Options;

/// As far as `countNew` counts.
const MAX_NEW: usize = 100;
/// Tells a home's `head` from the cursors.
const HEAD: &str = "head";

/// A list as the caller named it.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Listing {
    Posts(String),
    Topic(String),
    Space(String),
    Replies(String),
    RepliesBy(String),
    Reactors(String),
    ReactedBy(String),
    Followers(String),
    Following(String),
    Members(String),
    Spaces,
    Requests,
    Blocked,
    Muted,
    Topics,
}

/// Each is newest first, but for those that [`List::is_upwards`] names.
pub enum List {
    Home,
    Posts(Id),
    /// By the topic's key.
    Topic(String),
    Space(Id),
    Replies(Id),
    RepliesBy(Id),
    /// With the kind's key, or an empty one for all.
    Reactors(Id, String),
    ReactedBy,
    Follows(Id, Side),
    Members(Id),
    Requests,
    /// By when the mute ends, and then by id.
    Muted,
    /// These three are by id or key.
    Blocked,
    Topics,
    Spaces,
}

impl List {
    pub fn is_upwards(&self) -> bool {
        matches!(self, Self::Replies(_) | Self::Muted | Self::Blocked | Self::Topics | Self::Spaces)
    }

    /// Whether it is the viewer's own, so that a visitor has none.
    pub(super) fn is_own(&self) -> bool {
        use List::{Blocked, Home, Muted, ReactedBy, Requests, Spaces, Topics};
        matches!(self, Home | ReactedBy | Requests | Muted | Blocked | Topics | Spaces)
    }
}

pub struct Entry<T = Item> {
    pub time: Millis,
    pub id: String,
    pub item: T,
}

impl<T> Entry<T> {
    pub fn place(&self) -> (Millis, &str) {
        (self.time, &self.id)
    }

    pub fn cursor(&self) -> Cursor {
        Cursor { created_at: self.time, id: self.id.clone() }
    }
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
pub enum Item {
    Post(Box<PostView>),
    User(User),
    Profile(Box<UserView>),
    Member(WithRole<User>),
    Space(WithRole<Space>),
    Topic(String),
    /// Only a back end sees these two. They stand for a post and for a user that it has yet to fetch.
    #[serde(skip)]
    Lead(String),
    #[serde(skip)]
    UserId,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Slice {
    pub items: Vec<Item>,
    pub next: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct HomeSlice {
    #[serde(flatten)]
    slice: Slice,
    head: String,
}

impl Viewer {
    pub async fn list(&self, listing: Listing, page: Value) -> Result<Slice> {
        let mut options = Options::new("a page", page)?;
        let (method, list) = match listing {
            Listing::Posts(user) => ("posts", List::Posts(user_id(&user)?)),
            Listing::Topic(name) => ("topic", List::Topic(topic_key(labels::topic(&name.into())?))),
            Listing::Space(id) => ("space", List::Space(space_id(&id)?)),
            Listing::Replies(post) => ("replies", List::Replies(post_id(&post)?)),
            Listing::RepliesBy(user) => ("repliesBy", List::RepliesBy(user_id(&user)?)),
            Listing::Reactors(post) => {
                let kind = options.take("kind").filter(|kind| kind != "");
                let kind = kind.as_ref().map(labels::kind).transpose()?.map(kind_key);
                ("reactors", List::Reactors(post_id(&post)?, kind.unwrap_or_default()))
            }
            Listing::ReactedBy(user) if *user_id(&user)? == self.actor.id => ("reactedBy", List::ReactedBy),
            Listing::ReactedBy(_) => {
                return Err(Error::new(Code::Forbidden, "A user can list only their own reactions."));
            }
            Listing::Followers(user) => ("followers", List::Follows(user_id(&user)?, Side::Followers)),
            Listing::Following(user) => ("following", List::Follows(user_id(&user)?, Side::Following)),
            Listing::Members(id) => ("members", List::Members(space_id(&id)?)),
            Listing::Spaces => ("spaces", List::Spaces),
            Listing::Requests => ("requests", List::Requests),
            Listing::Blocked => ("blocked", List::Blocked),
            Listing::Muted => ("muted", List::Muted),
            Listing::Topics => ("topics", List::Topics),
        };
        let subject = match &list {
            List::Reactors(id, kind) if !kind.is_empty() => format!("{}\t{kind}", &**id),
            List::Posts(id) | List::Replies(id) | List::RepliesBy(id) | List::Reactors(id, _) => {
                id.to_string()
            }
            List::Space(id) | List::Members(id) | List::Follows(id, _) => id.to_string(),
            List::Topic(key) => key.clone(),
            _ => String::new(),
        };
        let paging = Paging::read(&mut options, format!("{method} {subject}"))?;
        options.finish()?;
        self.slice(&list, paging).await
    }

    /// Each page has the `head` of the first, which its cursor carries after the id.
    pub async fn home(&self, page: Value) -> Result<HomeSlice> {
        let mut options = Options::new("a page", page)?;
        let mut paging = Paging::read(&mut options, "home ".into())?;
        options.finish()?;
        let carried = paging.start.as_mut().and_then(|start| {
            let (id, head) = start.id.split_once('\t').map(|(id, head)| (id.to_owned(), head.to_owned()))?;
            start.id = id;
            Some(head)
        });
        let (entries, has_more) = self.entries(&List::Home, &mut paging).await?;
        let (time, id) = entries.first().map_or((Millis::MIN, ""), Entry::place);
        let head = carried.unwrap_or_else(|| seal(HEAD, time, id));
        let last = entries.last().filter(|_| has_more);
        let next = last.map(|last| paging.cursor_at(last.time, &format!("{}\t{head}", last.id)));
        Ok(HomeSlice { slice: Slice::of(entries, next), head })
    }

    pub async fn count_new(&self, head: &Value) -> Result<usize> {
        let head = head.as_str().and_then(|text| unseal(HEAD, text.trim()));
        let head = head
            .ok_or_else(|| Error::new(Code::InvalidCursor, "countNew takes the head of a page of home."))?;
        if self.actor.is_visitor() {
            return Ok(0);
        }
        self.ports.reads.count_newer(&self.actor, head, MAX_NEW).await
    }

    pub(super) async fn slice(&self, list: &List, mut paging: Paging) -> Result<Slice> {
        let (entries, has_more) = self.entries(list, &mut paging).await?;
        let next = entries.last().filter(|_| has_more).map(|last| paging.cursor_at(last.time, &last.id));
        Ok(Slice::of(entries, next))
    }

    /// A page, and whether the list goes on.
    async fn entries(&self, list: &List, paging: &mut Paging) -> Result<(Vec<Entry>, bool)> {
        if list.is_own() && self.actor.is_visitor() {
            return Ok((Vec::new(), false));
        }
        let mut entries =
            self.ports.reads.list(&self.actor, list, paging.start.take(), paging.limit + 1).await?;
        let has_more = entries.len() > paging.limit;
        entries.truncate(paging.limit);
        Ok((entries, has_more))
    }
}

impl Slice {
    fn of(entries: Vec<Entry>, next: Option<String>) -> Self {
        Self { items: entries.into_iter().map(|entry| entry.item).collect(), next }
    }
}
