//! The group port on Redis: one script for each step.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use redis::{Cmd, Value};
use serde::Serialize;
use serde_json::json;

use super::scripts::{
    ACKNOWLEDGE, CLAIM, Caller, HAS_WORK, JOIN, LEAVE, NO_DATA, NOTE_STARTS, POLL, PROSPECTS, RECOVER, RENEW,
    SIGNAL, SWEEP, flag,
};
use super::settling::{self, Span};
use super::{entries, timers};
use crate::backend::redis::connection::{Effect, Link, Room};
use crate::backend::redis::reply;
use crate::duration::millis;
use crate::error::Result;
use crate::stream::port::{
    Claim, Claimed, GroupPort, History, Joined, Lease, LeaseState, Member, Poll, Position, Prospects,
    QueueStatus, Recovered, Recovery, Renewed, Settled, Settlement, Start, Taken, Want,
};
use crate::stream::{Entry, EntryId};

pub struct RedisGroup {
    caller: Caller,
    name: String,
}

impl RedisGroup {
    pub fn new(link: Arc<Link>, stream: &str, member: &Member) -> Self {
        Self { caller: Caller::for_member(link, stream, member), name: member.group.clone() }
    }
}

/// The options of these scripts are the fields of [`Recovery`], [`Poll`] and [`Claim`], with times in milliseconds.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct RecoverOptions {
    renewed_by: u64,
    silence: u64,
    is_stall: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PollOptions {
    claim_after: u64,
    absence: u64,
    wants_position: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ClaimOptions<'a> {
    token: &'a str,
    reclaim_after: Option<u64>,
    max_stalls: u32,
    wants_quarantined: bool,
    /// The most entries that need a slot of their own, and how many of those would start at once.
    count: usize,
    free: usize,
    followers: Option<usize>,
    bytes: usize,
    first_read: usize,
    keeps_up: bool,
    per_slot: usize,
    in_slot: usize,
}

impl<'a> From<&'a Claim> for ClaimOptions<'a> {
    fn from(claim: &'a Claim) -> Self {
        let (count, free, followers, bytes) = match claim.want {
            Want::Due { count, stalled, bytes } => (count, stalled, claim.followers, bytes),
            Want::Poison => (1, 1, None, 0),
        };
        Self {
            token: &claim.token,
            reclaim_after: claim.reclaim_after.map(millis),
            max_stalls: claim.max_stalls,
            wants_quarantined: claim.want == Want::Poison,
            count,
            free,
            followers,
            bytes,
            first_read: claim.first_read,
            keeps_up: claim.keeps_up,
            per_slot: claim.per_slot,
            in_slot: claim.in_slot,
        }
    }
}

#[async_trait]
impl GroupPort for RedisGroup {
    async fn join(&self, start: Start, sets_limits: bool) -> Result<Joined> {
        // Only joining refuses a server that evicts. Work that is in hand can always be settled.
        let mut caller = self.caller.clone();
        caller.link = caller.link.for_storing();
        let options = json!({ "start": entries::start_id(start), "setsLimits": sets_limits });
        let [created, namesake, at, is_ordered] = reply::tuple(caller.call(&JOIN, options, NO_DATA).await?)?;
        Ok(Joined {
            created_group: flag(created)?,
            has_namesake: flag(namesake)?,
            at: reply::number(at)?,
            is_ordered: flag(is_ordered)?,
        })
    }

    async fn recover(&self, recovery: &Recovery) -> Result<Recovered> {
        let options = RecoverOptions {
            renewed_by: recovery.renewed_by,
            silence: millis(recovery.silence),
            is_stall: recovery.max_stalls.is_some(),
        };
        let [count, undecided] = reply::tuple(self.caller.call(&RECOVER, options, NO_DATA).await?)?;
        Ok(Recovered { count: reply::number(count)?, has_undecided: flag(undecided)? })
    }

    async fn poll(&self, poll: &Poll) -> Result<QueueStatus> {
        let options = PollOptions {
            claim_after: millis(poll.claim_after),
            absence: millis(poll.absence),
            wants_position: poll.wants_position,
        };
        let [of_queue, timers_due] = reply::tuple(self.caller.call(&POLL, options, NO_DATA).await?)?;
        Ok(QueueStatus { timers_due: timers::wait(timers_due)?, ..status(of_queue)? })
    }

    async fn claim(&self, claim: &Claim) -> Result<Claimed> {
        let [at, claimed, lost, needs_free_slot, lacks_order_key, lacks_rate_key, of_queue] =
            reply::tuple(self.caller.call(&CLAIM, ClaimOptions::from(claim), NO_DATA).await?)?;
        Ok(Claimed {
            at: reply::number(at)?,
            entries: reply::list(claimed)?.into_iter().map(claimed_entry).collect::<Result<_>>()?,
            lost: reply::list(lost)?.into_iter().map(entries::id).collect::<Result<_>>()?,
            needs_free_slot: flag(needs_free_slot)?,
            lacks_order_key: reply::optional(lacks_order_key, reply::text)?,
            lacks_rate_key: flag(lacks_rate_key)?,
            status: status(of_queue)?,
        })
    }

    async fn renew(&self, leases: &[Lease]) -> Result<Renewed> {
        let options = json!({ "span": Span::of(leases.iter().map(|lease| lease.id)) });
        let data: Vec<_> = leases.iter().map(|lease| (lease.id.to_string(), &*lease.token)).collect();
        let [states, peers] = reply::tuple(self.caller.call(&RENEW, options, data).await?)?;
        let state = |reply| match reply {
            Value::Int(1) => LeaseState::Pending,
            Value::Int(2) => LeaseState::Tracked,
            _ => LeaseState::Lost,
        };
        Ok(Renewed { states: reply::list(states)?.into_iter().map(state).collect(), has_peers: flag(peers)? })
    }

    async fn note_starts(&self, starts: &[(Lease, Arc<str>)]) -> Result<QueueStatus> {
        let ids: Vec<_> = starts.iter().map(|(lease, _)| lease.id.to_string()).collect();
        status(self.caller.call(&NOTE_STARTS, (), ids).await?)
    }

    async fn acknowledge(&self, ids: &[EntryId]) -> Result<()> {
        let mut command = Cmd::with_capacity(ids.len() + 3, ids.len() * 20 + 64);
        command.arg("XACK").arg(&self.caller.keys[0]).arg(&self.name);
        let mut text = String::new();
        for id in ids {
            text.clear();
            id.write(&mut text);
            command.arg(&text);
        }
        self.caller.link.run_in(Room::Reserved, Effect::Repeatable, command).await.map(drop)
    }

    async fn acknowledge_unclaimed(&self, ids: &[EntryId]) -> Result<()> {
        let options = json!({ "span": Span::of(ids.iter().copied()) });
        self.caller.call(&ACKNOWLEDGE, options, entries::id_texts(ids)).await.map(drop)
    }

    async fn settle(&self, settlements: &[Settlement]) -> Result<Settled> {
        settling::settle(&self.caller, settlements).await
    }

    async fn sweep(&self, silence: Duration) -> Result<()> {
        self.caller.call(&SWEEP, json!({ "silence": millis(silence) }), NO_DATA).await.map(drop)
    }

    async fn signal(&self) -> Result<()> {
        self.caller.call(&SIGNAL, (), NO_DATA).await.map(drop)
    }

    async fn leave(&self) -> Result<()> {
        self.caller.call(&LEAVE, (), NO_DATA).await.map(drop)
    }

    async fn prospects(&self) -> Result<Prospects> {
        let [has_unread, next_due, timers_due] =
            reply::tuple(self.caller.call(&PROSPECTS, (), NO_DATA).await?)?;
        Ok(Prospects {
            has_unread: flag(has_unread)?,
            next_due: timers::wait(next_due)?,
            timers_due: timers::wait(timers_due)?,
        })
    }

    async fn has_work(&self, waits_for_limits: bool) -> Result<bool> {
        flag(self.caller.call(&HAS_WORK, json!({ "waitsForLimits": waits_for_limits }), NO_DATA).await?)
    }
}

fn status(reply: Value) -> Result<QueueStatus> {
    let [paused, next_due, urgent, quarantined, expired, leases, position, holds_back, ordered] =
        reply::tuple(reply)?;
    let read_position = |reply| {
        let [entry, signal] = reply::tuple(reply)?;
        Ok(Position { entry: Some(entries::id(entry)?), signal: entries::id(signal)? })
    };
    Ok(QueueStatus {
        is_paused: flag(paused)?,
        is_ordered: flag(ordered)?,
        next_due: timers::wait(next_due)?,
        is_urgent: flag(urgent)?,
        has_poison: flag(quarantined)?,
        has_expired: flag(expired)?,
        has_leases: flag(leases)?,
        position: reply::optional(position, read_position)?,
        holds_back: flag(holds_back)?,
        timers_due: None,
    })
}

fn claimed_entry(reply: Value) -> Result<Taken> {
    let mut parts = reply::list(reply)?;
    let record = parts.split_off(parts.len().min(5));
    parts.resize(5, Value::Nil);
    let [id, body, key, follows, rate] = reply::tuple(Value::Array(parts))?;
    let label = |reply| reply::optional(reply, |label| reply::text(label).map(Arc::from));
    Ok(Taken {
        entry: Entry { id: entries::id(id)?, fields: entries::fields(body)? },
        history: (!record.is_empty()).then(|| history(Value::Array(record))).transpose()?,
        key: label(key)?,
        follows: follows == Value::Int(1),
        rate: label(rate)?,
    })
}

fn history(reply: Value) -> Result<Box<History>> {
    let [failures, stalls, retried_at, runs_alone] = reply::tuple(reply)?;
    Ok(Box::new(History {
        error_details: String::new(),
        failures: reply::number(failures)? as u32,
        stalls: reply::number(stalls)? as u32,
        retried_at: reply::text(retried_at)?.split(' ').filter_map(|time| time.parse().ok()).collect(),
        runs_alone: flag(runs_alone)?,
    }))
}
