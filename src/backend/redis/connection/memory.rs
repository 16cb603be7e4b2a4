//! The link to a memory engine. It answers at once, so nothing here queues, times out or reconnects.

use std::borrow::Cow;
use std::sync::{Arc, Once};
use std::time::Duration;

use redis::{Cmd, Pipeline, Value};

use super::words;
use crate::backend::memory::{Connection, Engine};
use crate::backend::redis::reply;
use crate::backend::{LinkEvent, Report};
use crate::clock::Clock;
use crate::command::{Command, Reply};
use crate::error::{Code, Error, Result};
use crate::secret::may_hold_secret;

pub struct MemorySettings {
    /// Clients that give the same name share an engine. With none, only a client's duplicates share it.
    pub name: Option<String>,
    pub database: u64,
    pub key_prefix: String,
}

pub struct Memory {
    pub(super) engine: Arc<Engine>,
    settings: MemorySettings,
    clock: Clock,
    report: Report,
    connected: Once,
}

impl Memory {
    pub fn new(settings: MemorySettings, family: &str, clock: &Clock, report: Report) -> Self {
        let engine = match &settings.name {
            Some(name) => Engine::named(name, settings.database, clock.host()),
            None => Engine::private(family, settings.database, clock.host()),
        };
        Self { engine, settings, clock: clock.clone(), report, connected: Once::new() }
    }

    pub(super) fn address(&self) -> String {
        // A test may have changed no more than the scheme of a server's URL.
        let url = format!("memory://{}", self.settings.name.as_deref().unwrap_or_default());
        if may_hold_secret(&url) { "memory://".to_owned() } else { url }
    }

    pub(super) fn key_prefix(&self) -> &str {
        &self.settings.key_prefix
    }

    /// The first command connects, as it does to a server.
    fn connected_engine(&self) -> &Arc<Engine> {
        self.connect();
        &self.engine
    }

    /// There is nothing to connect to, but programs wait for the same events as with a server.
    pub(super) fn connect(&self) {
        self.connected.call_once(|| {
            (self.report)(LinkEvent::Connect);
            (self.report)(LinkEvent::Ready);
        });
    }

    pub(super) fn transact(&self, commands: &Pipeline) -> Result<Vec<Value>> {
        let replies =
            self.connected_engine().transact(&commands.cmd_iter().map(command).collect::<Vec<_>>(), None)?;
        Ok(replies.into_iter().flatten().map(value).collect())
    }

    pub(super) fn run(&self, commands: &Pipeline) -> Vec<Value> {
        self.connected_engine()
            .run(&commands.cmd_iter().map(command).collect::<Vec<_>>())
            .into_iter()
            .map(value)
            .collect()
    }

    pub(super) fn dedicated(&self) -> Connection {
        Connection::new(self.connected_engine().clone(), self.clock.clone())
    }
}

pub(super) async fn run_on(connection: &mut Connection, sent: &Cmd, block: Duration) -> Result<Value> {
    reply::checked(value(connection.run(command(sent), block).await.into()))
}

fn command(sent: &Cmd) -> Command<'_> {
    Command::new(words(sent).map(Cow::Borrowed).collect())
}

/// The reply as it would have come off the wire.
fn value(reply: Reply) -> Value {
    match reply {
        Reply::Nil => Value::Nil,
        Reply::Integer(number) => Value::Int(number),
        Reply::Status(word) => reply::status(&word),
        Reply::Bytes(bytes) => Value::BulkString(bytes),
        Reply::List(items) => Value::Array(items.into_iter().map(value).collect()),
        Reply::Failure(Error { code: Code::ServerError, message, .. }) => reply::refusal(&message),
        Reply::Failure(error) => reply::in_place_of(&error),
    }
}
