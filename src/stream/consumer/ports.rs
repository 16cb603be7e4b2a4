//! Carries out the scheduler's steps on the back end. It decides nothing.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio_util::sync::CancellationToken;

use super::step::{GroupStep, Reply, Route, Step, StreamId};
use crate::error::Result;
use crate::stream::message::EntryPacker;
use crate::stream::port::{ConsumerPort, GroupPort, Member, Read, Reader, Start};
use crate::stream::timers::Mover;
use crate::stream::{Entry, EntryId};

pub struct Ports {
    port: Arc<dyn ConsumerPort>,
    member: Member,
    /// By `StreamId`.
    pub streams: Vec<(Arc<str>, Arc<dyn GroupPort>)>,
    pub movers: Vec<Arc<Mover>>,
    shared: Arc<dyn Reader>,
    connections: BTreeMap<usize, Arc<dyn Reader>>,
    /// Set when the consumer closes.
    pub stop: CancellationToken,
}

impl Ports {
    pub fn new(port: Arc<dyn ConsumerPort>, member: Member) -> Self {
        let shared = port.reader(&member, false);
        Self {
            port,
            member,
            streams: Vec::new(),
            movers: Vec::new(),
            shared,
            connections: BTreeMap::new(),
            stop: CancellationToken::new(),
        }
    }

    pub fn perform<'a>(&mut self, step: &'a Step) -> BoxFuture<'a, Result<Reply>> {
        let stop = self.stop.clone();
        match step {
            Step::Group(stream, step) => {
                Box::pin(on_group(self.streams[*stream].1.clone(), self.movers[*stream].clone(), step))
            }
            Step::Read { streams, count, route, after } => {
                let (reader, block) = self.reader(*route);
                let names: Vec<_> = streams.iter().map(|stream| self.name(*stream)).collect();
                let pack = |(place, entries): (usize, Vec<Entry>)| {
                    let packed = EntryPacker::pack(&entries);
                    (streams[place], entries, packed)
                };
                Box::pin(async move {
                    let Read { batches, news } = reader.read(&names, after, *count, block, &stop).await?;
                    let news = news.into_iter().map(|(place, news)| (streams[place], news));
                    Ok(Reply::Entries(batches.into_iter().map(pack).collect(), news.collect()))
                })
            }
            Step::Watch { streams, route } => {
                let (reader, block) = self.reader(*route);
                let named: Vec<_> = streams.iter().map(|(stream, at)| (self.name(*stream), *at)).collect();
                Box::pin(async move {
                    let news = stop.run_until_cancelled(reader.watch(&named, block)).await.transpose()?;
                    let news = news.into_iter().flatten().map(|(place, news)| (streams[place].0, news));
                    Ok(Reply::News(news.collect()))
                })
            }
        }
    }

    fn name(&self, stream: StreamId) -> Arc<str> {
        self.streams[stream].0.clone()
    }

    fn reader(&mut self, route: Route) -> (Arc<dyn Reader>, Duration) {
        let Route::Blocking { connection, is_new, block } = route else {
            return (self.shared.clone(), Duration::ZERO);
        };
        if is_new {
            self.connections.remove(&connection);
        }
        (
            self.connections
                .entry(connection)
                .or_insert_with(|| self.port.reader(&self.member, true))
                .clone(),
            block,
        )
    }
}

async fn on_group(group: Arc<dyn GroupPort>, mover: Arc<Mover>, step: &GroupStep) -> Result<Reply> {
    match step {
        GroupStep::Join => group.join(Start::After(EntryId::ZERO), false).await.map(Reply::Joined),
        GroupStep::Recover(recovery) => group.recover(recovery).await.map(Reply::Recovered),
        GroupStep::Poll(poll) => group.poll(poll).await.map(Reply::QueueStatus),
        GroupStep::Claim(claim) => {
            let claimed = group.claim(claim).await?;
            let packed = EntryPacker::pack(claimed.entries.iter().map(|taken| &taken.entry));
            Ok(Reply::Claimed(claimed, packed))
        }
        GroupStep::Renew(leases) => group.renew(leases).await.map(Reply::Renewed),
        GroupStep::NoteStarts(starts) => group.note_starts(starts).await.map(Reply::QueueStatus),
        GroupStep::Acknowledge { ids, may_be_claimed: false } => {
            group.acknowledge(ids).await.map(|()| Reply::Done)
        }
        GroupStep::Acknowledge { ids, .. } => group.acknowledge_unclaimed(ids).await.map(|()| Reply::Done),
        GroupStep::Settle(settlements) => group.settle(settlements).await.map(Reply::Settled),
        GroupStep::Sweep(silence) => group.sweep(*silence).await.map(|()| Reply::Done),
        GroupStep::MoveTimers => mover.step().await.map(Reply::TimersMoved),
        GroupStep::Signal => group.signal().await.map(|()| Reply::Done),
        GroupStep::Leave => group.leave().await.map(|()| Reply::Done),
    }
}
