//! Reads and watches, each of which may cover several streams. A *read* takes new entries. A *watch* takes nothing,
//! and waits for a new entry or a wake-up signal.
//!
//! The streams of one placement share a blocking connection. While none has a backlog, one blocking read covers them
//! all. Otherwise a read does not block, and names only those that have a backlog or whose turn has come, so that quiet
//! streams do not thin out a busy one's share. A stream whose connection is taken, or that has none, is *probed* on the
//! client's shared connection, less often the longer it has been quiet.
//!
//! An idle consumer blocks for long, and must still hear a wake-up signal, which a read cannot wait for. So it sends a
//! watch with a read right behind it. The server runs the read as the watch ends, and an entry arrives as soon as it
//! would by a blocking read.

use std::collections::BTreeSet;
use std::time::Duration;

use super::backoff::Kind;
use super::connections::{BlockingConnections, MAX_CONNECTIONS, Placement};
use super::context::Context;
use super::stream::Stream;
use crate::error::Result;
use crate::stream::consumer::step::{Action, Reply, Route, Step, StreamId};

/// A busy consumer's commands end this soon. That keeps `close` quick, and exposes a silent connection.
const BUSY_BLOCK: Duration = Duration::from_millis(400);

#[derive(Default)]
pub struct Fetcher {
    connections: BlockingConnections,
    slots: BTreeSet<u16>,
    is_sharded: bool,
}

impl Fetcher {
    pub fn note_slot(&mut self, slot: u16) {
        self.slots.insert(slot);
    }

    pub fn separate_slots(&mut self) {
        self.is_sharded = true;
    }

    /// Gives the last stream that had room reserved for it.
    pub fn plan_reads(
        &mut self,
        order: &[StreamId],
        streams: &mut [Stream],
        cx: &mut Context,
    ) -> Option<StreamId> {
        let mut served = None;
        for (place, &first) in order.iter().enumerate() {
            if !streams[first].may_read(cx) {
                continue;
            }
            let purpose = (Kind::Read, self.placement(&streams[first]));
            let connection = self.connections.find(purpose, cx.now);
            if connection.is_none() && !streams[first].is_worth_probing(cx.now) {
                streams[first].await_probe();
                continue;
            }
            let size = streams[first].read_size(cx);
            if size == 0 {
                continue;
            }
            let (mut ids, mut block, mut after) = (vec![first], Duration::ZERO, Vec::new());
            if connection.is_some() {
                ids = order[place..].to_vec();
                ids.retain(|id| self.placement(&streams[*id]) == purpose.1 && streams[*id].may_read(cx));
                if ids.iter().any(|id| streams[*id].has_backlog()) {
                    ids.retain(|id| streams[*id].is_worth_probing(cx.now));
                    ids.truncate(size);
                } else {
                    let positions: Option<_> = ids.iter().map(|id| streams[*id].idle_position(cx)).collect();
                    after = positions.unwrap_or_default();
                    block =
                        if after.is_empty() { cx.settings.block.min(BUSY_BLOCK) } else { cx.settings.block };
                }
            }
            let route = connection.map_or(Route::Shared, |one| self.connections.take(one, purpose, block));
            let count = (size / ids.len()).max(1);
            for &id in &ids {
                streams[id].begin_read(if block.is_zero() { count } else { 0 }, cx);
                served = if block.is_zero() { Some(id) } else { served };
            }
            note_route(route, &mut streams[ids[0]], cx);
            cx.act(Action::Start(Step::Read { streams: ids, count, route, after }));
        }
        served
    }

    pub fn plan_watches(&mut self, order: &[StreamId], streams: &mut [Stream], cx: &mut Context) {
        // With more placements than connections, none is spent on watching.
        let may_block = !self.is_sharded || self.slots.len() <= MAX_CONNECTIONS;
        for (place, &first) in order.iter().enumerate() {
            let Some(position) = streams[first].watch_position(cx) else { continue };
            let purpose = (Kind::Watch, self.placement(&streams[first]));
            let (watched, route) = match self.connections.find(purpose, cx.now).filter(|_| may_block) {
                Some(connection) => {
                    let sharing =
                        order[place..].iter().filter(|id| self.placement(&streams[**id]) == purpose.1);
                    let watched =
                        sharing.filter_map(|id| Some((*id, streams[*id].watch_position(cx)?))).collect();
                    let block = if cx.is_idle() { cx.settings.block.max(BUSY_BLOCK) } else { BUSY_BLOCK };
                    (watched, self.connections.take(connection, purpose, block))
                }
                None if streams[first].is_probe_due(cx.now) => (vec![(first, position)], Route::Shared),
                None => {
                    streams[first].await_probe();
                    continue;
                }
            };
            watched.iter().for_each(|(id, _)| streams[*id].steps.begin(Kind::Watch));
            note_route(route, &mut streams[first], cx);
            cx.act(Action::Start(Step::Watch { streams: watched, route }));
        }
    }

    pub fn on_read(
        &mut self,
        (ids, count, route): (&[StreamId], usize, Route),
        reply: Result<Reply>,
        streams: &mut [Stream],
        cx: &mut Context,
    ) {
        ids.iter().for_each(|id| streams[*id].release_read_room(cx));
        match self.end(Kind::Read, (ids, route), reply, streams, cx) {
            Some(Ok(Reply::Entries(batches, news))) => {
                ids.iter().for_each(|id| streams[*id].note_backlog(false));
                let token = cx.new_token();
                for (id, entries, packed) in batches {
                    streams[id].note_backlog(entries.len() >= count);
                    streams[id].on_read(entries, packed, token.clone(), cx);
                }
                news.into_iter().for_each(|(id, news)| streams[id].on_news_before_read(news, cx));
                ids.iter().for_each(|id| streams[*id].schedule_probe(cx));
            }
            Some(Err(error)) => ids.iter().for_each(|id| streams[*id].on_take_failed(&error, cx)),
            _ => {}
        }
    }

    pub fn on_watch(
        &mut self,
        (ids, route): (&[StreamId], Route),
        reply: Result<Reply>,
        streams: &mut [Stream],
        cx: &mut Context,
    ) {
        let Some(reply) = self.end(Kind::Watch, (ids, route), reply, streams, cx) else { return };
        ids.iter().for_each(|id| streams[*id].schedule_probe(cx));
        match reply {
            Ok(Reply::News(news)) => news.into_iter().for_each(|(id, news)| streams[id].on_news(news, cx)),
            _ => ids.iter().for_each(|id| streams[*id].on_watch_failed(cx)),
        }
    }

    /// Gives nothing if the server turns out to have shards behind its one address. It has then done nothing either.
    fn end(
        &mut self,
        kind: Kind,
        (ids, route): (&[StreamId], Route),
        reply: Result<Reply>,
        streams: &mut [Stream],
        cx: &mut Context,
    ) -> Option<Result<Reply>> {
        self.connections.release(route, cx.now);
        streams[ids[0]].note_long_wait(false);
        let is_cross_slot = reply.as_ref().is_err_and(|error| error.is_refusal("CROSSSLOT"))
            && ids.iter().any(|id| streams[*id].slot() != streams[ids[0]].slot());
        match &reply {
            Err(error) if !is_cross_slot => {
                // One pause for all, so that they are ready together again.
                let failures = ids.iter().map(|id| streams[*id].steps[kind].failures()).max();
                let retry_at = cx.note_failure(error, failures.unwrap_or(0));
                ids.iter().for_each(|id| streams[*id].steps.fail(kind, retry_at, cx));
            }
            _ => {
                let other = if kind == Kind::Read { Kind::Watch } else { Kind::Read };
                for &id in ids {
                    streams[id].steps.succeed(kind, false, cx);
                    streams[id].steps.forgive(other, cx);
                }
            }
        }
        self.is_sharded |= is_cross_slot;
        (!is_cross_slot).then_some(reply)
    }

    fn placement(&self, stream: &Stream) -> Placement {
        (if self.is_sharded { stream.slot() } else { 0 }, stream.weight())
    }
}

/// `first` is the first stream of a read or a watch that is starting.
fn note_route(route: Route, first: &mut Stream, cx: &mut Context) {
    match route {
        Route::Blocking { block, .. } => first.note_long_wait(block > BUSY_BLOCK),
        // This ends any long wait that has the stream's connection, so that the next one can cover the stream too.
        Route::Shared => cx.note_activity(),
    }
}
