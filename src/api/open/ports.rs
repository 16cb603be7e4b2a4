//! Hands each subject its port.

use std::sync::Arc;

use super::Backend;
use crate::backend::redis::blob::RedisBlobs;
use crate::backend::redis::command::RedisCommands;
use crate::backend::redis::connection::NotOnKvrocks;
use crate::backend::redis::entity::RedisEntities;
use crate::backend::redis::feed::RedisFeed;
use crate::backend::redis::job::{RedisQueue, RedisWorker};
use crate::backend::redis::join::RedisJoins;
use crate::backend::redis::sink::RedisSink;
use crate::backend::redis::stream::RedisStreams;
use crate::clock::Clock;
use crate::command::CommandPort;
use crate::error::Result;
use crate::feed::viewer::SocialPorts;
use crate::feed::{Capabilities, EventPort};
use crate::job::port::QueuePort;
use crate::job::worker::Worker;
use crate::stream::port::{ConsumerPort, StreamPort};
use crate::stream::upkeep::UpkeepPort;
use crate::{blob, entity, feed, join, sink};

impl Backend {
    pub fn blob_port(self) -> Arc<dyn blob::Port> {
        Arc::new(RedisBlobs(self.0.not_on_kvrocks(NotOnKvrocks::LargeValues)))
    }

    pub fn commands(self) -> Arc<dyn CommandPort> {
        Arc::new(RedisCommands::new(self.0))
    }

    pub fn entities(self, schema: &str) -> Box<dyn entity::port::Port> {
        Box::new(RedisEntities::new(self.storing().0, schema))
    }

    pub const FEED_CAPABILITIES: Capabilities = RedisFeed::CAPABILITIES;

    pub async fn feed_ports(
        self,
        settings: &feed::Settings,
        clock: &Clock,
    ) -> Result<(Arc<dyn feed::transfer::TransferPort>, SocialPorts, Arc<dyn EventPort>)> {
        self.0.check_eviction().await?;
        let feed = RedisFeed::open(self.0, settings, clock).await?;
        let (social, events) = (feed.social_ports(), feed.event_port());
        Ok((Arc::new(feed), social, events))
    }

    pub fn job_queue(self, name: &str) -> Arc<dyn QueuePort> {
        Arc::new(RedisQueue::new(self.0.not_on_kvrocks(NotOnKvrocks::Streams), name))
    }

    pub fn job_worker(self, worker: Arc<Worker>, clock: &Clock) -> Arc<dyn ConsumerPort> {
        Arc::new(RedisWorker {
            link: self.0.not_on_kvrocks(NotOnKvrocks::Streams),
            worker,
            clock: clock.clone(),
        })
    }

    pub fn join_port(self) -> Box<dyn join::Port> {
        Box::new(RedisJoins::new(self.0))
    }

    pub fn sink_port(self, clock: &Clock) -> Box<dyn sink::Port> {
        Box::new(RedisSink {
            link: self.storing().0.not_on_kvrocks(NotOnKvrocks::Streams),
            clock: clock.clone(),
        })
    }

    pub fn streams(self) -> Arc<dyn StreamPort> {
        Arc::new(RedisStreams(self.0.not_on_kvrocks(NotOnKvrocks::Streams)))
    }

    pub fn upkeep(self) -> Box<dyn UpkeepPort> {
        Box::new(RedisStreams(self.0))
    }
}
