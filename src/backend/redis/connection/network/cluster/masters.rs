//! The commands that concern a whole server. Each goes to every master, and their replies are joined into the one
//! that a single server would give. If any master fails, the command does: a part would pass for the whole.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures_util::future::join_all;
use redis::{Cmd, Pipeline, Value};
use tokio::time::{Instant, timeout_at};

use super::{Address, Cluster, Connection, Terms};
use crate::backend::redis::connection::words;
use crate::backend::redis::reply;
use crate::command::is_word;
use crate::error::{Code, Error, Result};

/// How a command is put to all the masters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spread {
    /// KEYS, which follows slots that move.
    Keys,
    /// DBSIZE.
    Sum,
    /// The flushes and SCRIPT LOAD, to which all give one reply.
    Same,
    /// SCRIPT EXISTS: a script counts if every master has it.
    Least,
    /// SCRIPT KILL, which only the master that is running a script accepts.
    Any,
    /// One master at a time.
    Scan,
}

const SPREADS: [(&[&str], Spread); 9] = [
    (&["keys"], Spread::Keys),
    (&["scan"], Spread::Scan),
    (&["dbsize"], Spread::Sum),
    (&["flushdb"], Spread::Same),
    (&["flushall"], Spread::Same),
    (&["script", "load"], Spread::Same),
    (&["script", "flush"], Spread::Same),
    (&["script", "exists"], Spread::Least),
    (&["script", "kill"], Spread::Any),
];

impl Spread {
    pub fn of(command: &Cmd) -> Option<Self> {
        let is_named = |name: &[&str]| {
            let mut words = words(command);
            name.iter().all(|part| words.next().is_some_and(|word| is_word(word, part)))
        };
        SPREADS.iter().find(|(name, _)| is_named(name)).map(|(_, spread)| *spread)
    }

    fn join(self, so_far: Result<Value>, next: Result<Value>) -> Result<Value> {
        if self == Self::Any {
            return so_far.or(next);
        }
        Ok(match (self, so_far?, next?) {
            (Self::Sum, Value::Int(sum), Value::Int(count)) => Value::Int(sum + count),
            (Self::Least, Value::Array(ours), Value::Array(theirs)) => {
                let least = |(ours, theirs)| if ours == Value::Int(0) { ours } else { theirs };
                Value::Array(ours.into_iter().zip(theirs).map(least).collect())
            }
            (_, first, _) => first,
        })
    }
}

/// A transaction runs on one master. A script may be loaded there, for the commands after it.
pub fn check_transaction(commands: &Pipeline) -> Result<()> {
    let is_script = |command: &Cmd| words(command).next().is_some_and(|name| is_word(name, "script"));
    if commands.cmd_iter().any(|command| Spread::of(command).is_some() && !is_script(command)) {
        return Err(Error::unsupported(
            "On a Cluster, KEYS, SCAN, DBSIZE, FLUSHDB and FLUSHALL go to every master, so they cannot be part of \
             a transaction. Send them alone, or in a pipeline.",
        ));
    }
    Ok(())
}

impl Cluster {
    pub(super) async fn spread(
        self: &Arc<Self>,
        spread: Spread,
        terms: Terms,
        command: &Cmd,
    ) -> Result<Value> {
        if spread == Spread::Keys {
            let read = |master| async move { reply::list(self.run_on(&master, terms, command).await?) };
            return self.list_keys(|| terms, read).await.map(Value::Array);
        }
        let (masters, checksum) = self.refresh_layout(terms).await?;
        match spread {
            Spread::Scan => self.scan(&masters, checksum, terms, command).await,
            _ => self.run_on_all(&masters, spread, terms, command).await,
        }
    }

    /// Gives the masters and the layout's checksum. No redirection would tell us of a master that we have not heard of.
    pub(super) async fn refresh_layout(self: &Arc<Self>, terms: Terms) -> Result<(Vec<Address>, u32)> {
        self.connect(terms.deadline).await?;
        let layout =
            timeout_at(terms.deadline, self.fetch_layout()).await.map_err(|_| self.timed_out())??;
        let known = (layout.masters.clone(), layout.checksum());
        self.adopt(layout);
        Ok(known)
    }

    /// Refuses a Cluster in which any master evicts, since slots move. One that is down must not hold up the others,
    /// so it is asked only when something is to be stored on it.
    pub async fn check_masters(self: &Arc<Self>, deadline: Instant) -> Result<()> {
        if self.are_masters_checked.load(Ordering::Relaxed) {
            return Ok(());
        }
        self.connect(deadline).await?;
        let deadline = deadline.min(Instant::now() + self.settings.limits.timeout / 5);
        let masters = self.layout.lock().masters.clone();
        let check =
            |master: Address| async move { self.node(&master).checked_connection(deadline).await.err() };
        let mut failures = join_all(masters.into_iter().map(check)).await.into_iter().flatten();
        if let Some(refusal) = failures.find(|error| error.code == Code::Unsupported) {
            return Err(refusal);
        }
        self.are_masters_checked.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// Whether what must not be evicted can be sent on this connection with no more questions.
    pub(super) fn is_checked(&self, connection: &Connection) -> bool {
        connection.keeps_keys() && self.are_masters_checked.load(Ordering::Relaxed)
    }

    async fn run_on_all(
        self: &Arc<Self>,
        masters: &[Address],
        spread: Spread,
        terms: Terms,
        command: &Cmd,
    ) -> Result<Value> {
        let replies = join_all(masters.iter().map(|master| self.run_on(master, terms, command))).await;
        replies.into_iter().reduce(|so_far, next| spread.join(so_far, next)).unwrap_or(Ok(Value::Nil))
    }

    pub(super) async fn run_on(
        self: &Arc<Self>,
        master: &Address,
        terms: Terms,
        command: &Cmd,
    ) -> Result<Value> {
        let mut replies = self.node(master).send(terms, || command.into()).await?;
        reply::checked(replies.pop().unwrap_or_default())
    }
}
