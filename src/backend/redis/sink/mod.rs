//! The sink's port on Redis. A script adds the entries, since a pipeline or MULTI goes on past a failure.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use redis::{RedisWrite, ToRedisArgs, Value};

use super::connection::{Effect, Link};
use super::lua::sink::APPEND;
use super::reply;
use super::stream::scripts::{Keys, stream_keys};
use crate::clock::Clock;
use crate::error::{Code, Error, Result};
use crate::sink::{Attempt, Entry, Port, Progress, Target};

pub struct RedisSink {
    pub link: Arc<Link>,
    pub clock: Clock,
}

#[async_trait]
impl Port for RedisSink {
    async fn append(&self, target: Target<'_>, entries: &[Entry<'_>], attempt: Attempt) -> Result<Progress> {
        let (keys, args) = (stream_keys(&self.link, target.key), (target.takes_late, entries));
        let reply = if attempt.follows_lost_reply {
            self.send_apart(&keys, args, attempt.timeout).await?
        } else {
            self.send(&keys, args, attempt.timeout).await?
        };
        let [written, duplicates, refusal] = reply::tuple(reply)?;
        Ok(Progress {
            written: reply::number(written)? as usize,
            duplicates: reply::number(duplicates)? as usize,
            refusal: reply::checked(refusal).err(),
        })
    }
}

/// Whether the stream takes late entries, and the entries.
type Args<'a> = (bool, &'a [Entry<'a>]);

impl RedisSink {
    async fn send(&self, keys: &Keys, args: Args<'_>, limit: Duration) -> Result<Value> {
        // Connecting comes first, so that a server that is down is not taken for a lost reply.
        self.link.connect().await?;
        let reply = self.clock.timeout(limit, self.link.eval(&APPEND, keys, &args)).await;
        reply.unwrap_or_else(|| {
            // The link replaces a silent connection only when a command waits out its own time-out.
            let (link, probe) = (self.link.clone(), redis::cmd("EXISTS").arg(&keys[0]).take());
            self.clock.spawn(async move { drop(link.run(Effect::Repeatable, probe).await) });
            Err(unanswered(&self.link))
        })
    }

    async fn send_apart(&self, keys: &Keys, args: Args<'_>, limit: Duration) -> Result<Value> {
        let mut connection = self.link.dedicated(&keys[0]).await?;
        let command = redis::cmd("EVAL").arg(APPEND.source()).arg(keys.len()).arg(keys).arg(args).take();
        match self.clock.timeout(limit, connection.run(&command, limit)).await {
            Some(Err(Error { code: Code::ConnectionFailed, .. })) | None => Err(unanswered(&self.link)),
            Some(reply) => reply,
        }
    }
}

impl ToRedisArgs for Entry<'_> {
    fn write_redis_args<W: ?Sized + RedisWrite>(&self, out: &mut W) {
        match self.id {
            Some(id) => out.write_arg_fmt(id),
            None => out.write_arg(b"*"),
        }
        (self.fields.len() * 2).write_redis_args(out);
        for (name, value) in &self.fields {
            out.write_arg(name.as_bytes());
            out.write_arg(value);
        }
    }
}

fn unanswered(link: &Link) -> Error {
    Error::new(
        Code::OutcomeUnknown,
        format!(
            "A batch was sent to {} and no reply came within responseTimeout, so it may or may not be stored. \
             With deterministicIds it is safe to write again.",
            link.address()
        ),
    )
}
