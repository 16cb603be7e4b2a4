//! Fetches new entries from warm streams, and watches cold ones. Under rules, every stream is only watched.
//!
//! The streams of one placement share an [outpost](super::connections). While none has a backlog, one blocking read covers them
//! all. Otherwise a read does not block, and names only those that have one or whose turn it is to be polled, so that
//! idle streams do not thin out a busy one's share. A stream whose outpost is taken, or that has none, is polled on the
//! shared connection, less often the longer it has been quiet.

use std::time::Duration;

use super::Scheduler;
use super::backoff::Kind;
use super::closing::Stage;
use super::connections::Placement;
use super::delivering::Origin;
use super::in_flight::Load;
use super::stream::Attention;
use crate::error::Result;
use crate::stream::consumer::step::{Action, Reply, Route, Step, StreamId};
use crate::stream::port::{News, Position, Taken};

const QUICKEST_PROBE: Duration = Duration::from_millis(2);
const SLOWEST_PROBE: Duration = Duration::from_millis(100);
/// Polls of cold streams are this far apart, on average, however many there are.
const COLD_PROBE_SPACING: Duration = Duration::from_micros(1250);
const WATCH_BLOCK: Duration = Duration::from_millis(400);

impl Scheduler {
    pub(super) fn plan_reads(&mut self, order: &[StreamId]) {
        if self.is_quiet() || order.iter().any(|stream| self.has_priority(*stream)) {
            return;
        }
        for (place, &first) in order.iter().enumerate() {
            if !self.may_read(first) {
                continue;
            }
            let purpose = (Kind::Read, self.placement(first));
            let connection = self.connections.find(purpose, self.now);
            let size =
                if connection.is_some() || self.is_worth_reading(first) { self.read_size(first) } else { 0 };
            if size == 0 {
                continue;
            }
            let Some(connection) = connection else {
                self.start_read(vec![first], size, Route::Shared);
                continue;
            };
            let mut streams = self.sharing(&order[place..], purpose.1, |stream| self.may_read(stream));
            let mut block = self.settings.block;
            if streams.iter().any(|stream| self.streams[*stream].supply.has_backlog) {
                streams.retain(|stream| self.is_worth_reading(*stream));
                streams.truncate(size);
                block = Duration::ZERO;
            }
            let (count, route) =
                ((size / streams.len()).max(1), self.connections.take(connection, purpose, block));
            self.start_read(streams, count, route);
        }
    }

    pub(super) fn on_read(&mut self, streams: &[StreamId], count: usize, route: Route, reply: Result<Reply>) {
        for &stream in streams {
            self.promised.to_reads -= std::mem::take(&mut self.streams[stream].promised_read);
        }
        let Some(reply) = self.end_reading(streams, Kind::Read, route, reply) else { return };
        let Ok(Reply::Entries(batches)) = reply else {
            // The server may have delivered entries that never arrived.
            return streams.iter().for_each(|stream| self.rejoin(*stream));
        };
        streams.iter().for_each(|stream| self.streams[*stream].supply.has_backlog = false);
        let token = self.new_token();
        for (stream, entries, packed) in batches {
            self.streams[stream].supply.has_backlog = entries.len() >= count;
            let origin = Origin { stream, token: token.clone(), claimed_at: None };
            self.deliver(origin, entries.into_iter().map(Taken::from), packed);
        }
        streams.iter().for_each(|stream| self.set_next_probe(*stream));
    }

    pub(super) fn plan_watches(&mut self, order: &[StreamId]) {
        for (place, &first) in order.iter().enumerate() {
            if self.watch_position(first).is_none() {
                continue;
            }
            let purpose = (Kind::Watch, self.placement(first));
            let (streams, route) =
                match self.connections.find(purpose, self.now).filter(|_| !self.connections.are_scarce()) {
                    Some(connection) => (
                        self.sharing(&order[place..], purpose.1, |stream| {
                            self.watch_position(stream).is_some()
                        }),
                        self.connections.take(connection, purpose, WATCH_BLOCK),
                    ),
                    None if self.is_probe_due(first) => (vec![first], Route::Shared),
                    None => continue,
                };
            let streams: Vec<_> = streams
                .into_iter()
                .filter_map(|stream| Some((stream, self.watch_position(stream)?)))
                .collect();
            streams.iter().for_each(|(stream, _)| self.streams[*stream].backoffs[Kind::Watch].in_flight += 1);
            self.actions.push(Action::Start(Step::Watch { streams, route }));
        }
    }

    pub(super) fn on_watch(&mut self, watched: &[(StreamId, Position)], route: Route, reply: Result<Reply>) {
        if matches!(route, Route::Blocking { .. }) {
            // The next watch must also cover those that turned cold during this one.
            self.wake_all();
        }
        let streams: Vec<_> = watched.iter().map(|(stream, _)| *stream).collect();
        let Some(reply) = self.end_reading(&streams, Kind::Watch, route, reply) else { return };
        let news = match reply {
            Ok(Reply::News(news)) => news,
            _ => streams.iter().map(|stream| (*stream, self.news_of_failed_watch(*stream))).collect(),
        };
        streams.iter().for_each(|stream| self.set_next_probe(*stream));
        for (stream, news) in news {
            let stream = &mut self.streams[stream];
            stream.position = None;
            match news {
                News::Signal => stream.poll_at = Duration::ZERO,
                News::Entry if self.settings.rules.is_some() => stream.due.by(self.now),
                News::Entry => {
                    stream.supply.has_backlog = true;
                    stream.wake(self.now);
                }
            }
        }
    }

    /// A poll shows whether the stream is at fault, and what was missed. Only if the next watch fails too is the stream
    /// read, which gets past an entry that a watch cannot. Doing so at once would warm every idle stream at each
    /// time-out, and so add to the load that caused it.
    fn news_of_failed_watch(&self, stream: StreamId) -> News {
        if self.streams[stream].backoffs[Kind::Watch].failures > 1 { News::Entry } else { News::Signal }
    }

    fn may_read(&self, id: StreamId) -> bool {
        let stream = &self.streams[id];
        stream.attention == Attention::Warm
            && self.settings.rules.is_none()
            && !stream.pause.is_on
            && stream.is_ready(Kind::Read)
            && self.may_take_from(id)
    }

    fn is_worth_reading(&self, stream: StreamId) -> bool {
        self.streams[stream].supply.has_backlog || self.is_probe_due(stream)
    }

    fn is_probe_due(&self, stream: StreamId) -> bool {
        self.streams[stream].alarm.has_reached(self.streams[stream].supply.probe_at)
    }

    /// Where to watch the stream from, if it should be watched now.
    fn watch_position(&self, stream: StreamId) -> Option<Position> {
        let stream = &self.streams[stream];
        let position = stream
            .position
            .filter(|_| stream.attention == Attention::Cold || self.settings.rules.is_some())?;
        let is_ready = self.stage == Stage::Running && stream.is_open() && stream.is_ready(Kind::Watch);
        is_ready.then(|| Position { entry: position.entry.filter(|_| !stream.pause.is_on), ..position })
    }

    fn placement(&self, stream: StreamId) -> Placement {
        self.connections.placement(&self.streams[stream])
    }

    fn sharing(
        &self,
        among: &[StreamId],
        placement: Placement,
        fits: impl Fn(StreamId) -> bool,
    ) -> Vec<StreamId> {
        among.iter().copied().filter(|stream| self.placement(*stream) == placement && fits(*stream)).collect()
    }

    fn start_read(&mut self, streams: Vec<StreamId>, count: usize, route: Route) {
        let blocks = matches!(route, Route::Blocking { block, .. } if !block.is_zero());
        for &id in &streams {
            let stream = &mut self.streams[id];
            stream.backoffs[Kind::Read].in_flight += 1;
            if !blocks {
                stream.promised_read = count as Load * stream.weight;
                self.promised.to_reads += stream.promised_read;
                self.first_served = id + 1;
            }
        }
        self.actions.push(Action::Start(Step::Read { streams, count, route }));
    }

    /// Gives nothing if the server turns out to have shards behind its one address. It has then done nothing either.
    fn end_reading(
        &mut self,
        streams: &[StreamId],
        kind: Kind,
        route: Route,
        reply: Result<Reply>,
    ) -> Option<Result<Reply>> {
        self.connections.release(route, self.now);
        let is_spread =
            streams.iter().any(|stream| self.streams[*stream].slot != self.streams[streams[0]].slot);
        if is_spread && reply.as_ref().is_err_and(|error| error.is_refusal("CROSSSLOT")) {
            self.separate_slots();
            self.end_step(streams, kind, Ok(Reply::Done)).ok();
            return None;
        }
        if reply.is_ok() {
            let other = if kind == Kind::Read { Kind::Watch } else { Kind::Read };
            streams.iter().for_each(|stream| self.forgive(*stream, other));
        }
        Some(self.end_step(streams, kind, reply))
    }

    fn set_next_probe(&mut self, stream: StreamId) {
        let slowest = SLOWEST_PROBE.max(COLD_PROBE_SPACING * self.streams.len() as u32);
        let (round_trip, stream) = (self.pace.round_trip(), &mut self.streams[stream]);
        let wait = match stream.attention {
            Attention::Cold => slowest,
            _ => (self.now.saturating_sub(stream.supply.flowed_at) / 2).clamp(QUICKEST_PROBE, SLOWEST_PROBE),
        };
        stream.supply.probe_at = self.now + wait + 2 * round_trip;
    }
}
