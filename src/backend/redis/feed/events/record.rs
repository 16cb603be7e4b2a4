//! The hash in which a store remembers its events stream, and how long that keeps an entry.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use redis::Value;

use crate::backend::redis::connection::Effect;
use crate::backend::redis::feed::reply::{flag, optional};
use crate::backend::redis::feed::shards::Shards;
use crate::backend::redis::lua::feed_events as lua;
use crate::backend::redis::{Link, reply};
use crate::duration::millis;
use crate::error::{Error, Result, quoted};
use crate::feed::{EventSettings, MaxAge};

/// In the order in which `record-events.lua` gives them too.
const FIELDS: [&str; 4] = ["stream", "maxAge", "inherited", "marked"];

pub struct EventRecord {
    link: Arc<Link>,
    key: Vec<u8>,
}

pub struct Recorded {
    pub stream: String,
    pub max_age: MaxAge,
    /// The stream had entries before it was recorded.
    pub is_inherited: bool,
    /// Every shard has `has-events`.
    is_marked: bool,
}

impl EventRecord {
    pub fn new(link: Arc<Link>, prefix: &str) -> Self {
        Self { key: link.key(format!("{prefix}event-settings")), link }
    }

    pub async fn read(&self) -> Result<Option<Recorded>> {
        let command = redis::cmd("HMGET").arg(&self.key).arg(&FIELDS).take();
        recorded(self.link.run(Effect::Repeatable, command).await?)
    }

    /// Gives what is recorded afterwards, which is untouched if it names another stream. It only reads if nothing is new.
    pub async fn write(&self, wanted: &EventSettings, shards: &Shards) -> Result<Recorded> {
        let mut recorded = match self.read().await? {
            Some(recorded) => recorded,
            None => self.create(wanted).await?,
        };
        let max_age = wanted.max_age.unwrap_or(recorded.max_age);
        if recorded.stream == wanted.stream && (!recorded.is_marked || max_age != recorded.max_age) {
            let marks = shards.all().iter().map(|shard| shard.run(&lua::MARK_EVENTS, &[] as &[&str]));
            try_join_all(marks.collect::<Vec<_>>()).await?;
            recorded = self.run("update", wanted, wanted.max_age, false).await?;
        }
        Ok(recorded)
    }

    /// For a shard that has `has-events` although nothing is recorded.
    pub fn missing(&self) -> Error {
        Error::server(format!(
            "The store has events, but {} is gone. Open the store with events, the stream's name.",
            quoted(&String::from_utf8_lossy(&self.key))
        ))
    }

    /// A stream that is in use already gets no default age, since nobody has asked for its entries to go.
    async fn create(&self, wanted: &EventSettings) -> Result<Recorded> {
        let length = redis::cmd("XLEN").arg(self.link.key(&wanted.stream)).take();
        let is_inherited = reply::number(self.link.run(Effect::Repeatable, length).await?)? > 0;
        let default = if is_inherited { MaxAge::Unlimited } else { MaxAge::DEFAULT };
        self.run("create", wanted, wanted.max_age.or(Some(default)), is_inherited).await
    }

    async fn run(
        &self,
        step: &str,
        wanted: &EventSettings,
        max_age: Option<MaxAge>,
        is_inherited: bool,
    ) -> Result<Recorded> {
        let max_age = optional(max_age.map(|age| age.limit().map_or(0, millis)));
        let args = (step, &wanted.stream, max_age, flag(is_inherited));
        recorded(self.link.eval(&lua::RECORD_EVENTS, &[&self.key], &args).await?)?
            .ok_or_else(|| self.missing())
    }
}

fn recorded(fields: Value) -> Result<Option<Recorded>> {
    let [stream, max_age, inherited, marked] =
        reply::tuple(fields)?.map(|field| reply::optional(field, reply::text));
    let Some(stream) = stream? else { return Ok(None) };
    let max_age = match max_age?.and_then(|digits| digits.parse().ok()) {
        None | Some(0) => MaxAge::Unlimited,
        Some(ms) => MaxAge::Limited(Duration::from_millis(ms)),
    };
    let is_set = |field: Option<String>| field.as_deref() == Some(flag(true));
    Ok(Some(Recorded { stream, max_age, is_inherited: is_set(inherited?), is_marked: is_set(marked?) }))
}
