//! Subscriptions to a user's feed or to a viewer's home and inbox, served from the events stream.
//!
//! A subscriber is either *attached*, and served by the one reader that all share, or *behind*, and reads the
//! stream alone, a page at a time, until it can attach. JavaScript asks for every read, so nothing piles up.

mod audience;
mod change;
mod round;
mod subscriber;

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared, try_join_all};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::Semaphore;

use self::audience::{Audience, Pace};
use self::change::{Change, Event, interest};
pub use self::round::{Key, Round};
use self::subscriber::Subscriber;
use super::events::{EventPort, Extent, Position, Reach};
use super::model::Side;
use super::names::{Id, user_id};
use super::page::IdPage;
use super::port::Port;
use super::viewer::Viewer;
use crate::clock::Clock;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::stream::{Entry, EntryId};

/// The most entries in one read.
const PAGE: usize = 256;
/// Finite, so that a dead connection or a deleted stream is noticed.
const BLOCK: Duration = Duration::from_secs(2);
/// The shared reader waits this long after events that brought no post, so that a run of likes costs few reads.
const PAUSE: Duration = Duration::from_millis(10);
/// How many subscribers may read for themselves at once. Thousands return together after a restart.
const LONE_READS: usize = 32;

pub struct Live {
    feed: Arc<dyn Port>,
    events: Arc<dyn EventPort>,
    prefix: String,
    clock: Clock,
    lone_reads: Semaphore,
    last_extent: Mutex<Option<ExtentRequest>>,
    state: Mutex<State>,
}

type ExtentRequest = Shared<BoxFuture<'static, Result<Extent>>>;

#[derive(Default)]
struct State {
    behind: HashMap<Key, Subscriber>,
    /// `None` while nobody is attached.
    audience: Option<Audience>,
}

impl State {
    fn with_audience<T>(&mut self, change: impl FnOnce(&mut Audience) -> T) -> Option<T> {
        let result = self.audience.as_mut().map(change);
        self.audience.take_if(|audience| audience.is_empty());
        result
    }
}

struct Stretch {
    events: Vec<(EntryId, Change)>,
    end: Position,
    is_last: bool,
}

impl Live {
    pub(super) fn new(feed: Arc<dyn Port>, events: Arc<dyn EventPort>, prefix: String, clock: Clock) -> Self {
        Self {
            feed,
            events,
            prefix,
            clock,
            last_extent: Mutex::default(),
            lone_reads: Semaphore::new(LONE_READS),
            state: Mutex::default(),
        }
    }

    /// Adds a subscriber, who starts behind. Gives the position at which it starts. `user` is ignored for a viewer.
    pub async fn join(&self, key: Key, user: &str, viewer: Option<Viewer>, options: Value) -> Result<String> {
        let mut options = Options::new(if viewer.is_some() { "live" } else { "subscribe" }, options)?;
        // An absent Last-Event-ID often arrives as an empty string.
        let after = options.text("after")?.filter(|after| !after.trim().is_empty());
        let after = after.as_deref().map(EntryId::from_user).transpose()?;
        options.ignore(&["signal"]);
        options.finish()?;
        let user = match &viewer {
            Some(viewer) => Id::stored(viewer.id().to_owned()),
            None => user_id(user)?,
        };

        let mut extent = self.shared_extent().await?;
        let _turn = self.lone_reads.acquire().await;
        // The shared answer can be older than an id that another process gave out.
        if after.is_some_and(|id| id > extent.last) {
            extent = self.events.extent().await?;
        }
        let interests =
            if user.is_empty() { Vec::new() } else { self.interests(&user, viewer.as_ref()).await? };
        let position =
            after.filter(|id| *id != extent.last).map_or(extent.end(), |id| Position { id, passed: 0 });
        extent.check(position)?;
        let subscriber = Subscriber {
            user: Arc::from(&*user),
            is_viewer: viewer.is_some(),
            interests: interests.into_iter().map(Arc::from).collect(),
            joined_at: extent.last,
            position,
            is_current: position == extent.end(),
        };
        self.state.lock().behind.insert(key, subscriber);
        Ok(position.id.to_string())
    }

    async fn interests(&self, user: &Id, viewer: Option<&Viewer>) -> Result<Vec<String>> {
        let everyone = IdPage { limit: usize::MAX, after: String::new() };
        let followees = self.feed.edges(user, Side::Following, &everyone).await?;
        let Some(viewer) = viewer else { return Ok(followees) };
        let mut interests = vec![interest::ANY_HOME.to_owned(), interest::user(user), interest::own(user)];
        let preferences = viewer.preferences().await?;
        interests.extend(followees.iter().map(|id| interest::user(id)));
        interests.extend(
            preferences
                .topic_keys
                .iter()
                .flat_map(|key| [interest::topic(key), interest::bucket_of_topic(key)]),
        );
        interests.extend(preferences.space_ids.iter().map(|id| interest::space(id)));
        Ok(interests)
    }

    /// Reads one page for a subscriber who is behind.
    pub async fn catch_up(&self, key: Key) -> Result<Round> {
        let _turn = self.lone_reads.acquire().await;
        let Some(position) = self.state.lock().behind.get(&key).map(|subscriber| subscriber.position) else {
            return Ok(Round::default());
        };
        let stretch = self.read_from(position).await?;
        let mut state = self.state.lock();
        let Some(subscriber) = state.behind.get_mut(&key) else { return Ok(Round::default()) };
        let round = subscriber.replay(key, &stretch.events);
        (subscriber.position, subscriber.is_current) = (stretch.end, stretch.is_last);
        Ok(round)
    }

    /// Hands a subscriber to the shared reader, and gives the posts up to there. `None` if it is too far behind.
    pub fn attach(&self, key: Key) -> Result<Option<Round>> {
        let State { behind, audience } = &mut *self.state.lock();
        let subscriber = behind.remove(&key).ok_or_else(Error::closed)?;
        if !audience.as_ref().map_or(subscriber.is_current, |audience| audience.is_in_reach_of(&subscriber)) {
            behind.insert(key, subscriber);
            return Ok(None);
        }
        Ok(Some(audience.get_or_insert_with(|| Audience::new(subscriber.position)).admit(key, subscriber)))
    }

    /// Leaves a subscriber behind, at the end of the last round.
    pub fn detach(&self, key: Key) {
        let mut state = self.state.lock();
        if let Some(subscriber) = state.with_audience(|audience| audience.remove(key)).flatten() {
            state.behind.insert(key, subscriber);
        }
    }

    pub fn leave(&self, key: Key) {
        self.detach(key);
        self.state.lock().behind.remove(&key);
    }

    /// The shared read. It waits until there are new entries, or nobody is attached. It fails only if it is
    /// worth repeating: any other failure is part of the round.
    pub async fn next_round(&self) -> Result<Round> {
        let start = |audience: &mut Audience| (audience.position, audience.pace, audience.disbanded.clone());
        let start = self.state.lock().with_audience(start);
        let Some((position, pace, disbanded)) = start else { return Ok(Round::default()) };
        let read = disbanded.run_until_cancelled(self.wait_and_read(position, pace)).await;
        let mut state = self.state.lock();
        let round = match read.filter(|_| !disbanded.is_cancelled()) {
            None => None,
            Some(Ok(stretch)) => {
                state.with_audience(|audience| audience.advance(stretch.events, stretch.end, stretch.is_last))
            }
            Some(Err(error)) if error.retryable => return Err(error),
            Some(Err(error)) => state.with_audience(|audience| audience.fail(error)),
        };
        Ok(round.unwrap_or_default())
    }

    pub async fn topics(&self, user: &str, refs: &[String]) -> Result<Vec<String>> {
        if refs.is_empty() { Ok(Vec::new()) } else { self.events.topics(user, refs).await }
    }

    /// Those who join while a request is under way take its answer. That can only start them earlier.
    fn shared_extent(&self) -> ExtentRequest {
        let mut last = self.last_extent.lock();
        last.take_if(|request| request.peek().is_some());
        let events = self.events.clone();
        last.get_or_insert_with(|| async move { events.extent().await }.boxed().shared()).clone()
    }

    async fn wait_and_read(&self, position: Position, pace: Pace) -> Result<Stretch> {
        if pace == Pace::Pause {
            self.clock.sleep(PAUSE).await;
        }
        let (mut waits, mut failures) = (pace != Pace::Read, 0);
        loop {
            // The wait only saves polling. If its failure matters, the read fails too.
            if waits && self.events.wait(position.id, BLOCK).await.is_err() {
                failures += 1;
                self.clock.sleep(self.clock.backoff(failures)).await;
            }
            let stretch = self.read_from(position).await?;
            if stretch.end != position {
                return Ok(stretch);
            }
            waits = true;
        }
    }

    async fn read_from(&self, position: Position) -> Result<Stretch> {
        let (entries, extent) = self.events.read(position.id, PAGE).await?;
        extent.check(position)?;
        let end = extent.advance(position, &entries);
        let changes: Vec<_> = entries.iter().map(|entry| self.changes_in(entry)).collect();
        let events = try_join_all(changes).await?.into_iter().flatten().collect();
        Ok(Stretch { events, end, is_last: end == extent.end() })
    }

    async fn changes_in(&self, entry: &Entry) -> Result<Vec<(EntryId, Change)>> {
        let Some(event) = Event::of(&entry.fields, &self.prefix) else { return Ok(Vec::new()) };
        let topics = match event.topic_refs() {
            Some((user, refs)) => self.topics(user, &refs).await?,
            None => event.stored_topics(),
        };
        let reach = match event.suspended_user() {
            Some(user) => self.events.reach(user).await?,
            None => Reach::default(),
        };
        Ok(event.changes(&topics, &reach).into_iter().flatten().map(|change| (entry.id, change)).collect())
    }
}
