//! Runs scripts for an actor, and answers what they ask about users of other shards (`lua/lib/call.lua` and
//! `reads/lua/lib/visibility.lua`).

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::future::{BoxFuture, try_join_all};
use redis::ToRedisArgs;
use serde_json::{Map, Value};

use super::events::Events;
use super::format::Format;
use super::reply::{MAX_ATTEMPTS, Reply, Status, contended, owner_of};
use super::shards::{Shard, Shards};
use crate::backend::redis::lua::{feed as lua, feed_reads};
use crate::backend::redis::script::Script;
use crate::clock::Clock;
use crate::error::Result;
use crate::feed::viewer::{Actor, Role};

/// The most users or posts that one script reads. Each can be large.
const PER_SCRIPT: usize = 100;

/// Whether a reader may read an author, by the pair of them as a script has named it.
pub type Readable = Map<String, Value>;

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub me: &'a Actor,
    script: &'static Script,
    /// They follow the call itself.
    args: &'a [&'a str],
    options: Option<&'a Value>,
    /// A post's id, and the reservation that has led to this shard or an empty one.
    post: Option<(&'a str, &'a str)>,
    is_write: bool,
    /// A write that a store without viewers makes too.
    is_plain: bool,
    /// One of several, so that only the one in the actor's shard needs to check that the actor exists.
    is_part: bool,
}

impl<'a> Call<'a> {
    pub fn read(me: &'a Actor, script: &'static Script, args: &'a [&'a str]) -> Self {
        Self { me, script, args, options: None, post: None, is_write: false, is_plain: false, is_part: false }
    }

    pub fn write(me: &'a Actor, script: &'static Script, args: &'a [&'a str]) -> Self {
        Self { is_write: true, ..Self::read(me, script, args) }
    }

    /// An object, which `Call.open` gives to the script. A field that is `null` is left out.
    pub fn with(self, options: &'a Value) -> Self {
        Self { options: Some(options), ..self }
    }

    /// A viewer's write is never plain.
    pub fn plain_if(self, is_plain: bool) -> Self {
        Self { is_plain: is_plain && self.me.role != Role::Viewer, ..self }
    }

    pub fn in_part(self) -> Self {
        Self { is_part: true, ..self }
    }
}

#[derive(Clone)]
pub struct Calls {
    pub shards: Shards,
    pub format: Arc<Format>,
    pub events: Arc<Events>,
    pub clock: Clock,
    is_open_to_viewers: Arc<AtomicBool>,
}

impl Calls {
    pub fn new(shards: Shards, format: Format, events: Arc<Events>, clock: Clock) -> Self {
        let format = Arc::new(format);
        Self { shards, format, events, clock, is_open_to_viewers: Arc::default() }
    }

    /// Tells one attempt at a write from all others on the same name.
    pub fn new_token(&self) -> String {
        format!("{:016x}", self.clock.random() as u64)
    }

    /// The call as `Call.read` takes it, but for what only [`Self::ask`] can add.
    pub fn describe(&self, me: &Actor, checks_me: bool) -> Value {
        let mut call = serde_json::json!({
            "isOnlyShard": self.shards.is_single(),
            "isTrusted": me.role != Role::Viewer,
            "checksMe": checks_me,
            "answers": Map::new(),
        });
        if !me.is_visitor() {
            call["me"] = me.id.as_str().into();
        }
        call
    }

    pub async fn ask(&self, shard: &Shard, call: Call<'_>) -> Result<Reply> {
        self.ask_knowing(shard, call, &mut Readable::new()).await
    }

    /// Adds what it learns to `readable`. It is boxed so that the WebAssembly module holds it once.
    pub fn ask_knowing<'a>(
        &'a self,
        shard: &'a Shard,
        call: Call<'a>,
        readable: &'a mut Readable,
    ) -> BoxFuture<'a, Result<Reply>> {
        Box::pin(async move {
            let mut json = self.describe(call.me, !call.is_part || shard == self.shards.of(&call.me.id));
            if let Some(options) = call.options.and_then(Value::as_object) {
                let given = options.iter().filter(|(_, value)| !value.is_null());
                json["options"] = given.map(|(name, value)| (name.clone(), value.clone())).collect();
            }
            if let Some((post, reservation)) = call.post {
                (json["post"], json["reservation"]) = (post.into(), reservation.into());
            }
            if call.is_write {
                if call.is_plain {
                    self.format.record().await?
                } else {
                    self.open_to_viewers().await?
                }
                (json["token"], json["isPlain"]) = (self.new_token().into(), call.is_plain.into());
            }
            for _ in 0..MAX_ATTEMPTS {
                if !readable.is_empty() {
                    json["readable"] = readable.clone().into();
                }
                let args = (json.to_string(), call.args);
                let reply = if call.is_write && call.me.role != Role::Import {
                    self.events.change(shard, call.script, args).await?
                } else {
                    shard.run(call.script, args).await?
                };
                match reply.status {
                    Status::Who => self.find_generations(&reply.texts()?, &mut json["answers"]).await?,
                    Status::Privacy => self.check_privacy(&reply.texts()?, readable).await?,
                    _ => return Ok(reply),
                }
            }
            Err(contended())
        })
    }

    /// The token that tells this user from others who had the same id.
    pub async fn generation_of(&self, id: &str) -> Result<Option<String>> {
        Ok(self.shards.of(id).run(&lua::GET_USER, (id, "")).await?.texts()?.pop())
    }

    pub async fn find_generations(&self, users: &[String], answers: &mut Value) -> Result<()> {
        let found =
            try_join_all(users.iter().map(|user| self.generation_of(user)).collect::<Vec<_>>()).await?;
        for (user, generation) in users.iter().zip(found) {
            answers[user] = generation.unwrap_or_default().into();
        }
        Ok(())
    }

    pub async fn check_privacy(&self, pairs: &[String], readable: &mut Readable) -> Result<()> {
        readable.extend(pairs.iter().map(|pair| (pair.clone(), false.into())));
        let by_author = pairs.iter().map(|pair| (pair.split('\t').next().unwrap_or_default(), pair.as_str()));
        for reply in self.run_by_shard(&feed_reads::CHECK_PRIVACY, by_author.collect()).await? {
            readable.extend(reply.texts()?.into_iter().map(|pair| (pair, true.into())));
        }
        Ok(())
    }

    /// Runs a script about one post where that lies, and gives the shard that answered.
    pub async fn ask_post(&self, id: &str, call: Call<'_>) -> Result<(Reply, &Shard)> {
        self.ask_post_knowing(id, call, &mut Readable::new()).await
    }

    /// Adds what it learns to `readable`.
    pub async fn ask_post_knowing(
        &self,
        id: &str,
        call: Call<'_>,
        readable: &mut Readable,
    ) -> Result<(Reply, &Shard)> {
        let (mut shard, mut reservation) = (self.shards.of(id), String::new());
        loop {
            let mut reply =
                self.ask_knowing(shard, Call { post: Some((id, &reservation)), ..call }, readable).await?;
            if reply.status != Status::Elsewhere {
                return Ok((reply, shard));
            } else if !reservation.is_empty() {
                reply.status = Status::Missing;
                return Ok((reply, shard));
            }
            reservation = reply.text()?;
            shard = self.shards.of(owner_of(&reservation));
        }
    }

    /// Comes before any write of a viewer, so that each shard knows that its users may have acted in others.
    pub async fn open_to_viewers(&self) -> Result<()> {
        self.format.record().await?;
        if !self.shards.is_single() && !self.is_open_to_viewers.load(Ordering::Relaxed) {
            self.run_in_all(&lua::OPEN, "").await?;
            self.is_open_to_viewers.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    /// For a script that takes no call.
    pub async fn run_in_all(&self, script: &Script, arg: &str) -> Result<()> {
        try_join_all(self.shards.all().iter().map(|shard| shard.run(script, arg)).collect::<Vec<_>>())
            .await
            .map(drop)
    }

    /// Hands each item's arguments to `script`, in the shard of the item's name.
    pub async fn run_by_shard<Args: ToRedisArgs + Sync>(
        &self,
        script: &Script,
        items: Vec<(&str, Args)>,
    ) -> Result<Vec<Reply>> {
        let mut shares: Vec<Vec<Args>> = self.shards.all().iter().map(|_| Vec::new()).collect();
        for (name, args) in items {
            shares[self.shards.of(name).index].push(args);
        }
        let mut calls = Vec::new();
        for (shard, share) in self.shards.all().iter().zip(&shares) {
            calls.extend(share.chunks(PER_SCRIPT).map(|args| shard.run(script, args)));
        }
        try_join_all(calls).await
    }
}
