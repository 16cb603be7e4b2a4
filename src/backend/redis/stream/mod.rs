//! The stream port on Redis.

mod adding;
pub(super) mod entries;
mod group;
mod operating;
mod reader;
pub(super) mod scripts;
mod settling;
mod timers;
mod upkeep;

use std::sync::Arc;

use async_trait::async_trait;

use self::group::RedisGroup;
use self::reader::RedisReader;
use self::scripts::Caller;
use self::timers::RedisTimers;
use super::connection::{Effect, Link};
use super::{reply, slots};
use crate::error::Result;
use crate::stream::adding::{Added, NewEntry};
use crate::stream::port::{ConsumerPort, GroupPort, Member, Reader, Start, StreamPort};
use crate::stream::timers::{MovePort, TimerPort};

pub struct RedisStreams(pub Arc<Link>);

#[async_trait]
impl StreamPort for RedisStreams {
    async fn append(&self, entries: &[NewEntry<'_>], whole: bool, token: u128) -> Vec<Result<Added>> {
        adding::append(&self.0, entries, whole, token).await
    }

    fn append_command(&self, entry: &NewEntry<'_>) -> Vec<Vec<u8>> {
        adding::as_command(&self.0, entry)
    }

    fn timers(&self, stream: &str) -> Arc<dyn TimerPort> {
        Arc::new(RedisTimers::new(self.0.clone(), stream))
    }

    async fn exists(&self, stream: &str) -> Result<bool> {
        let kind = self.0.run(Effect::Repeatable, redis::cmd("TYPE").arg(self.0.key(stream)).take()).await?;
        Ok(reply::text(kind)? == "stream")
    }

    async fn group_exists(&self, stream: &str, group: &str) -> Result<bool> {
        let probe = redis::cmd("XPENDING").arg(self.0.key(stream)).arg(group).arg("-").arg("+").arg(1).take();
        match self.0.run(Effect::Repeatable, probe).await {
            Err(error) if error.is_refusal("NOGROUP") => Ok(false),
            other => other.map(|_| true),
        }
    }

    async fn create_group(&self, stream: &str, group: &str, start: Start) -> Result<()> {
        let options = serde_json::json!({ "start": entries::start_id(start) });
        let caller = Caller::on_group(self.0.clone(), stream, group);
        caller.call(&scripts::CREATE_GROUP, options, scripts::NO_DATA).await.map(drop)
    }
}

impl ConsumerPort for RedisStreams {
    fn mover(&self, stream: &str) -> Arc<dyn MovePort> {
        self.timers(stream)
    }

    fn group(&self, stream: &str, member: &Member) -> Arc<dyn GroupPort> {
        Arc::new(RedisGroup::new(self.0.clone(), stream, member))
    }

    fn is_sharded(&self) -> bool {
        self.0.enforces_slots()
    }

    fn slot(&self, stream: &str) -> u16 {
        slots::slot(&self.0.key(stream))
    }

    fn reader(&self, member: &Member, is_dedicated: bool) -> Arc<dyn Reader> {
        Arc::new(RedisReader::new(self.0.clone(), member.clone(), is_dedicated))
    }
}
