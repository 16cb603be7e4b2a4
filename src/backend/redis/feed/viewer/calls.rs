//! Runs the viewer's scripts, and answers what they ask about users of other shards (`lua/lib/call.lua` and
//! `lua/lib/privacy.lua`).

use std::sync::atomic::Ordering;

use futures_util::future::{BoxFuture, try_join_all};
use serde_json::{Map, Value};

use super::lua;
use crate::backend::redis::feed::merge::Window;
use crate::backend::redis::feed::reservations::owner_of;
use crate::backend::redis::feed::scripts::{Reply, Status, contended};
use crate::backend::redis::feed::shards::Shard;
use crate::backend::redis::feed::{MAX_ATTEMPTS, RedisFeed};
use crate::backend::redis::script::Script;
use crate::error::Result;
use crate::feed::viewer::Actor;

/// Whether a reader may read an author, by the pair of them as `lua/lib/privacy.lua` names it.
pub type Readable = Map<String, Value>;

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub me: &'a Actor,
    script: &'static Script,
    /// They follow the call itself, and come before any window.
    args: &'a [&'a str],
    pub window: Option<&'a Window>,
    is_write: bool,
    /// One of several, so that only the one in the actor's shard needs to check that the actor exists.
    is_part: bool,
}

impl<'a> Call<'a> {
    pub fn read(me: &'a Actor, script: &'static Script, args: &'a [&'a str]) -> Self {
        Self { me, script, args, window: None, is_write: false, is_part: false }
    }

    pub fn write(me: &'a Actor, script: &'static Script, args: &'a [&'a str]) -> Self {
        Self { is_write: true, ..Self::read(me, script, args) }
    }

    pub fn in_part(self) -> Self {
        Self { is_part: true, ..self }
    }
}

impl RedisFeed {
    /// The call as `begin` takes it, but for what only [`Self::ask`] can add.
    pub(super) fn describe(&self, me: &Actor, checks_me: bool) -> Value {
        let mut call = serde_json::json!({
            "isOnlyShard": self.shards.is_single(),
            "isTrusted": me.is_import,
            "checksMe": checks_me,
            "answers": Map::new(),
        });
        if !me.is_visitor() {
            call["me"] = me.id.as_str().into();
        }
        call
    }

    pub(super) async fn ask(&self, shard: &Shard, call: Call<'_>) -> Result<Reply> {
        self.ask_knowing(shard, call, &mut Readable::new()).await
    }

    /// Adds what it learns to `readable`. It is boxed so that the WebAssembly module holds it once.
    fn ask_knowing<'a>(
        &'a self,
        shard: &'a Shard,
        call: Call<'a>,
        readable: &'a mut Readable,
    ) -> BoxFuture<'a, Result<Reply>> {
        Box::pin(async move {
            let mut json = self.describe(call.me, !call.is_part || shard == self.shards.of(&call.me.id));
            json["mayAsk"] = true.into();
            if call.is_write {
                self.open_to_viewers().await?;
                json["token"] = self.new_token().into();
            }
            for _ in 0..MAX_ATTEMPTS {
                if !readable.is_empty() {
                    json["readable"] = readable.clone().into();
                }
                let args = (json.to_string(), call.args, call.window);
                let reply = if call.is_write && !call.me.is_import {
                    self.change(shard, call.script, args).await?
                } else {
                    shard.run(call.script, args).await?
                };
                match reply.status {
                    Status::Who => self.find_lives(&reply.texts()?, &mut json["answers"]).await?,
                    Status::Privacy => self.check_privacy(&reply.texts()?, readable).await?,
                    _ => return Ok(reply),
                }
            }
            Err(contended())
        })
    }

    async fn find_lives(&self, users: &[String], answers: &mut Value) -> Result<()> {
        let lives = try_join_all(users.iter().map(|user| self.life_of(user)).collect::<Vec<_>>()).await?;
        for (user, life) in users.iter().zip(lives) {
            answers[user] = life.unwrap_or_default().into();
        }
        Ok(())
    }

    async fn check_privacy(&self, pairs: &[String], readable: &mut Readable) -> Result<()> {
        readable.extend(pairs.iter().map(|pair| (pair.clone(), false.into())));
        let by_author = pairs.iter().map(|pair| (pair.split('\t').next().unwrap_or_default(), pair.as_str()));
        for reply in self.run_by_shard(&lua::CHECK_PRIVACY, by_author.collect()).await? {
            readable.extend(reply.texts()?.into_iter().map(|pair| (pair, true.into())));
        }
        Ok(())
    }

    /// Runs a script built on `lua/lib/on-post.lua`, and gives the shard that answered.
    pub(super) async fn ask_post(&self, id: &str, call: Call<'_>) -> Result<(Reply, &Shard)> {
        self.ask_post_knowing(id, call, &mut Readable::new()).await
    }

    /// Adds what it learns to `readable`.
    pub(super) async fn ask_post_knowing(
        &self,
        id: &str,
        call: Call<'_>,
        readable: &mut Readable,
    ) -> Result<(Reply, &Shard)> {
        let (mut shard, mut reservation) = (self.shards.of(id), String::new());
        loop {
            let args = [&[id, &reservation], call.args].concat();
            let mut reply = self.ask_knowing(shard, Call { args: &args, ..call }, readable).await?;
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

    /// Runs the same call in every shard.
    pub(super) async fn ask_all(&self, call: Call<'_>) -> Result<Vec<Reply>> {
        try_join_all(
            self.shards.all().iter().map(|shard| self.ask(shard, call.in_part())).collect::<Vec<_>>(),
        )
        .await
    }

    /// Comes before any write of a viewer, so that each shard knows that its users may have acted in others.
    pub(in crate::backend::redis::feed) async fn open_to_viewers(&self) -> Result<()> {
        self.format.record().await?;
        if !self.shards.is_single() && !self.is_open_to_viewers.load(Ordering::Relaxed) {
            self.run_in_all(&lua::OPEN, "").await?;
            self.is_open_to_viewers.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    /// For a script that takes no call.
    pub(super) async fn run_in_all(&self, script: &Script, arg: &str) -> Result<()> {
        try_join_all(self.shards.all().iter().map(|shard| shard.run(script, arg)).collect::<Vec<_>>())
            .await
            .map(drop)
    }
}
