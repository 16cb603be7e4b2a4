//! What producers and consumers need from storage.
//!
//! A first delivery lives in the group's pending list. An entry that needs a second one, or must wait for its key or
//! a limit, leaves that list and has a record with its state. So whoever can still acknowledge an entry owns it, and the
//! common case needs no script.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::adding::{Added, NewEntry};
use super::rules::Rules;
use super::timers::{MovePort, TimerPort};
use super::{Entry, EntryId};
use crate::error::Result;

#[async_trait]
pub trait StreamPort: ConsumerPort {
    /// Stores the entries in order, and gives each one's id or error. With `whole`, a batch that does not fit
    /// in the client's queue is refused whole, and not from the first entry that does not.
    /// `token` is unique to the call.
    async fn append(&self, entries: &[NewEntry<'_>], whole: bool, token: u128) -> Vec<Result<Added>>;

    /// The words of a command that does the same for one entry, among a user's own commands.
    fn append_command(&self, entry: &NewEntry<'_>) -> Vec<Vec<u8>>;

    fn timers(&self, stream: &str) -> Arc<dyn TimerPort>;

    async fn exists(&self, stream: &str) -> Result<bool>;

    async fn group_exists(&self, stream: &str, group: &str) -> Result<bool>;

    /// Creates the stream too. An existing group is a `BUSYGROUP` refusal.
    async fn create_group(&self, stream: &str, group: &str, start: Start) -> Result<()>;
}

/// What a consumer needs. A job queue has this too.
pub trait ConsumerPort: Send + Sync {
    fn mover(&self, stream: &str) -> Arc<dyn MovePort>;

    fn group(&self, stream: &str, member: &Member) -> Arc<dyn GroupPort>;

    /// Whether it is known that one read cannot name streams of two slots. A server may also say so by `CROSSSLOT`.
    fn is_sharded(&self) -> bool;

    fn slot(&self, stream: &str) -> u16;

    /// With `is_dedicated` it has a connection of its own, and so may block.
    fn reader(&self, member: &Member, is_dedicated: bool) -> Arc<dyn Reader>;
}

/// Where a new group starts.
#[derive(Clone, Copy)]
pub enum Start {
    After(EntryId),
    End,
}

impl Start {
    pub fn from_user(id: &str) -> Result<Self> {
        if matches!(id.trim(), ">" | "$") { Ok(Self::End) } else { EntryId::from_user(id).map(Self::After) }
    }
}

/// One consumer of a group. Its JSON is what scripts are given.
#[derive(Clone, Serialize)]
pub struct Member {
    #[serde(skip)]
    pub group: String,
    /// Replicas may share this.
    pub name: String,
    /// No other consumer has this, and it holds no space.
    pub instance: String,
    /// How many handlers it runs at once.
    pub concurrency: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rules: Option<Rules>,
}

/// Both methods return within `block`, or at once if that is zero. Streams are known by their place in `streams`.
#[async_trait]
pub trait Reader: Send + Sync {
    /// Up to `count` never-delivered entries from each stream. It may return sooner once `stop` is set.
    /// Dropping it can strand entries. Given a position for each stream in `after`, it blocks as `watch` does, and
    /// reads the moment that ends.
    async fn read(
        &self,
        streams: &[Arc<str>],
        after: &[Position],
        count: usize,
        block: Duration,
        stop: &CancellationToken,
    ) -> Result<Read>;

    /// Waits for news, and takes nothing.
    async fn watch(&self, streams: &[(Arc<str>, Position)], block: Duration) -> Result<Vec<(usize, News)>>;
}

#[derive(Default)]
pub struct Read {
    pub batches: Vec<(usize, Vec<Entry>)>,
    /// What ended the watch before it, if there was one.
    pub news: Vec<(usize, News)>,
}

/// What a watcher has seen of a stream.
#[derive(Clone, Copy)]
pub struct Position {
    /// The last entry that the group has read. With `None`, entries are no news.
    pub entry: Option<EntryId>,
    /// The stream's last wake-up signal, which is sent when something falls due sooner than a watcher could know.
    pub signal: EntryId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum News {
    Entry,
    Signal,
}

/// One member's dealings with one stream. Each step is atomic, and all times are on the back end's clock.
/// None is refused because the client's queue is full.
#[async_trait]
pub trait GroupPort: Send + Sync {
    /// Creates the group if it is missing, and records that the member is alive. With `sets_limits`,
    /// the figures of the member's limits become the group's.
    async fn join(&self, start: Start, sets_limits: bool) -> Result<Joined>;

    /// Puts some of the entries that were left under the member's name at the head of the waiting ones.
    async fn recover(&self, recovery: &Recovery) -> Result<Recovered>;

    /// Records that the member is alive, and says what there is to claim. It takes nothing.
    async fn poll(&self, poll: &Poll) -> Result<QueueStatus>;

    /// Leases entries that are due and, for a member with rules or in an ordered group, new ones that the rules let start.
    async fn claim(&self, claim: &Claim) -> Result<Claimed>;

    /// Records that the member is alive, and renews its leases.
    async fn renew(&self, leases: &[Lease]) -> Result<Renewed>;

    /// Records that entries have started. Until then, or until it is settled or reclaimed, each has a permit reserved.
    /// Safe to repeat.
    async fn note_starts(&self, starts: &[(Lease, Arc<str>)]) -> Result<QueueStatus>;

    /// Finishes first deliveries, with no questions asked.
    async fn acknowledge(&self, ids: &[EntryId]) -> Result<()>;

    /// The same, but for any that another program has claimed.
    async fn acknowledge_unclaimed(&self, ids: &[EntryId]) -> Result<()>;

    /// Applies each verdict whose lease is still held, in order. Safe to repeat.
    async fn settle(&self, settlements: &[Settlement]) -> Result<Settled>;

    /// Forgets members, and names that own nothing, that have been silent for this long.
    async fn sweep(&self, silence: Duration) -> Result<()>;

    /// Sends the stream's wake-up signal, which ends every watch of it.
    async fn signal(&self) -> Result<()>;

    async fn leave(&self) -> Result<()>;

    /// What the group has yet to start. It changes nothing.
    async fn prospects(&self) -> Result<Prospects>;

    /// Whether anything is unread, running or due, with any member. It changes nothing. Without `waits_for_limits`,
    /// entries that only a rate limit holds back do not count.
    async fn has_work(&self, waits_for_limits: bool) -> Result<bool>;
}

#[derive(Default)]
pub struct Prospects {
    /// Until the stream's first timer or tick is due.
    pub timers_due: Option<Duration>,
    pub has_unread: bool,
    /// Until the first entry that waits is due.
    pub next_due: Option<Duration>,
}

pub struct Joined {
    pub created_group: bool,
    /// Another member has used this name, and has not left.
    pub has_namesake: bool,
    pub at: u64,
    /// As in [`QueueStatus`].
    pub is_ordered: bool,
}

#[derive(Clone, Copy)]
pub struct Recovery {
    /// Entries renewed after this time have a live owner.
    pub renewed_by: u64,
    /// How long an entry must have gone unrenewed to count as left behind.
    pub silence: Duration,
    /// If set, recovery counts as a stall, under this limit.
    pub max_stalls: Option<u32>,
}

pub struct Recovered {
    pub count: u64,
    /// Some entries are neither renewed nor recovered yet.
    pub has_undecided: bool,
}

pub struct Poll {
    pub claim_after: Duration,
    /// The member counts as seen until this much later, since it may not look again before.
    pub absence: Duration,
    pub wants_position: bool,
}

#[derive(Default)]
pub struct QueueStatus {
    pub is_paused: bool,
    /// A live member names an order key, so every member must claim new entries, and none may read them.
    pub is_ordered: bool,
    /// Until something can be claimed or, in a pause, until that ends.
    pub next_due: Option<Duration>,
    /// That entry was recovered, handed back or stalled, so it should run before any new one.
    pub is_urgent: bool,
    pub has_poison: bool,
    /// Some lease has gone unrenewed for `claim_after`.
    pub has_expired: bool,
    /// Some consumer holds an entry. It is known only with the position.
    pub has_leases: bool,
    pub position: Option<Position>,
    /// A limit keeps entries that could otherwise run now.
    pub holds_back: bool,
    /// Until the stream's first timer or tick is due. Only a poll says.
    pub timers_due: Option<Duration>,
}

pub struct Claim {
    pub token: Arc<str>,
    /// If set, leases that have gone unrenewed for this long are taken over first.
    pub reclaim_after: Option<Duration>,
    pub max_stalls: u32,
    pub want: Want,
    /// How many entries may be given behind another of their key. With `None`, a key's entries come one at a time.
    pub followers: Option<usize>,
    /// The handlers finish a run as fast as claims bring it, so a free slot is no reason to read far past a deep key.
    pub keeps_up: bool,
    /// How many new entries are safe to read before their sizes are known.
    pub first_read: usize,
    /// How many entries one handler takes.
    pub per_slot: usize,
    /// How many more fit in the batch that is being gathered, which has its slot already.
    pub in_slot: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    /// Up to `count` due entries, and about `bytes` of them, of which up to `stalled` have just stalled.
    Due { count: usize, stalled: usize, bytes: usize },
    /// One entry that a further stall would make a dead letter. These wait apart from the others.
    Poison,
}

#[derive(Default)]
pub struct Claimed {
    pub at: u64,
    pub entries: Vec<Taken>,
    /// Entries whose bodies are gone. The group has dropped them.
    pub lost: Vec<EntryId>,
    /// The next entry has just stalled, and the claim allowed for no more of those.
    pub needs_free_slot: bool,
    /// The order's key, if an entry had no value for it.
    pub lacks_order_key: Option<String>,
    /// An entry had no value for the rate limit's.
    pub lacks_rate_key: bool,
    pub status: QueueStatus,
}

/// An entry that a read or a claim has given.
pub struct Taken {
    pub entry: Entry,
    /// `None` for a first delivery.
    pub history: Option<Box<History>>,
    /// The label of its key, if it is part of a run.
    pub key: Option<Arc<str>>,
    /// It may start only when the entry that was given before it for that key has succeeded.
    pub follows: bool,
    /// The label under which a rate limit counts its start.
    pub rate: Option<Arc<str>>,
}

impl From<Entry> for Taken {
    fn from(entry: Entry) -> Self {
        Self { entry, history: None, key: None, follows: false, rate: None }
    }
}

/// What has happened to an entry so far.
#[derive(Clone, Default)]
pub struct History {
    /// The error of the attempt that has just failed, as its handler's side described it. It is stored, and not read back.
    pub error_details: String,
    pub failures: u32,
    pub stalls: u32,
    /// When each finished retry began.
    pub retried_at: Vec<u64>,
    /// It would have died of a failure that its whole batch shared.
    pub runs_alone: bool,
}

/// The right to settle one delivery.
#[derive(Clone)]
pub struct Lease {
    pub id: EntryId,
    /// Unique to the read or claim that made the delivery.
    pub token: Arc<str>,
}

pub struct Renewed {
    pub states: Vec<LeaseState>,
    /// Another member of the group is alive.
    pub has_peers: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LeaseState {
    Lost,
    Pending,
    Tracked,
}

#[derive(Clone)]
pub struct Settlement {
    pub lease: Lease,
    pub verdict: Verdict,
}

#[derive(Clone)]
pub enum Verdict {
    Done,
    /// An outcome that only a job queue's port understands.
    Answer(Arc<[u8]>),
    /// Acknowledged on the user's word, whoever holds it. If a consumer does, it keeps its key's lock and its slot until
    /// that sends any verdict, or loses the lease.
    Dismissed,
    /// Never started, so it is due again at once.
    HandBack,
    Retry {
        after: Duration,
        history: History,
        /// Nothing else of the group starts until then.
        pauses_group: bool,
    },
    Dead {
        entry: Entry,
        /// The back end copies the body from the stream. It is sent only once that has proved impossible.
        sends_body: bool,
        error: String,
        history: History,
    },
}

pub struct Settled {
    pub applied: Vec<Applied>,
    /// An entry that was held behind one of these can now be claimed.
    pub has_freed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Applied {
    /// The lease was lost.
    No,
    Yes,
    /// Nothing was done, since the dead letter's entry is no longer in the stream.
    NeedsBody,
}
