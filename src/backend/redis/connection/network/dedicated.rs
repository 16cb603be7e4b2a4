//! A connection for one caller, whose commands block or set state.

use std::sync::Arc;
use std::time::Duration;

use redis::{Cmd, Pipeline, Value};
use tokio::time::{Instant, sleep, timeout};

use super::cluster::{Cluster, Redirect, pause_after};
use super::dial::Private;
use super::request::Request;
use super::{failure, kvrocks};
use crate::backend::redis::connection::words;
use crate::backend::redis::reply;
use crate::error::{Code, Error, Result};

pub struct Dedicated {
    home: Private,
    /// To the node that a slot is moving to, while some of its keys are already there.
    importer: Option<Private>,
    cluster: Option<Arc<Cluster>>,
    hold: Option<Hold>,
    timeout: Duration,
}

/// A WATCH or a MULTI binds what follows to its connection. A redirection would lose it unnoticed.
#[derive(Clone, Copy)]
struct Hold {
    is_at_importer: bool,
    is_queuing: bool,
}

impl Dedicated {
    pub(super) fn new(home: Private, cluster: Option<Arc<Cluster>>, timeout: Duration) -> Self {
        Self { home, importer: None, cluster, hold: None, timeout }
    }

    pub async fn run(&mut self, command: &Cmd, block: Duration) -> Result<Value> {
        let limit = self.timeout.saturating_add(block);
        let answer = match (self.cluster.clone(), self.hold) {
            (None, _) if self.home.0.traits.is_kvrocks => timeout(limit, self.poll(command, block)).await,
            (None, _) => timeout(limit, send(&mut self.home, command)).await,
            (Some(_), Some(hold)) => timeout(limit, self.stay(hold, command)).await,
            (Some(cluster), None) => timeout(limit, self.follow(&cluster, command)).await,
        };
        reply::checked(answer.map_err(|_| silent())??)
    }

    /// Waits for a stream on Kvrocks without blocking there. `kvrocks.rs` says why.
    async fn poll(&mut self, command: &Cmd, block: Duration) -> Result<Value> {
        let Some(read) = kvrocks::unblocked(command) else { return send(&mut self.home, command).await };
        let start = Instant::now();
        loop {
            let answer = send(&mut self.home, &read).await?;
            let is_empty = answer == Value::Nil || answer.as_sequence().is_some_and(<[_]>::is_empty);
            if !is_empty {
                return Ok(answer);
            }
            if start.elapsed() >= block {
                return Ok(Value::Nil);
            }
            sleep(kvrocks::POLL_INTERVAL).await;
        }
    }

    pub async fn run_pair(
        &mut self,
        [first, second]: [&Cmd; 2],
        block: Duration,
    ) -> Result<[Result<Value>; 2]> {
        let mut commands = Pipeline::with_capacity(2);
        commands.add_command(first.clone()).add_command(second.clone());
        let sent = self.home.0.wire.send(Request::from(&commands));
        let replies = timeout(self.timeout.saturating_add(block), sent).await.map_err(|_| silent())?;
        Ok(reply::tuple(Value::Array(replies.map_err(|cause| lost(&self.home, &cause))?))?
            .map(reply::checked))
    }

    async fn stay(&mut self, hold: Hold, command: &Cmd) -> Result<Value> {
        let answer = match self.importer.as_mut().filter(|_| hold.is_at_importer) {
            // An ASKING before MULTI lasts until EXEC.
            Some(importer) if hold.is_queuing => send(importer, command).await,
            Some(importer) => ask(importer, command).await,
            None => send(&mut self.home, command).await,
        };
        self.note_hold(command, hold.is_at_importer);
        answer
    }

    fn note_hold(&mut self, command: &Cmd, is_at_importer: bool) {
        let Some(name) = words(command).next() else { return };
        match name.to_ascii_uppercase().as_slice() {
            b"WATCH" => self.hold = Some(Hold { is_at_importer, is_queuing: false }),
            b"MULTI" => self.hold = Some(Hold { is_at_importer, is_queuing: true }),
            b"EXEC" | b"DISCARD" | b"UNWATCH" => self.hold = None,
            _ => {}
        }
    }

    /// Sends the command wherever the Cluster points, until a node runs it.
    async fn follow(&mut self, cluster: &Arc<Cluster>, command: &Cmd) -> Result<Value> {
        let (mut is_asking, mut may_have_moved) = (false, true);
        let mut first_refused = None;
        for refusals in 1.. {
            let (answer, from) = match &mut self.importer {
                Some(importer) if is_asking => (ask(importer, command).await?, importer.0.address()),
                _ => (send(&mut self.home, command).await?, self.home.0.address()),
            };
            let redirect = match cluster.redirect(&answer, from) {
                // A read that is blocked on a key as it moves away is told that the key has gone.
                None if has_vanished(&answer) && std::mem::take(&mut may_have_moved) => Redirect::Wait,
                None => {
                    self.note_hold(command, is_asking);
                    return Ok(answer);
                }
                Some(redirect) => redirect,
            };
            let deadline = *first_refused.get_or_insert_with(Instant::now) + self.timeout;
            if Instant::now() + 2 * pause_after(refusals) >= deadline {
                return Ok(answer);
            }
            sleep(pause_after(refusals)).await;
            is_asking = matches!(redirect, Redirect::Ask(_));
            match redirect {
                Redirect::Moved(owner) => {
                    self.home = cluster.node(&owner).open_private(deadline).await?;
                    self.importer = None;
                }
                Redirect::Ask(importer)
                    if self.importer.as_ref().is_none_or(|held| *held.0.address() != importer) =>
                {
                    self.importer = Some(cluster.node(&importer).open_private(deadline).await?);
                }
                Redirect::Ask(_) | Redirect::Wait => {}
            }
        }
        Err(Error::internal("The count of redirections overflowed"))
    }
}

async fn send(connection: &mut Private, command: &Cmd) -> Result<Value> {
    connection.0.wire.send_one(command).await.map_err(|cause| lost(connection, &cause))
}

async fn ask(importer: &mut Private, command: &Cmd) -> Result<Value> {
    let mut commands = Pipeline::with_capacity(2);
    commands.cmd("ASKING").add_command(command.clone());
    let replies = importer.0.wire.send(Request::from(&commands)).await;
    Ok(replies.map_err(|cause| lost(importer, &cause))?.pop().unwrap_or_default())
}

fn has_vanished(answer: &Value) -> bool {
    matches!(answer, Value::ServerError(refusal) if matches!(refusal.code(), "NOGROUP" | "UNBLOCKED"))
}

fn silent() -> Error {
    Error::new(Code::ConnectionFailed, "The server stopped answering a blocking read.")
}

fn lost(connection: &Private, cause: &std::io::Error) -> Error {
    failure::too_large(connection.0.address(), cause)
        .unwrap_or_else(|| Error::new(Code::ConnectionFailed, format!("The connection was lost: {cause}.")))
}
