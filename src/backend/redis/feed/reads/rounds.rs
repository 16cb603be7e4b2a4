//! Runs a script that only reads in many shards, with one call for each master of a Cluster (`lua/lib/round.lua`).
//!
//! Such a script declares the keys of one shard, and reaches into the others. The server checks each of its commands,
//! and fails the script if the slot is not its own or is migrating. So a reply is true even if our idea of the layout is
//! not. The shards for which a master does not answer are asked one by one.

use std::sync::atomic::{AtomicU32, Ordering};

use futures_util::future::{BoxFuture, try_join_all};
use serde_json::Value;

use super::window::{Answers, Group, ReadItem, Window};
use crate::backend::redis::feed::calls::{Call, Calls};
use crate::backend::redis::feed::reply::{Reply, Status};
use crate::backend::redis::feed::shards::Shard;
use crate::backend::redis::script::Script;
use crate::error::{Code, Error, Result};
use crate::feed::viewer::{Actor, Entry};

/// How many rounds go shard by shard after a master has refused. A service may refuse every time.
const ROUNDS_AFTER_REFUSAL: u32 = 100;

#[derive(Clone, Copy)]
pub struct Round<'a> {
    me: &'a Actor,
    script: &'static Script,
    /// An object.
    options: &'a Value,
    /// By the shard's index, or empty.
    inputs: &'a [Value],
    is_about_followees: bool,
    if_missing: Option<&'a (dyn Fn() -> Error + Sync)>,
}

impl<'a> Round<'a> {
    pub fn new(me: &'a Actor, script: &'static Script, options: &'a Value) -> Self {
        Self { me, script, options, inputs: &[], is_about_followees: false, if_missing: None }
    }

    /// Gives each shard its own input, by its index.
    pub fn with_inputs(self, inputs: &'a [Value]) -> Self {
        Self { inputs, ..self }
    }

    /// It then does not wait for a migrating shard in which the actor follows nobody.
    pub fn about_followees(self) -> Self {
        Self { is_about_followees: true, ..self }
    }

    /// The error for the reply `missing`.
    pub fn or_fail(self, error: &'a (dyn Fn() -> Error + Sync)) -> Self {
        Self { if_missing: Some(error), ..self }
    }

    fn checked(&self, reply: Reply) -> Result<Reply> {
        match self.if_missing {
            Some(error) if reply.status == Status::Missing => Err(error()),
            _ => Ok(reply),
        }
    }

    fn options_with(&self, window: Value) -> Value {
        let mut options = self.options.clone();
        options["window"] = window;
        options
    }
}

pub struct Rounds {
    calls: Calls,
    rounds_by_shard: AtomicU32,
}

impl Rounds {
    pub fn new(calls: &Calls) -> Self {
        Self { calls: calls.clone(), rounds_by_shard: AtomicU32::new(0) }
    }

    pub async fn ask<'a>(&'a self, round: Round<'_>, shards: Group<'a>) -> Result<Answers<'a>> {
        let asks = self.groups(round.me, shards).into_iter().map(|group| self.ask_group(round, group));
        Ok(try_join_all(asks.collect::<Vec<_>>()).await?.into_iter().flatten().collect())
    }

    /// A page of a list that lies in these shards. The script gets its part of the window as the option `window`.
    pub async fn page<'a, T>(
        &'a self,
        round: Round<'a>,
        shards: Group<'a>,
        window: Window,
        read: ReadItem<T>,
    ) -> Result<Vec<Entry<T>>> {
        let ask = move |group: Group<'a>, window: Value| -> BoxFuture<'a, Result<Answers<'a>>> {
            Box::pin(async move {
                self.ask_group(Round { options: &round.options_with(window), ..round }, group).await
            })
        };
        window.fill(self.groups(round.me, shards), &ask, read).await
    }

    /// A page of a list that belongs to a post, and lies wherever that does.
    pub async fn page_of_post<'a, T>(
        &'a self,
        round: Round<'a>,
        post: &'a str,
        window: Window,
        read: ReadItem<T>,
    ) -> Result<Vec<Entry<T>>> {
        let ask = move |group: Group<'a>, window: Value| -> BoxFuture<'a, Result<Answers<'a>>> {
            Box::pin(async move {
                let options = round.options_with(window);
                let call = Call::read(round.me, round.script, &[]).with(&options);
                Ok(vec![(group, round.checked(self.calls.ask_post(post, call).await?.0)?)])
            })
        };
        window.fill(vec![vec![self.calls.shards.of(post)]], &ask, read).await
    }

    /// The shards of each master, with the actor's own at the head. One whose master is not known is by itself.
    fn groups<'a>(&self, me: &Actor, mut shards: Group<'a>) -> Vec<Group<'a>> {
        let count_down = |left: u32| left.checked_sub(1);
        let is_by_shard = self.rounds_by_shard.fetch_update(Ordering::Relaxed, Ordering::Relaxed, count_down);
        let own = self.calls.shards.of(&me.id);
        if let Some(at) = shards.iter().position(|shard| *shard == own) {
            shards.swap(0, at);
        }
        let mut groups: Vec<(Option<usize>, Group)> = Vec::new();
        for shard in shards {
            let master = shard.link().master_of(shard.slot()).filter(|_| is_by_shard.is_err());
            match groups.iter_mut().find(|(known, _)| master.is_some() && *known == master) {
                Some((_, group)) => group.push(shard),
                None => groups.push((master, vec![shard])),
            }
        }
        groups.into_iter().map(|(_, group)| group).collect()
    }

    /// It is boxed so that the WebAssembly module holds it once.
    fn ask_group<'a: 'run, 'run>(
        &'a self,
        round: Round<'run>,
        group: Group<'a>,
    ) -> BoxFuture<'run, Result<Answers<'a>>> {
        Box::pin(async move {
            if group.len() > 1
                && let Some(reply) = self.ask_master(round, &group).await?
            {
                return Ok(vec![(group, reply)]);
            }
            let asks: Vec<_> = group.iter().map(|shard| self.ask_shard(round, shard)).collect();
            let replies = try_join_all(asks).await?;
            Ok(group
                .into_iter()
                .zip(replies)
                .filter_map(|(shard, reply)| Some((vec![shard], reply?)))
                .collect())
        })
    }

    /// `None` if the master refuses, or would have us wait for the first shard's slot to migrate.
    async fn ask_master(&self, round: Round<'_>, group: &[&Shard]) -> Result<Option<Reply>> {
        for shard in group {
            shard.note_use();
        }
        // No shard has a key that is only its root.
        match group[0].if_it_has(&[], self.run(round, group)).await {
            Ok(Some(reply)) => return Ok((reply.status != Status::Again).then_some(reply)),
            // A cause that has nothing to do with slots will come up again in the shard that has it.
            Err(error) if error.code != Code::ServerError => return Err(error),
            Ok(None) | Err(_) => self.rounds_by_shard.store(ROUNDS_AFTER_REFUSAL, Ordering::Relaxed),
        }
        Ok(None)
    }

    async fn ask_shard(&self, round: Round<'_>, shard: &Shard) -> Result<Option<Reply>> {
        let group = [shard];
        let read = self.run(round, &group);
        if round.is_about_followees {
            self.calls.shards.if_it_concerns(shard, &round.me.id, read).await
        } else {
            read.await.map(Some)
        }
    }

    async fn run(&self, round: Round<'_>, group: &[&Shard]) -> Result<Reply> {
        let mut options = round.options.clone();
        if group.len() > 1 {
            options["roots"] = group[1..].iter().map(|shard| shard.root()).collect();
        }
        if !round.inputs.is_empty() {
            options["inputs"] = group.iter().map(|shard| round.inputs[shard.index].clone()).collect();
        }
        let call = Call::read(round.me, round.script, &[]).with(&options).in_part();
        round.checked(self.calls.ask(group[0], call).await?)
    }
}
