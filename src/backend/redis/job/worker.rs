//! A queue as a worker's scheduler sees it: a stream whose group gives every entry by a claim.
//!
//! An entry's id is its job's run, and its fields are that run, the record and the input.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use redis::Value;
use serde::Deserialize;
use serde_json::json;
use ulid::Ulid;

use super::{RedisQueue, flags, scripts, texts};
use crate::backend::redis::connection::Link;
use crate::backend::redis::reply;
use crate::backend::redis::script::Script;
use crate::backend::redis::stream::RedisStreams;
use crate::backend::redis::stream::scripts::flag;
use crate::clock::Clock;
use crate::duration::millis;
use crate::error::{Error, Result};
use crate::job::maintenance::{self, Maintenance};
use crate::job::port::script_json;
use crate::job::queue_of;
use crate::job::worker::{JobNotice, Worker};
use crate::stream::port::{
    Applied, Claim, Claimed, ConsumerPort, GroupPort, Joined, Lease, LeaseState, Member, Poll, Position,
    Prospects, QueueStatus, Reader, Recovered, Recovery, Renewed, Settled, Settlement, Start, Taken, Verdict,
    Want,
};
use crate::stream::timers::MovePort;
use crate::stream::{Entry, EntryId};

/// Keeps each script short.
const MAX_CLAIM: usize = 256;
const HAND_BACK: &[u8] = br#"{"is":"back"}"#;

pub struct RedisWorker {
    pub link: Arc<Link>,
    pub worker: Arc<Worker>,
    pub clock: Clock,
}

impl RedisWorker {
    fn streams(&self) -> RedisStreams {
        RedisStreams(self.link.clone())
    }
}

impl ConsumerPort for RedisWorker {
    fn mover(&self, stream: &str) -> Arc<dyn MovePort> {
        let queue = Arc::new(RedisQueue::new(self.link.clone(), queue_of(stream)));
        Arc::new(Maintenance { queue, clock: self.clock.clone() })
    }

    fn group(&self, stream: &str, member: &Member) -> Arc<dyn GroupPort> {
        let (name, worker) = (queue_of(stream), self.worker.clone());
        let kinds = worker.handlers.lock().get(name).cloned();
        Arc::new(WorkerInQueue {
            queue: RedisQueue::new(self.link.clone(), name),
            name: name.to_owned(),
            identity: script_json(
                &json!({ "instance": member.instance, "kinds": kinds, "limits": worker.limits }),
            ),
            worker,
        })
    }

    fn is_sharded(&self) -> bool {
        self.streams().is_sharded()
    }

    fn slot(&self, stream: &str) -> u16 {
        self.streams().slot(stream)
    }

    fn reader(&self, member: &Member, is_dedicated: bool) -> Arc<dyn Reader> {
        self.streams().reader(member, is_dedicated)
    }
}

struct WorkerInQueue {
    queue: RedisQueue,
    name: String,
    /// The worker, as JSON.
    identity: String,
    worker: Arc<Worker>,
}

/// As `lua/lib/status.lua` gives it. Times are in milliseconds.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    now: u64,
    is_paused: bool,
    /// Until a job can be claimed or, in a pause, until that ends.
    wait: Option<u64>,
    maintenance_in: Option<u64>,
    has_poison: bool,
    has_leases: bool,
    has_expired: bool,
    needs_free_slot: bool,
    /// Under a rate limit, the starts of leased jobs must be noted.
    has_permits: bool,
    /// A job of the worker's kinds is waiting, whether or not a limit holds it back.
    has_waiting: bool,
    has_messages: bool,
    signal: Option<String>,
    entry: Option<String>,
}

impl Status {
    fn read(reply: Value) -> Result<Self> {
        serde_json::from_slice(&reply::bytes(reply)?).map_err(|_| reply::unexpected("a queue's status"))
    }

    fn can_start(&self) -> bool {
        self.has_poison || self.wait == Some(0)
    }

    fn for_scheduler(&self) -> QueueStatus {
        let id = |text: &Option<String>| text.as_deref().and_then(EntryId::parse);
        QueueStatus {
            is_paused: self.is_paused,
            is_ordered: true,
            next_due: self.wait.map(Duration::from_millis),
            has_poison: self.has_poison,
            has_expired: self.has_expired,
            has_leases: self.has_leases,
            position: id(&self.signal).map(|signal| Position { entry: id(&self.entry), signal }),
            timers_due: self.maintenance_in.map(Duration::from_millis),
            ..QueueStatus::default()
        }
    }
}

impl WorkerInQueue {
    async fn run(&self, script: &Script, options: serde_json::Value) -> Result<Value> {
        self.queue.run_reserved(script, (&self.identity, script_json(&options))).await
    }

    async fn status(&self) -> Result<Status> {
        Status::read(self.run(&scripts::PROSPECTS, json!({})).await?)
    }

    fn tell_cancelled(&self, runs: Value) -> Result<()> {
        let runs = texts(runs)?;
        if !runs.is_empty() {
            (self.worker.notify)(JobNotice::Cancelled { runs });
        }
        Ok(())
    }
}

#[async_trait]
impl GroupPort for WorkerInQueue {
    async fn join(&self, _: Start, sets_limits: bool) -> Result<Joined> {
        // Only joining refuses a server that evicts. Work that is in hand can always be settled.
        let storing = RedisQueue { link: self.queue.link.for_storing(), ..self.queue.clone() };
        let poll = json!({ "claimAfter": 0, "absence": 0, "setsLimits": sets_limits });
        let [status, _] =
            reply::tuple(storing.run_reserved(&scripts::POLL, (&self.identity, poll.to_string())).await?)?;
        Ok(Joined {
            created_group: false,
            has_namesake: false,
            at: Status::read(status)?.now,
            is_ordered: true,
        })
    }

    async fn recover(&self, recovery: &Recovery) -> Result<Recovered> {
        let recovered = self.run(&scripts::RECOVER, json!({ "renewedBy": recovery.renewed_by })).await?;
        let [count, has_more] = reply::tuple(recovered)?;
        Ok(Recovered { count: reply::number(count)?, has_undecided: flag(has_more)? })
    }

    async fn poll(&self, poll: &Poll) -> Result<QueueStatus> {
        let options = json!({ "claimAfter": millis(poll.claim_after), "absence": millis(poll.absence) });
        let [status, cancelled] = reply::tuple(self.run(&scripts::POLL, options).await?)?;
        self.tell_cancelled(cancelled)?;
        Ok(Status::read(status)?.for_scheduler())
    }

    async fn claim(&self, claim: &Claim) -> Result<Claimed> {
        let (count, free, bytes) = match claim.want {
            Want::Due { count, stalled, bytes } => (count, stalled, bytes),
            Want::Poison => (1, 1, 1),
        };
        let options = json!({
            "token": &*claim.token,
            "count": count.min(MAX_CLAIM),
            "free": free,
            "bytes": bytes,
            "isPoison": claim.want == Want::Poison,
            "reclaimAfter": claim.reclaim_after.map(millis),
            "maxStalls": claim.max_stalls,
        });
        let [status, cancelled, stalled, leased] = reply::tuple(self.run(&scripts::CLAIM, options).await?)?;
        self.tell_cancelled(cancelled)?;
        let jobs: Vec<_> = threes(texts(stalled)?).collect();
        if !jobs.is_empty() {
            (self.worker.notify)(JobNotice::Stalled { queue: self.name.clone(), jobs });
        }
        let status = Status::read(status)?;
        let rate = status.has_permits.then(Arc::<str>::default);
        let with_rate = |job| Ok(Taken { rate: rate.clone(), ..taken(job)? });
        Ok(Claimed {
            at: status.now,
            entries: threes(texts(leased)?).map(with_rate).collect::<Result<_>>()?,
            needs_free_slot: status.needs_free_slot,
            status: status.for_scheduler(),
            ..Claimed::default()
        })
    }

    async fn renew(&self, leases: &[Lease]) -> Result<Renewed> {
        let members: Vec<_> = leases.iter().map(|lease| run_of(lease.id) + &lease.token).collect();
        let renewed = self.queue.run_reserved(&scripts::RENEW, (&self.identity, members)).await?;
        let [held, workers, cancelled] = reply::tuple(renewed)?;
        self.tell_cancelled(cancelled)?;
        let state = |is_held| if is_held { LeaseState::Tracked } else { LeaseState::Lost };
        Ok(Renewed {
            states: flags(held)?.into_iter().map(state).collect(),
            has_peers: reply::number(workers)? > 1,
        })
    }

    async fn settle(&self, settlements: &[Settlement]) -> Result<Settled> {
        let rows: Vec<_> = settlements
            .iter()
            .map(|Settlement { lease, verdict }| {
                (run_of(lease.id), &*lease.token, verdict_and_value(verdict))
            })
            .collect();
        let stands = flags(self.queue.run_reserved(&scripts::SETTLE, &rows).await?)?;
        let applied = stands.iter().map(|&stands| if stands { Applied::Yes } else { Applied::No }).collect();

        let announced = rows.into_iter().zip(stands).filter(|(row, _)| !row.2.0.is_empty());
        let runs: Vec<_> = announced.map(|(row, stands)| (row.0, stands)).collect();
        if !runs.is_empty() {
            (self.worker.notify)(JobNotice::Settled { runs });
        }
        Ok(Settled { applied, has_freed: false })
    }

    async fn sweep(&self, silence: Duration) -> Result<()> {
        self.run(&scripts::LEAVE, json!({ "silence": millis(silence) })).await.map(drop)
    }

    async fn signal(&self) -> Result<()> {
        self.queue.run_reserved(&scripts::SIGNAL, None::<u8>).await.map(drop)
    }

    async fn leave(&self) -> Result<()> {
        // This may be the queue's last worker, and parents in other queues wait for its children's reports.
        let carried = maintenance::carry_all(Arc::new(self.queue.clone())).await;
        self.run(&scripts::LEAVE, json!({})).await.and(carried)
    }

    async fn prospects(&self) -> Result<Prospects> {
        let status = self.status().await?;
        Ok(Prospects {
            has_unread: status.can_start(),
            next_due: status.wait.filter(|wait| *wait > 0).map(Duration::from_millis),
            timers_due: status.maintenance_in.map(Duration::from_millis),
        })
    }

    async fn has_work(&self, waits_for_limits: bool) -> Result<bool> {
        let status = self.status().await?;
        let is_held = status.has_waiting && (waits_for_limits || status.is_paused);
        let is_due = status.maintenance_in == Some(0) || (status.has_messages && waits_for_limits);
        Ok(status.has_leases || status.can_start() || is_held || is_due)
    }

    async fn note_starts(&self, starts: &[(Lease, Arc<str>)]) -> Result<QueueStatus> {
        let leases: Vec<_> = starts.iter().map(|(lease, _)| (run_of(lease.id), &*lease.token)).collect();
        let status = self.queue.run_reserved(&scripts::NOTE_STARTS, (&self.identity, leases)).await?;
        Ok(Status::read(status)?.for_scheduler())
    }

    // The scheduler asks for these only where entries are read.

    async fn acknowledge(&self, _: &[EntryId]) -> Result<()> {
        Err(Error::internal("A job was acknowledged"))
    }

    async fn acknowledge_unclaimed(&self, ids: &[EntryId]) -> Result<()> {
        self.acknowledge(ids).await
    }
}

fn run_of(id: EntryId) -> String {
    Ulid::from((id.ms, id.sequence)).to_string()
}

fn threes(texts: Vec<String>) -> impl Iterator<Item = (String, String, String)> {
    let mut texts = texts.into_iter();
    std::iter::from_fn(move || Some((texts.next()?, texts.next()?, texts.next()?)))
}

fn taken((run, record, input): (String, String, String)) -> Result<Taken> {
    let (ms, sequence) = Ulid::from_string(&run).map_err(|_| reply::unexpected("a job's run"))?.into();
    let fields = [("run", run), ("record", record), ("input", input)];
    let fields = fields.into_iter().map(|(name, text)| (name.into(), text.into_bytes())).collect();
    Ok(Entry { id: EntryId { ms, sequence }, fields }.into())
}

/// An answer is its verdict, a line break and its value. The scheduler's only verdict of its own is a hand-back.
fn verdict_and_value(verdict: &Verdict) -> (&[u8], &[u8]) {
    let Verdict::Answer(answer) = verdict else { return (HAND_BACK, b"") };
    let mut parts = answer.splitn(2, |&byte| byte == b'\n');
    (parts.next().unwrap_or_default(), parts.next().unwrap_or_default())
}
