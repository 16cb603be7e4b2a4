//! Carries one slot's commands. One batch is on its way at a time, and all that gathered meanwhile is the next,
//! so a redirected command is never overtaken by one that was not yet sent.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use redis::{Pipeline, Value};
use tokio::time::{Instant, sleep_until, timeout_at};

use super::errand::Errand;
use super::{Cluster, Detour, RECHECK, is_final, pause_after};
use crate::backend::redis::connection::network::dial::Connection;
use crate::backend::redis::connection::network::request::{Eviction, Request};
use crate::backend::redis::connection::network::{Effect, failure};
use crate::error::{Code, Error};

/// A reply that takes this long may be from a node that has been replaced.
const SUSPICIOUS: Duration = Duration::from_millis(500);

pub struct Courier {
    cluster: Arc<Cluster>,
    slot: Option<u16>,
    /// In call order, and so in order of deadline.
    errands: VecDeque<Errand>,
}

fn refuses_eviction(errand: &Errand) -> bool {
    errand.eviction == Eviction::Refused
}

impl Courier {
    pub async fn run(cluster: Arc<Cluster>, slot: Option<u16>) {
        let mut courier = Self { cluster, slot, errands: VecDeque::new() };
        while let Some(errands) = courier.cluster.take_errands(slot) {
            courier.errands = errands.into();
            let (mut rounds, mut is_stalled) = (0, false);
            while courier.try_again(rounds).await {
                rounds += 1;
                if !is_stalled && courier.errands.iter().any(|errand| errand.detour == Some(Detour::Wait)) {
                    is_stalled = true;
                    courier.cluster.stalled.send_modify(|stalled| _ = stalled.insert(slot));
                }
            }
            if is_stalled {
                courier.cluster.stalled.send_modify(|stalled| _ = stalled.remove(&slot));
            }
        }
    }

    /// Carries one errand by itself, out of its turn.
    pub async fn overtake(cluster: Arc<Cluster>, slot: Option<u16>, errand: Errand) {
        let mut courier = Self { cluster, slot, errands: [errand].into() };
        let mut rounds = 0;
        while courier.try_again(rounds).await {
            rounds += 1;
        }
    }

    /// Makes the round that follows so many others, unless no errand is left.
    async fn try_again(&mut self, rounds: u32) -> bool {
        let Some(deadline) = self.next_deadline() else { return false };
        let pause = pause_after(rounds);
        if !pause.is_zero() {
            sleep_until(deadline.min(Instant::now() + pause)).await;
        }
        self.round(deadline).await;
        true
    }

    /// Gives up the errands that are out of time, or that nobody awaits, and gives the deadline of the next.
    fn next_deadline(&mut self) -> Option<Instant> {
        let now = Instant::now();
        // One more try at the last moment could only turn a plain refusal into an unknown outcome.
        let margin = self.cluster.settings.limits.timeout / 20;
        self.errands.retain_mut(|errand| {
            if now >= errand.deadline || (errand.setback.is_some() && now + margin >= errand.deadline) {
                errand.give_up(|| self.cluster.timed_out());
            }
            errand.is_awaited()
        });
        self.errands.front().map(|errand| errand.deadline)
    }

    /// Sends the leading errands that are bound for one node, and keeps those that must be sent again.
    async fn round(&mut self, deadline: Instant) {
        let detour = self.errands.front().and_then(|errand| errand.detour.clone());
        let redirected = detour.as_ref().and_then(Detour::address);
        let recheck = deadline.min(Instant::now() + RECHECK);
        let connection = match self.cluster.reach(self.slot, redirected, recheck).await {
            Ok(connection) => connection,
            Err(error) => return self.hold_back(&error, is_final(&error, recheck)),
        };
        if !self.cluster.is_checked(&connection) && self.errands.iter().any(refuses_eviction) {
            return Box::pin(self.check_eviction(&connection, deadline)).await;
        }
        self.next_deadline();
        let count = self.errands.iter().take_while(|errand| errand.detour == detour).count();
        if count == 0 {
            return;
        }
        let mut batch: Vec<Errand> = self.errands.drain(..count).collect();
        match self.exchange(&connection, &mut batch).await {
            Ok(replies) => self.settle(&connection, &mut batch, replies),
            Err(cause) => {
                self.cluster.doubt();
                for errand in &mut batch {
                    errand.detour = None;
                    if let Some(error) = failure::unanswered(connection.address(), errand.effect, &cause) {
                        errand.finish(Err(error));
                    }
                }
            }
        }
        for errand in batch.into_iter().rev().filter(Errand::is_awaited) {
            self.errands.push_front(errand);
        }
    }

    /// Takes a round of its own, while the slot's errands keep their order.
    async fn check_eviction(&mut self, connection: &Connection, deadline: Instant) {
        let mut verdict = self.cluster.check_masters(deadline).await;
        if verdict.is_ok() {
            // A node that was down at that check, or has taken over since, has yet to be asked.
            verdict = self.cluster.node(connection.address()).checked_connection(deadline).await.map(drop);
        }
        match verdict {
            Ok(()) => {}
            Err(error) if error.retryable && error.code != Code::ServerError => {
                self.cluster.doubt();
                self.hold_back(&error, is_final(&error, deadline));
            }
            Err(error) => {
                for errand in self.errands.iter_mut().filter(|errand| refuses_eviction(errand)) {
                    errand.finish(Err(error.clone()));
                }
            }
        }
    }

    /// There is no connection yet, and the slot may have another node by the next round.
    fn hold_back(&mut self, error: &Error, is_final: bool) {
        for errand in &mut self.errands {
            if is_final {
                errand.finish(Err(error.clone()));
            } else if error.code != Code::Timeout {
                errand.setback = Some(Err(error.clone()));
                errand.detour = None;
            }
        }
    }

    /// The batch's replies, unless the connection is lost. Each errand that runs out of time meanwhile is told.
    async fn exchange(&self, connection: &Connection, batch: &mut [Errand]) -> io::Result<Vec<Value>> {
        let mut commands = Pipeline::with_capacity(batch.len());
        batch.iter().for_each(|errand| errand.write_to(&mut commands));
        let (sent_at, replies_before) = (Instant::now(), connection.replies());
        let (address, limit) = (connection.address(), self.cluster.settings.limits.timeout);
        let scripts = batch.iter().filter_map(Errand::script).collect();
        let mut replies = pin!(connection.wire.send(Request { scripts, ..Request::from(&commands) }));
        for errand in batch {
            while Instant::now() < errand.deadline {
                match timeout_at(errand.deadline.min(Instant::now() + SUSPICIOUS), &mut replies).await {
                    Ok(Ok(replies)) => {
                        connection.note_reply();
                        return Ok(replies);
                    }
                    Ok(Err(cause)) => {
                        connection.close();
                        return Err(cause);
                    }
                    Err(_) => self.cluster.doubt(),
                }
            }
            errand.finish(Err(match errand.effect {
                Effect::Repeatable => failure::timed_out(address, limit),
                Effect::Once => failure::outcome_unknown(address, failure::NO_REPLY),
            }));
        }
        if connection.replies() == replies_before && sent_at.elapsed() >= limit / 2 {
            connection.close();
        }
        Err(io::ErrorKind::TimedOut.into())
    }

    fn settle(&self, connection: &Connection, batch: &mut [Errand], replies: Vec<Value>) {
        let mut replies = replies.into_iter();
        let mut refused = Vec::new();
        let mut last_written = HashMap::new();
        for (place, errand) in batch.iter_mut().enumerate() {
            let reply = errand.read_from(&mut replies);
            errand.detour = self.cluster.detour(&reply, connection.address());
            if errand.detour.is_some() {
                refused.push(place);
                errand.setback = (errand.detour == Some(Detour::Wait)).then_some(Ok(reply));
                continue;
            }
            if !refused.is_empty() && errand.effect == Effect::Once && !matches!(reply, Value::ServerError(_))
            {
                last_written.extend(errand.key().map(|key| (key.to_vec(), place)));
            }
            errand.finish(Ok(reply));
        }
        // A node can refuse a write and then accept a later one to the same key, as when an outage ends between
        // them. Sending the first again would store them out of order, so its caller gets the refusal.
        for place in refused {
            let errand = &mut batch[place];
            let is_overtaken =
                errand.key().and_then(|key| last_written.get(key)).is_some_and(|last| *last > place);
            if is_overtaken && errand.must_keep_its_place() {
                errand.give_up(|| self.cluster.timed_out());
            }
        }
    }
}
