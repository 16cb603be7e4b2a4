//! A viewer's inbox, its badge and its settings. Viewers' writes fill it, and so does the application.

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::cursor::{Paging, digest, is_blank};
use super::live::{Delivery, Verdicts};
use super::model::Actor;
use super::writes::Write;
use super::{Viewer, labels, post_id};
use crate::clock::Clock;
use crate::error::{Code, Error, Result, quoted};
use crate::feed::events::News;
use crate::feed::model::{Millis, Post, User};
use crate::feed::names::{Id, MAX_ID_BYTES, user_id};
use crate::feed::page::Cursor;
use crate::feed::rules;
use crate::options::Options;

const BUILT_IN_TYPES: [&str; 7] =
    ["reaction", "reply", "repost", "mention", "follow", "follow_request", "follow_accepted"];

/// As many as an inbox has groups.
const MAX_IDS: usize = 1000;
const MAX_SILENCED_TYPES: usize = 100;
const GROUP_DIGITS: usize = 24;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Notification {
    pub id: String,
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub post: Option<AuthoredPost>,
    pub actors: Vec<User>,
    pub actor_count: u64,
    /// Only a reaction has them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub kinds: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(as = "Option<Value>", optional))]
    pub data: Option<Box<RawValue>>,
    pub at: Millis,
    pub is_unread: bool,
}

#[derive(Clone, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct AuthoredPost {
    #[serde(flatten)]
    pub post: Post,
    pub author: User,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Badge {
    pub unread: usize,
    /// Lies past every group that is there now, and before any later. Its form is the back end's own.
    pub up_to: String,
}

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct NotificationSlice {
    items: Vec<Notification>,
    next: Option<String>,
    #[serde(flatten)]
    badge: Badge,
}

/// The groups to mark as read.
pub enum Selection {
    All,
    UpTo(String),
    Ids(Vec<String>),
}

/// What a viewer wants to hear of besides their followees, and what not.
#[derive(Default)]
pub struct Preferences {
    pub topic_keys: Vec<String>,
    pub space_ids: Vec<String>,
    pub silenced_types: Vec<String>,
}

/// One of the application's own.
pub struct NewNotification {
    pub kind: String,
    /// Hex digits, which are the same for all that form one group.
    pub group: String,
    pub key: Option<String>,
    pub actor: Option<Id>,
    pub post: Option<Id>,
    pub data: Option<Box<RawValue>>,
}

#[async_trait]
pub trait InboxPort: Send + Sync {
    /// Up to `count` groups past `start`, newest first and each with its place. The badge is no newer than they are.
    async fn page(
        &self,
        me: &Actor,
        start: Option<Cursor>,
        count: usize,
    ) -> Result<(Vec<(i64, Notification)>, Badge)>;
    async fn unread(&self, me: &Actor) -> Result<usize>;
    /// Refuses an `up_to` that is no [`Badge`]'s with `invalid_cursor`.
    async fn mark_read(&self, me: &Actor, which: &Selection) -> Result<()>;
    /// Leaves out those who may not see its actor or its post, or have switched its type off.
    async fn notify(&self, users: &[Id], notification: &NewNotification) -> Result<()>;
    async fn preferences(&self, me: &Actor) -> Result<Preferences>;

    /// Says what news of a post changes in the homes of some viewers.
    async fn judge(&self, news: &News, viewers: &[String]) -> Result<Verdicts>;
    /// Reads a new post and who of `users` has it in their feed, in one step. `None` if the post is gone.
    async fn deliver(&self, news: &News, users: &[String]) -> Result<Option<Delivery>>;
}

impl NewNotification {
    /// Its `data` arrives as JSON text.
    pub fn read(given: Value, clock: &Clock) -> Result<Self> {
        let mut options = Options::new("notify", given)?;
        let kind = labels::notification_type(&options.take("type").unwrap_or_default())?.to_owned();
        if BUILT_IN_TYPES.contains(&&*kind) {
            let message = format!("The type {} is built in. Give notify another name.", quoted(&kind));
            return Err(Error::invalid_option(message));
        }
        let mut name = |field| {
            let given = options.take(field);
            given.map(|given| labels::label(field, &given, MAX_ID_BYTES).map(str::to_owned)).transpose()
        };
        let (key, group_by) = (name("key")?, name("groupBy")?);
        let group = group_by.map_or_else(|| clock.random().to_string(), |name| format!("{kind}\t{name}"));
        let notification = Self {
            kind,
            group: digest(&group)[..GROUP_DIGITS].to_owned(),
            key,
            actor: options.text("actorId")?.as_deref().map(user_id).transpose()?,
            post: options.text("postId")?.as_deref().map(post_id).transpose()?,
            data: rules::data("notification", options.text("data")?)?,
        };
        options.finish()?;
        Ok(notification)
    }
}

impl Selection {
    fn read(given: Value) -> Result<Self> {
        if is_blank(&given) {
            return Ok(Self::All);
        } else if !given.is_object() {
            return Ok(Self::UpTo(given.as_str().unwrap_or_default().trim().to_owned()));
        }
        let mut options = Options::new("markRead", given)?;
        let ids = options.take("ids").and_then(|ids| serde_json::from_value::<Vec<String>>(ids).ok());
        options.finish()?;
        match ids {
            None => Err(Error::invalid_option("ids must be an array of notifications' ids.")),
            Some(ids) if ids.len() > MAX_IDS => {
                Err(Error::new(Code::TooLarge, format!("markRead takes up to {MAX_IDS} ids.")))
            }
            Some(ids) => Ok(Self::Ids(ids.iter().map(|id| id.trim().to_owned()).collect())),
        }
    }
}

impl Viewer {
    /// Empty for a visitor.
    pub fn id(&self) -> &str {
        &self.actor.id
    }

    pub async fn notifications(&self, page: Value) -> Result<NotificationSlice> {
        let mut options = Options::new("a page", page)?;
        let mut paging = Paging::read(&mut options, "notifications".into())?;
        options.finish()?;
        if self.actor.is_visitor() {
            return Ok(NotificationSlice::default());
        }
        let (start, limit) = (paging.start.take(), paging.limit);
        let is_first = start.is_none();
        // One more than the page shows whether there is a next.
        let (groups, mut badge) = self.ports.inbox.page(&self.actor, start, limit + 1).await?;
        let last = groups.get(limit - 1).filter(|_| groups.len() > limit);
        let next = last.map(|(place, group)| paging.cursor_at(*place, &group.id));
        let items: Vec<_> = groups.into_iter().take(limit).map(|(_, group)| group).collect();
        // The badge may trail the list, which would show where one page holds all of it.
        if is_first && next.is_none() {
            badge.unread = items.iter().filter(|group| group.is_unread).count();
        }
        Ok(NotificationSlice { items, next, badge })
    }

    pub async fn unread_count(&self) -> Result<usize> {
        if self.actor.is_visitor() { Ok(0) } else { self.ports.inbox.unread(&self.actor).await }
    }

    pub async fn mark_read(&self, which: Value) -> Result<usize> {
        self.ports.inbox.mark_read(self.writer()?, &Selection::read(which)?).await?;
        self.unread_count().await
    }

    pub async fn preferences(&self) -> Result<Preferences> {
        if self.actor.is_visitor() {
            return Ok(Preferences::default());
        }
        self.ports.inbox.preferences(&self.actor).await
    }

    /// The built-in types, and those of the application's that are switched off.
    pub async fn notification_settings(&self) -> Result<BTreeMap<String, bool>> {
        let silenced = self.preferences().await?.silenced_types.into_iter().map(|kind| (kind, false));
        Ok(BUILT_IN_TYPES.into_iter().map(|kind| (kind.to_owned(), true)).chain(silenced).collect())
    }

    pub async fn set_notifications(&self, given: Value) -> Result<()> {
        let me = self.writer()?;
        let misfit = || {
            Error::invalid_option(
                "setNotifications takes true or false for each type, as in { reaction: false }.",
            )
        };
        let mut wanted = BTreeMap::new();
        for (name, value) in given.as_object().ok_or_else(misfit)? {
            let mut value = Options::new("setNotifications", serde_json::json!({ "value": value }))?;
            if let Some(is_on) = value.boolean("value").map_err(|_| misfit())? {
                wanted.insert(labels::notification_type(&name.as_str().into())?.to_owned(), is_on);
            }
        }
        let silenced = self.preferences().await?.silenced_types;
        let staying = silenced.iter().filter(|kind| !wanted.contains_key(*kind)).count();
        if wanted.len().max(staying + wanted.values().filter(|is_on| !**is_on).count()) > MAX_SILENCED_TYPES {
            let message = format!("A user can switch off up to {MAX_SILENCED_TYPES} types of notification.");
            return Err(Error::new(Code::TooLarge, message));
        }
        for (kind, is_on) in &wanted {
            self.ports.writes.write(me, Write::Silence { kind, is_on: !is_on }).await?;
        }
        Ok(())
    }
}
