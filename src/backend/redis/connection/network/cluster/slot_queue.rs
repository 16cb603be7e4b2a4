//! Carries one slot's commands. One batch is on its way at a time, and all that came meanwhile is the next,
//! so a redirected command is never overtaken by one that was not yet sent.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use redis::{Pipeline, Value};
use tokio::time::{Instant, sleep_until, timeout_at};

use super::request::Request;
use super::{Cluster, RECHECK, Redirect, is_final, pause_after};
use crate::backend::redis::connection::network::dial::Connection;
use crate::backend::redis::connection::network::request::{Eviction, Request as Batch};
use crate::backend::redis::connection::network::{Effect, failure};
use crate::error::{Code, Error};

/// A reply that takes this long may be from a node that has been replaced.
const SUSPICIOUS: Duration = Duration::from_millis(500);

pub struct SlotQueue {
    cluster: Arc<Cluster>,
    slot: Option<u16>,
    /// In call order, and so in order of deadline.
    requests: VecDeque<Request>,
}

fn refuses_eviction(request: &Request) -> bool {
    request.eviction == Eviction::Refused
}

impl SlotQueue {
    pub async fn run(cluster: Arc<Cluster>, slot: Option<u16>) {
        let mut queue = Self { cluster, slot, requests: VecDeque::new() };
        while let Some(requests) = queue.cluster.take_requests(slot) {
            queue.requests = requests.into();
            let (mut rounds, mut is_stalled) = (0, false);
            while queue.try_again(rounds).await {
                rounds += 1;
                if !is_stalled
                    && queue.requests.iter().any(|request| request.redirect == Some(Redirect::Wait))
                {
                    is_stalled = true;
                    queue.cluster.stalled.send_modify(|stalled| _ = stalled.insert(slot));
                }
            }
            if is_stalled {
                queue.cluster.stalled.send_modify(|stalled| _ = stalled.remove(&slot));
            }
        }
    }

    /// Carries one request by itself, out of its turn.
    pub async fn overtake(cluster: Arc<Cluster>, slot: Option<u16>, request: Request) {
        let mut queue = Self { cluster, slot, requests: [request].into() };
        let mut rounds = 0;
        while queue.try_again(rounds).await {
            rounds += 1;
        }
    }

    /// Makes the round that follows so many others, unless no request is left.
    async fn try_again(&mut self, rounds: u32) -> bool {
        let Some(deadline) = self.next_deadline() else { return false };
        let pause = pause_after(rounds);
        if !pause.is_zero() {
            sleep_until(deadline.min(Instant::now() + pause)).await;
        }
        self.round(deadline).await;
        true
    }

    /// Gives up the requests that are out of time, or that nobody awaits, and gives the deadline of the next.
    fn next_deadline(&mut self) -> Option<Instant> {
        let now = Instant::now();
        // One more try at the last moment could only turn a plain refusal into an unknown outcome.
        let margin = self.cluster.settings.limits.timeout / 20;
        self.requests.retain_mut(|request| {
            if now >= request.deadline || (request.last_refusal.is_some() && now + margin >= request.deadline)
            {
                request.give_up(|| self.cluster.timed_out());
            }
            request.is_awaited()
        });
        self.requests.front().map(|request| request.deadline)
    }

    /// Sends the leading requests that are bound for one node, and keeps those that must be sent again.
    async fn round(&mut self, deadline: Instant) {
        let redirect = self.requests.front().and_then(|request| request.redirect.clone());
        let redirected = redirect.as_ref().and_then(Redirect::address);
        let recheck = deadline.min(Instant::now() + RECHECK);
        let connection = match self.cluster.reach(self.slot, redirected, recheck).await {
            Ok(connection) => connection,
            Err(error) => return self.hold_back(&error, is_final(&error, recheck)),
        };
        if !self.cluster.is_checked(&connection) && self.requests.iter().any(refuses_eviction) {
            return Box::pin(self.check_eviction(&connection, deadline)).await;
        }
        self.next_deadline();
        let count = self.requests.iter().take_while(|request| request.redirect == redirect).count();
        if count == 0 {
            return;
        }
        let mut batch: Vec<Request> = self.requests.drain(..count).collect();
        match self.exchange(&connection, &mut batch).await {
            Ok(replies) => self.take_replies(&connection, &mut batch, replies),
            Err(cause) => {
                self.cluster.request_refresh();
                for request in &mut batch {
                    request.redirect = None;
                    if let Some(error) = failure::unanswered(connection.address(), request.effect, &cause) {
                        request.finish(Err(error));
                    }
                }
            }
        }
        for request in batch.into_iter().rev().filter(Request::is_awaited) {
            self.requests.push_front(request);
        }
    }

    /// Takes a round of its own, while the slot's requests keep their order.
    async fn check_eviction(&mut self, connection: &Connection, deadline: Instant) {
        let mut verdict = self.cluster.check_masters(deadline).await;
        if verdict.is_ok() {
            // A node that was down at that check, or has taken over since, has yet to be asked.
            verdict = self.cluster.node(connection.address()).checked_connection(deadline).await.map(drop);
        }
        match verdict {
            Ok(()) => {}
            Err(error) if error.retryable && error.code != Code::ServerError => {
                self.cluster.request_refresh();
                self.hold_back(&error, is_final(&error, deadline));
            }
            Err(error) => {
                for request in self.requests.iter_mut().filter(|request| refuses_eviction(request)) {
                    request.finish(Err(error.clone()));
                }
            }
        }
    }

    /// There is no connection yet, and the slot may have another node by the next round.
    fn hold_back(&mut self, error: &Error, is_final: bool) {
        for request in &mut self.requests {
            if is_final {
                request.finish(Err(error.clone()));
            } else if error.code != Code::Timeout {
                request.last_refusal = Some(Err(error.clone()));
                request.redirect = None;
            }
        }
    }

    /// The batch's replies, unless the connection is lost. Each request that runs out of time meanwhile is told.
    async fn exchange(&self, connection: &Connection, batch: &mut [Request]) -> io::Result<Vec<Value>> {
        let mut commands = Pipeline::with_capacity(batch.len());
        batch.iter().for_each(|request| request.write_to(&mut commands));
        let (sent_at, replies_before) = (Instant::now(), connection.replies());
        let (address, limit) = (connection.address(), self.cluster.settings.limits.timeout);
        let scripts = batch.iter().filter_map(Request::script).collect();
        let mut replies = pin!(connection.wire.send(Batch { scripts, ..Batch::from(&commands) }));
        for request in batch {
            while Instant::now() < request.deadline {
                match timeout_at(request.deadline.min(Instant::now() + SUSPICIOUS), &mut replies).await {
                    Ok(Ok(replies)) => {
                        connection.note_reply();
                        return Ok(replies);
                    }
                    Ok(Err(cause)) => {
                        connection.close();
                        return Err(cause);
                    }
                    Err(_) => self.cluster.request_refresh(),
                }
            }
            request.finish(Err(match request.effect {
                Effect::Repeatable => failure::timed_out(address, limit),
                Effect::Once => failure::outcome_unknown(address, failure::NO_REPLY),
            }));
        }
        if connection.replies() == replies_before && sent_at.elapsed() >= limit / 2 {
            connection.close();
        }
        Err(io::ErrorKind::TimedOut.into())
    }

    fn take_replies(&self, connection: &Connection, batch: &mut [Request], replies: Vec<Value>) {
        let mut replies = replies.into_iter();
        let mut refused = Vec::new();
        let mut last_written = HashMap::new();
        for (place, request) in batch.iter_mut().enumerate() {
            let reply = request.read_from(&mut replies);
            request.redirect = self.cluster.redirect(&reply, connection.address());
            if request.redirect.is_some() {
                refused.push(place);
                request.last_refusal = (request.redirect == Some(Redirect::Wait)).then_some(Ok(reply));
                continue;
            }
            if !refused.is_empty()
                && request.effect == Effect::Once
                && !matches!(reply, Value::ServerError(_))
            {
                last_written.extend(request.key().map(|key| (key.to_vec(), place)));
            }
            request.finish(Ok(reply));
        }
        // A node can refuse a write and then accept a later one to the same key, as when an outage ends between
        // them. Sending the first again would store them out of order, so its caller gets the refusal.
        for place in refused {
            let request = &mut batch[place];
            let is_overtaken =
                request.key().and_then(|key| last_written.get(key)).is_some_and(|last| *last > place);
            if is_overtaken && request.must_keep_its_place() {
                request.give_up(|| self.cluster.timed_out());
            }
        }
    }
}
