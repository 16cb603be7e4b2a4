//! One command, or one transaction, on its way through a Cluster.

use redis::{Cmd, Pipeline, Value};
use tokio::sync::oneshot;
use tokio::time::Instant;

use super::{Redirect, keys};
use crate::backend::redis::connection::network::request::{Eviction, Terms};
use crate::backend::redis::connection::network::{Effect, Lua, transaction};
use crate::error::{Error, Result};

pub enum Payload {
    /// With the script that it calls by hash, if that is one of ours.
    Command(Cmd, Option<Lua>),
    Transaction(Vec<Cmd>),
}

impl Payload {
    fn commands(&self) -> &[Cmd] {
        match self {
            Self::Command(command, _) => std::slice::from_ref(command),
            Self::Transaction(commands) => commands,
        }
    }
}

pub struct Request {
    payload: Payload,
    pub effect: Effect,
    pub eviction: Eviction,
    pub deadline: Instant,
    /// What the last node that saw it said to do.
    pub redirect: Option<Redirect>,
    /// Why it has not run yet, which is the answer if time runs out.
    pub last_refusal: Option<Result<Value>>,
    caller: Option<oneshot::Sender<Result<Value>>>,
}

impl Request {
    pub fn new(
        payload: Payload,
        Terms { effect, eviction, deadline, .. }: Terms,
    ) -> (Self, oneshot::Receiver<Result<Value>>) {
        let (caller, answer) = oneshot::channel();
        (
            Self {
                payload,
                effect,
                eviction,
                deadline,
                redirect: None,
                last_refusal: None,
                caller: Some(caller),
            },
            answer,
        )
    }

    pub fn key(&self) -> Option<&[u8]> {
        self.payload.commands().iter().find_map(keys::first_key)
    }

    pub fn script(&self) -> Option<Lua> {
        if let Payload::Command(_, script) = self.payload { script } else { None }
    }

    /// Scripts need not: one with several keys waits out a migration that plain commands pass through.
    pub fn must_keep_its_place(&self) -> bool {
        self.effect == Effect::Once && !self.payload.commands().iter().all(keys::is_script)
    }

    pub fn is_awaited(&self) -> bool {
        self.caller.as_ref().is_some_and(|caller| !caller.is_closed())
    }

    pub fn finish(&mut self, answer: Result<Value>) {
        if let Some(caller) = self.caller.take() {
            drop(caller.send(answer));
        }
    }

    pub fn give_up(&mut self, timed_out: impl FnOnce() -> Error) {
        let answer = self.last_refusal.take().unwrap_or_else(|| Err(timed_out()));
        self.finish(answer);
    }

    pub fn write_to(&self, batch: &mut Pipeline) {
        if self.is_asking() {
            batch.cmd("ASKING");
        }
        match &self.payload {
            Payload::Command(command, _) => batch.add_command(command.clone()),
            Payload::Transaction(commands) => {
                commands.iter().cloned().fold(batch.cmd("MULTI"), Pipeline::add_command).cmd("EXEC")
            }
        };
    }

    /// Takes the replies to what `write_to` wrote.
    pub fn read_from(&self, replies: &mut impl Iterator<Item = Value>) -> Value {
        if self.is_asking() {
            replies.next();
        }
        match &self.payload {
            Payload::Command(..) => replies.next().unwrap_or_default(),
            Payload::Transaction(commands) => {
                transaction::outcome(replies.take(commands.len() + transaction::FRAME))
            }
        }
    }

    fn is_asking(&self) -> bool {
        matches!(self.redirect, Some(Redirect::Ask(_)))
    }
}
