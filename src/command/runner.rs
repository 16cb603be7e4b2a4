//! Takes a client's commands through their checks and the key prefix to the back end.

use std::borrow::Cow;
use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use super::blocking::Blocking;
use super::{Command, CommandPort, Reply, listing};
use crate::clock::Clock;
use crate::error::{Code, Error, Result, among_refusals};
use crate::packed::Unpacker;

/// The bits of a request's first word, which are shared with JavaScript.
const WHOLE_KEYS: u32 = 1;
const WANTS_BYTES: u32 = 2;
const WITHIN_PREFIX: u32 = 4;
const ADDITION: u32 = 8;

/// A command as the user gave it.
pub struct Request<'a> {
    command: Command<'a>,
    flags: u32,
}

impl<'a> Request<'a> {
    pub fn unpack(packed: &mut Unpacker<'a>) -> Result<Self> {
        let (flags, count) = (packed.word()?, packed.word()? as usize);
        let mut args = Vec::with_capacity(count.min(1024));
        for _ in 0..count {
            args.push(Cow::Borrowed(packed.bytes()?));
        }
        Ok(Self { command: Command::new(args), flags })
    }

    /// The command that a batch's `add` stands for. Its keys are whole.
    pub fn of_addition(words: Vec<Vec<u8>>) -> Self {
        let command = Command::new(words.into_iter().map(Cow::Owned).collect());
        Self { command: Command { is_addition: true, ..command }, flags: WHOLE_KEYS }
    }

    /// The parts of a batch's `add`, which is no command yet.
    pub fn addition(&self) -> Option<[&[u8]; 3]> {
        let [stream, options, message] = self.command.args.as_slice() else { return None };
        (self.flags & ADDITION != 0).then_some([stream, options, message])
    }

    pub fn wants_bytes(&self) -> bool {
        self.flags & WANTS_BYTES != 0
    }
}

pub struct Runner {
    pub(super) port: Arc<dyn CommandPort>,
    pub(super) clock: Clock,
    /// Ends the waits of blocked commands, since the client is closing.
    pub closing: CancellationToken,
}

impl Runner {
    pub fn new(port: Arc<dyn CommandPort>, clock: Clock) -> Self {
        Self { port, clock, closing: CancellationToken::new() }
    }

    pub fn scan_epoch(&self, key: Option<&[u8]>) -> u64 {
        self.port.scan_epoch(key)
    }

    /// The names of the streams under the key prefix, some perhaps twice.
    pub async fn streams(&self) -> Result<Vec<String>> {
        let prefix = self.port.key_prefix();
        let pattern: Vec<u8> = listing::literal(prefix).chain(*b"*").collect();
        let keys = self.port.scan_all(&[b"MATCH", &pattern, b"TYPE", b"stream", b"COUNT", b"1000"]).await?;
        Ok(keys.iter().map(|key| String::from_utf8_lossy(&key[prefix.len()..]).into_owned()).collect())
    }

    /// Gives a reply for each request. Those after a blocking one wait for it, as they would on one connection.
    pub async fn run(&self, requests: Vec<Request<'_>>) -> Vec<Reply> {
        let mut replies = Vec::with_capacity(requests.len());
        let mut ready = Vec::with_capacity(requests.len());
        let mut refused = Vec::new();
        let listings = listings(&requests);
        for (at, request) in requests.into_iter().enumerate() {
            match self.prepare(request).map(|command| (Blocking::of(&command), command)) {
                Ok((None, command)) => ready.push(command),
                Ok((Some(blocking), command)) => {
                    replies.extend(self.port.run(&std::mem::take(&mut ready)).await);
                    replies.push(self.block(blocking, command).await.into());
                }
                Err(error) => refused.push((at, error)),
            }
        }
        replies.extend(self.port.run(&ready).await);
        for (at, error) in refused {
            replies.insert(at, Reply::Failure(error));
        }
        self.without_prefix(replies, &listings)
    }

    /// Gives each transaction's replies, or its failure. None may be empty.
    pub async fn transact(&self, transactions: Vec<Result<Vec<Request<'_>>>>) -> Vec<Result<Vec<Reply>>> {
        let prepared: Vec<_> = transactions.into_iter().map(|requests| self.prepare_all(requests?)).collect();
        let ready: Vec<_> = prepared.iter().flatten().map(|(commands, _)| commands.as_slice()).collect();
        let outcomes = self.port.transact(&ready).await.into_iter().zip(prepared.iter().flatten());
        let outcomes: Vec<_> =
            outcomes.map(|(replies, (_, listings))| Ok(self.without_prefix(replies?, listings))).collect();
        among_refusals(prepared, outcomes)
    }

    pub(super) async fn block(&self, blocking: Blocking, command: Command<'_>) -> Result<Reply> {
        let reply = self.closing.run_until_cancelled(blocking.run(&*self.port, &self.clock, command)).await;
        reply.unwrap_or_else(|| {
            Err(Error::new(Code::ClientClosed, "The client was closed while this command was blocked."))
        })
    }

    fn prepare<'a>(&self, Request { mut command, flags }: Request<'a>) -> Result<Command<'a>> {
        command.check()?;
        let prefix = self.port.key_prefix();
        if flags & WHOLE_KEYS == 0 && !prefix.is_empty() {
            command.prefix_keys(prefix)?;
            if flags & WITHIN_PREFIX != 0 {
                listing::confine(&mut command, prefix);
            }
        }
        Ok(command)
    }

    /// The commands, and the places of their listings.
    fn prepare_all<'a>(&self, requests: Vec<Request<'a>>) -> Result<(Vec<Command<'a>>, Vec<usize>)> {
        let listings = listings(&requests);
        Ok((requests.into_iter().map(|request| self.prepare(request)).collect::<Result<_>>()?, listings))
    }

    fn without_prefix(&self, mut replies: Vec<Reply>, listings: &[usize]) -> Vec<Reply> {
        for &at in listings {
            if let Some(reply) = replies.get_mut(at) {
                listing::strip(reply, self.port.key_prefix());
            }
        }
        replies
    }
}

/// The places of the requests that list the keys under the prefix.
fn listings(requests: &[Request<'_>]) -> Vec<usize> {
    (0..requests.len()).filter(|at| requests[*at].flags & WITHIN_PREFIX != 0).collect()
}
