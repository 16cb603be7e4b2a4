//! The command port on Redis.

mod pool;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::join_all;
use redis::{Cmd, Pipeline, Value};

use self::pool::Pool;
use super::connection::{Effect, Link};
use super::reply;
use crate::command::{Command, CommandPort, Reply};
use crate::error::{Code, Error, Result};

pub struct RedisCommands {
    link: Arc<Link>,
    storing: Arc<Link>,
    pool: Pool,
}

impl RedisCommands {
    pub fn new(link: Arc<Link>) -> Self {
        Self { pool: Pool::new(link.clone()), storing: link.for_storing(), link }
    }

    fn link_for(&self, commands: &[Command<'_>]) -> &Link {
        if stores(commands) { &self.storing } else { &self.link }
    }
}

#[async_trait]
impl CommandPort for RedisCommands {
    fn key_prefix(&self) -> &str {
        self.link.key_prefix()
    }

    fn scan_epoch(&self, key: Option<&[u8]>) -> u64 {
        self.link.scan_epoch(key.map(|key| self.link.key(key)).as_deref())
    }

    async fn scan_all(&self, options: &[&[u8]]) -> Result<Vec<Vec<u8>>> {
        self.link.scan_all(options).await?.into_iter().map(reply::bytes).collect()
    }

    async fn run(&self, commands: &[Command<'_>]) -> Vec<Reply> {
        let mut encoded: Vec<Cmd> = commands.iter().map(encode).collect();
        let overflow = self.link.overflow(&encoded);
        encoded.truncate(overflow.as_ref().map_or(commands.len(), |(fitting, _)| *fitting));
        let sent = &commands[..encoded.len()];
        let mut replies: Vec<Reply> = match self.link_for(sent).send(effect(sent), &pipeline(encoded)).await {
            Ok(values) => values.into_iter().map(decode).collect(),
            Err(error) => {
                sent.iter().map(|command| Reply::Failure(as_it_concerns(command, &error))).collect()
            }
        };
        if let Some((_, error)) = overflow {
            replies.resize(commands.len(), Reply::Failure(error));
        }
        replies
    }

    async fn transact(&self, transactions: &[&[Command<'_>]]) -> Vec<Result<Vec<Reply>>> {
        let atomic = |commands: &&[Command<'_>]| {
            let mut transaction = pipeline(commands.iter().map(encode).collect());
            transaction.atomic();
            transaction
        };
        // Only those that are sent on the same terms can share a write.
        let alike = transactions.chunk_by(|a, b| (effect(a), stores(a)) == (effect(b), stores(b)));
        let sending = alike.map(|alike| async move {
            let encoded: Vec<_> = alike.iter().map(atomic).collect();
            self.link_for(alike[0]).transact(effect(alike[0]), &encoded).await
        });
        let outcomes = join_all(sending.collect::<Vec<_>>()).await.into_iter().flatten();
        outcomes.map(|values| Ok(values?.into_iter().map(decode).collect())).collect()
    }

    async fn wait(&self, command: &Command<'_>, key: &[u8], limit: Duration) -> Result<Reply> {
        let mut loan = self.pool.lend(key).await?;
        match loan.connection.run(&encode(command), limit).await {
            Ok(value) => {
                self.pool.take_back(loan);
                Ok(decode(value))
            }
            Err(error) if error.code == Code::ConnectionFailed && !command.is_read() => Err(Error::new(
                Code::OutcomeUnknown,
                format!(
                    "{error} {} may or may not have taken something. Check before repeating it.",
                    command.label()
                ),
            )),
            Err(error) => Err(error),
        }
    }
}

fn stores(commands: &[Command<'_>]) -> bool {
    commands.iter().any(|command| command.is_addition)
}

fn effect(commands: &[Command<'_>]) -> Effect {
    if commands.iter().all(Command::is_read) { Effect::Repeatable } else { Effect::Once }
}

/// A read that travelled with writes has no outcome to be in doubt about.
fn as_it_concerns(command: &Command<'_>, error: &Error) -> Error {
    if error.code == Code::OutcomeUnknown && command.is_read() {
        return Error::new(Code::ConnectionFailed, "No reply came from Redis to this read. Try again.");
    }
    error.clone()
}

fn pipeline(commands: Vec<Cmd>) -> Pipeline {
    let mut pipeline = Pipeline::with_capacity(commands.len());
    for command in commands {
        pipeline.add_command(command);
    }
    pipeline
}

fn encode(command: &Command<'_>) -> Cmd {
    let mut encoded = Cmd::with_capacity(command.args.len(), command.args.iter().map(|arg| arg.len()).sum());
    for arg in &command.args {
        encoded.arg(&**arg);
    }
    encoded
}

fn decode(value: Value) -> Reply {
    match value {
        Value::Nil => Reply::Nil,
        Value::Int(number) => Reply::Integer(number),
        Value::Array(items) => items.into_iter().map(decode).collect(),
        other => reply::bytes(other).map(Reply::Bytes).into(),
    }
}
