//! The group port on Redis: one script for each step.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use redis::{Cmd, ToRedisArgs, Value};

use super::scripts::{
    self, ACKNOWLEDGE, ADOPT, CLAIM, HAS_WORK, JOIN, Keys, LEAVE, LOOK, NOTE_STARTS, PROSPECTS, RENEW,
    SETTLE, SWEEP,
};
use super::{entries, timers};
use crate::backend::redis::connection::{Effect, Link, Room};
use crate::backend::redis::reply;
use crate::backend::redis::script::Script;
use crate::duration::millis;
use crate::error::{Error, Result, quoted};
use crate::stream::port::{
    Applied, Claim, Claimed, GroupPort, History, Joined, Lease, LeaseState, Member, Poll, Position,
    Prospects, QueueStatus, Recovered, Recovery, Renewed, Settled, Settlement, Start, Taken, Verdict, Want,
};
use crate::stream::{Entry, EntryId};

pub struct RedisGroup {
    link: Arc<Link>,
    keys: Keys,
    member: Member,
    /// The member's rules as JSON, or nothing.
    rules: String,
}

impl RedisGroup {
    pub fn new(link: Arc<Link>, stream: &str, member: Member) -> Self {
        let rules = or_empty(member.rules.as_ref().map(|rules| serde_json::json!(rules)));
        Self { keys: scripts::group_keys(&link, stream, &member.group), link, member, rules }
    }

    async fn run(&self, script: &Script, args: impl ToRedisArgs) -> Result<Value> {
        self.run_on(&self.link, script, args).await
    }

    async fn run_on(&self, link: &Link, script: &Script, args: impl ToRedisArgs) -> Result<Value> {
        let Member { group, name, instance, .. } = &self.member;
        link.eval_in(Room::Reserved, script, &self.keys, &(group, name, instance, args)).await
    }
}

#[async_trait]
impl GroupPort for RedisGroup {
    async fn join(&self, start: Start, sets_limits: bool) -> Result<Joined> {
        // Only joining refuses a server that evicts. Work that is in hand can always be settled.
        let joined = self
            .run_on(&self.link.for_storing(), &JOIN, (entries::start_id(start), sets_limits, &self.rules))
            .await?;
        if let Value::BulkString(other) = joined {
            return Err(Error::invalid_option(format!(
                "A running consumer of the group {} orders by {}. Use that key, or close it first.",
                quoted(&self.member.group),
                quoted(&String::from_utf8_lossy(&other))
            )));
        }
        let [created, namesake, at] = reply::tuple(joined)?;
        Ok(Joined { created_group: flag(created)?, has_namesake: flag(namesake)?, at: reply::number(at)? })
    }

    async fn recover(&self, recovery: &Recovery) -> Result<Recovered> {
        let args = (recovery.renewed_by, millis(recovery.silence), or_empty(recovery.max_stalls));
        let [count, undecided] = reply::tuple(self.run(&ADOPT, args).await?)?;
        Ok(Recovered { count: reply::number(count)?, has_undecided: flag(undecided)? })
    }

    async fn poll(&self, poll: &Poll) -> Result<QueueStatus> {
        let args = (millis(poll.claim_after), millis(poll.absence), poll.wants_position, &self.rules);
        let [view, timers_due] = reply::tuple(self.run(&LOOK, args).await?)?;
        Ok(QueueStatus { timers_due: timers::wait(timers_due)?, ..status(view)? })
    }

    async fn claim(&self, claim: &Claim) -> Result<Claimed> {
        let want = match claim.want {
            Want::Due { count, stalled, bytes } => {
                ("waiting", count, stalled, or_empty(claim.followers), bytes)
            }
            Want::Poison => ("suspects", 1, 1, String::new(), 0),
        };
        let args = (&*claim.token, or_empty(claim.reclaim_after.map(millis)), claim.max_stalls, want);
        let slots = (claim.per_slot, millis(claim.start_delay), claim.in_slot);
        let args = (args, claim.first_read, slots, &self.rules, claim.keeps_up);
        let [at, claimed, lost, needs_free_slot, lacks_order_key, lacks_rate_key, rest] =
            reply::tuple(self.run(&CLAIM, args).await?)?;
        Ok(Claimed {
            at: reply::number(at)?,
            entries: reply::list(claimed)?.into_iter().map(claimed_entry).collect::<Result<_>>()?,
            lost: reply::list(lost)?.into_iter().map(entries::id).collect::<Result<_>>()?,
            needs_free_slot: flag(needs_free_slot)?,
            lacks_order_key: flag(lacks_order_key)?,
            lacks_rate_key: flag(lacks_rate_key)?,
            status: status(rest)?,
        })
    }

    async fn renew(&self, leases: &[Lease]) -> Result<Renewed> {
        let args: Vec<_> = leases.iter().map(|lease| (lease.id.to_string(), &*lease.token)).collect();
        let [states, peers] =
            reply::tuple(self.run(&RENEW, (span(leases.iter().map(|lease| lease.id)), args)).await?)?;
        let state = |reply| match reply {
            Value::Int(1) => LeaseState::Pending,
            Value::Int(2) => LeaseState::Tracked,
            _ => LeaseState::Lost,
        };
        Ok(Renewed { states: reply::list(states)?.into_iter().map(state).collect(), has_peers: flag(peers)? })
    }

    async fn note_starts(&self, starts: &[(Lease, Arc<str>)]) -> Result<QueueStatus> {
        let args: Vec<_> =
            starts.iter().map(|(lease, rate)| (lease.id.to_string(), &*lease.token, &**rate)).collect();
        status(self.run(&NOTE_STARTS, (args, &self.rules)).await?)
    }

    async fn acknowledge(&self, ids: &[EntryId]) -> Result<()> {
        let mut command = Cmd::with_capacity(ids.len() + 3, ids.len() * 20 + 64);
        command.arg("XACK").arg(&self.keys[0]).arg(&self.member.group);
        let mut text = String::new();
        for id in ids {
            text.clear();
            id.write(&mut text);
            command.arg(&text);
        }
        self.link.run_in(Room::Reserved, Effect::Repeatable, command).await.map(drop)
    }

    async fn acknowledge_unclaimed(&self, ids: &[EntryId]) -> Result<()> {
        let texts: Vec<_> = ids.iter().map(EntryId::to_string).collect();
        self.run(&ACKNOWLEDGE, (span(ids.iter().copied()), texts)).await.map(drop)
    }

    async fn settle(&self, settlements: &[Settlement]) -> Result<Settled> {
        let order = self.member.rules.as_ref().and_then(|rules| rules.order.as_ref());
        let dead = if order.is_some_and(|order| order.holds) { "hold" } else { "dead" };
        let mut args: Vec<Vec<u8>> = Vec::new();
        for Settlement { lease, verdict } in settlements {
            (lease.id.to_string(), &*lease.token).write_redis_args(&mut args);
            match verdict {
                Verdict::Done => args.push("done".into()),
                Verdict::Dismissed => args.push("dismiss".into()),
                Verdict::HandBack => args.push("back".into()),
                Verdict::Retry { after, history, pauses_group } => {
                    let retry = if *pauses_group { "pause" } else { "retry" };
                    let times: Vec<String> = history.retried_at.iter().map(u64::to_string).collect();
                    (
                        retry,
                        &history.error_details,
                        history.failures,
                        times.join(" "),
                        millis(*after),
                        history.runs_alone,
                    )
                        .write_redis_args(&mut args);
                }
                Verdict::Dead { entry, sends_body, error, history } => {
                    let body = if *sends_body { entries::write_body(&entry.fields) } else { Vec::new() };
                    (dead, &history.error_details, history.failures, error, body).write_redis_args(&mut args);
                }
            }
        }
        let span = span(settlements.iter().map(|settlement| settlement.lease.id));
        let applied = |reply| match reply {
            Value::Int(1) => Applied::Yes,
            Value::Int(2) => Applied::NeedsBody,
            _ => Applied::No,
        };
        let [verdicts, has_freed] = reply::tuple(self.run(&SETTLE, (span, args)).await?)?;
        Ok(Settled {
            applied: reply::list(verdicts)?.into_iter().map(applied).collect(),
            has_freed: flag(has_freed)?,
        })
    }

    async fn sweep(&self, silence: Duration) -> Result<()> {
        self.run(&SWEEP, millis(silence)).await.map(drop)
    }

    async fn leave(&self) -> Result<()> {
        self.run(&LEAVE, None::<u8>).await.map(drop)
    }

    async fn prospects(&self) -> Result<Prospects> {
        let [has_unread, next_due, timers_due] = reply::tuple(self.run(&PROSPECTS, &self.rules).await?)?;
        let next_due = reply::optional(next_due, reply::number)?.map(Duration::from_millis);
        Ok(Prospects { has_unread: flag(has_unread)?, next_due, timers_due: timers::wait(timers_due)? })
    }

    async fn has_work(&self) -> Result<bool> {
        flag(self.run(&HAS_WORK, None::<u8>).await?)
    }
}

fn flag(reply: Value) -> Result<bool> {
    Ok(reply::number(reply)? != 0)
}

pub fn or_empty(number: Option<impl ToString>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}

/// The lowest id, the highest, and how many there are.
fn span(ids: impl Iterator<Item = EntryId> + Clone) -> (String, String, usize) {
    let text = |id: Option<EntryId>| id.unwrap_or_default().to_string();
    (text(ids.clone().min()), text(ids.clone().max()), ids.count())
}

fn status(reply: Value) -> Result<QueueStatus> {
    let [paused, next_due, urgent, suspects, expired, leases, position, holds_back] = reply::tuple(reply)?;
    let read_position = |reply| {
        let [entry, signal] = reply::tuple(reply)?;
        Ok(Position { entry: Some(entries::id(entry)?), signal: entries::id(signal)? })
    };
    Ok(QueueStatus {
        is_paused: flag(paused)?,
        next_due: reply::optional(next_due, reply::number)?.map(Duration::from_millis),
        is_urgent: flag(urgent)?,
        has_poison: flag(suspects)?,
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
