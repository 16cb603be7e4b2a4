//! Speaks to Apache Kvrocks, so that nothing above a connection has to know it from Redis.
//!
//! - Kvrocks stores each write of a script as it is made, so a crash would leave half of one. Only a transaction is
//!   stored in one piece, whatever the server's settings. Every script that may write is therefore sent inside MULTI.
//! - Such a script stops all other work. One with the flag `no-writes` is sent as `EVALSHA_RO`, and runs beside others.
//! - It refuses the flag `allow-oom`, which means nothing on disk. Without it a script has another text and hash.
//! - It can crash when a connection closes during a blocked `XREAD`. Such a read is therefore repeated without `BLOCK`.
//! - It puts words of its own before the name of an error.
//!
//! What no translation would make safe is refused.

use std::collections::HashMap;
use std::io::Result;
use std::time::Duration;

use parking_lot::Mutex;
use redis::{Cmd, Pipeline, Value};

use super::request::Request;
use super::wire::Wire;
use super::{Address, transaction};
use crate::backend::redis::connection::parser::commands_in;
use crate::backend::redis::connection::{Lua, NotOnKvrocks, words};
use crate::backend::redis::reply;
use crate::error::Error;

/// The errors that callers know by name.
const ERROR_NAMES: [&str; 3] = ["WRONGTYPE", "READONLY", "MASTERDOWN"];

pub fn refusal(server: &Address, feature: NotOnKvrocks) -> Error {
    let reason = match feature {
        // XPENDING leaves out the end of its range, XCLAIM and XACK corrupt the counts, and a missing group is no error.
        NotOnKvrocks::Streams => {
            "whose consumer groups lose track of entries. Give streams, jobs and sinks a client for Redis or \
             Valkey. For a feed's events, use subscribe, live or tail."
        }
        // APPEND and GETRANGE go through the whole value, and nothing shows that a watched key has changed until EXEC.
        NotOnKvrocks::LargeValues => {
            "which cannot read or write a value in pieces. Use get and set, or a client for Redis or Valkey."
        }
        // SCAN passes over a key whenever the last one that it gave has been deleted.
        NotOnKvrocks::Migration => {
            "which cannot migrate a feed store of an earlier format. Open the store on Redis, and bring it over with \
             `feedwire feed copy`."
        }
        NotOnKvrocks::Sort => "whose SORT orders differently, and takes only 512 elements.",
    };
    Error::unsupported(format!("The server at {server} is Kvrocks, {reason}"))
}

/// The pause between two reads that stand for a blocked one.
pub const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// A blocking `XREAD` without its `BLOCK`. `None` for other commands. Callers have replaced each `$` by an id.
pub fn unblocked(command: &Cmd) -> Option<Cmd> {
    let mut words: Vec<&[u8]> = words(command).collect();
    let place = |name: &[u8]| words.iter().position(|word| word.eq_ignore_ascii_case(name));
    let (block, streams) = (place(b"BLOCK")?, place(b"STREAMS")?);
    if place(b"XREAD") != Some(0) || block + 2 > streams {
        return None;
    }
    words.drain(block..block + 2);
    Some(Cmd::new().arg(words).take())
}

/// One connection's translator.
#[derive(Default)]
pub struct Kvrocks {
    /// The hashes of the scripts that have been sent to be loaded, each by the address of its text.
    hashes: Mutex<HashMap<usize, String>>,
}

/// What a command was sent as, which says how to read its replies.
enum Sent {
    Plain,
    InTransaction,
    /// An added SCRIPT LOAD. If the server refuses it, the call that follows gets NOSCRIPT.
    Load,
}

impl Kvrocks {
    /// As `Wire::send`.
    pub fn send(&self, wire: &Wire, request: Request) -> impl Future<Output = Result<Vec<Value>>> + use<> {
        let (commands, sent) = self.translate(request);
        let replies = wire.send(Request::from(&commands));
        async move {
            let mut replies = replies.await?.into_iter();
            Ok(sent.iter().filter_map(|sent| sent.reply(&mut replies)).map(with_error_names).collect())
        }
    }

    fn translate(&self, request: Request) -> (Pipeline, Vec<Sent>) {
        let (mut commands, mut sent) = (Pipeline::new(), Vec::new());
        let mut is_in_transaction = false;
        for mut words in commands_in(&request.bytes) {
            let may_write = match (&words[0].to_ascii_uppercase()[..], words.len(), &request.scripts[..]) {
                (name @ (b"MULTI" | b"EXEC"), ..) => {
                    is_in_transaction = name == b"MULTI";
                    false
                }
                (b"EVALSHA", 2.., [script]) => {
                    let hash = self.hash_of(script, |source| {
                        commands.cmd("SCRIPT").arg("LOAD").arg(source);
                        sent.push(Sent::Load);
                    });
                    words[1] = hash.into_bytes();
                    mark_if_read_only(&mut words[0], script[0].as_bytes())
                }
                (b"EVAL", 2.., _) => {
                    words[1] = without_allow_oom(&words[1]);
                    let (name, rest) = words.split_at_mut(1);
                    mark_if_read_only(&mut name[0], &rest[0])
                }
                (b"EVALSHA", ..) => true,
                _ => false,
            };
            let command = redis::Cmd::new().arg(words).take();
            if may_write && !is_in_transaction {
                commands.cmd("MULTI").add_command(command).cmd("EXEC");
                sent.push(Sent::InTransaction);
            } else {
                commands.add_command(command);
                sent.push(Sent::Plain);
            }
        }
        (commands, sent)
    }

    /// `load` is given the script's text, the first time.
    fn hash_of(&self, script: Lua, load: impl FnOnce(&str)) -> String {
        let mut hashes = self.hashes.lock();
        let hash = hashes.entry(script.as_ptr().addr()).or_insert_with(|| {
            let source = without_allow_oom(script.concat().as_bytes());
            let source = String::from_utf8_lossy(&source);
            load(&source);
            redis::Script::new(&source).get_hash().to_owned()
        });
        hash.clone()
    }
}

impl Sent {
    /// Takes its replies, and gives the one that the caller is owed.
    fn reply(&self, replies: &mut impl Iterator<Item = Value>) -> Option<Value> {
        match self {
            Self::Plain => replies.next(),
            Self::Load => replies.next().and(None),
            Self::InTransaction => match transaction::outcome(replies.take(1 + transaction::FRAME)) {
                Value::Array(mut of_script) => of_script.pop(),
                refusal => Some(refusal),
            },
        }
    }
}

/// The flags in a script's shebang, and the code after them.
fn flags_and_code(source: &[u8]) -> Option<(impl Iterator<Item = &[u8]>, &[u8])> {
    let rest = source.strip_prefix(b"#!lua flags=")?;
    let (flags, code) = rest.split_at(rest.iter().position(|byte| *byte == b'\n')?);
    Some((flags.split(|byte| *byte == b','), code))
}

fn without_allow_oom(source: &[u8]) -> Vec<u8> {
    let Some((flags, code)) = flags_and_code(source) else { return source.to_vec() };
    let kept: Vec<_> = flags.filter(|flag| *flag != b"allow-oom").collect();
    [b"#!lua flags=", &kept.join(&b',')[..], code].concat()
}

/// Adds `_RO` to the name of a command whose script only reads. Says whether the script may write.
fn mark_if_read_only(name: &mut Vec<u8>, source: &[u8]) -> bool {
    let only_reads =
        flags_and_code(source).is_some_and(|(mut flags, _)| flags.any(|flag| flag == b"no-writes"));
    if only_reads {
        name.extend(b"_RO");
    }
    !only_reads
}

/// Makes `ERR Invalid argument: WRONGTYPE …` into `WRONGTYPE …`, also among a transaction's replies.
fn with_error_names(answer: Value) -> Value {
    match answer {
        Value::Array(items) => Value::Array(items.into_iter().map(with_error_names).collect()),
        Value::ServerError(refusal) => {
            let details = refusal.details().unwrap_or_default();
            match ERROR_NAMES.iter().find_map(|name| details.find(&format!(": {name} "))) {
                Some(at) => reply::refusal(&details[at + ": ".len()..]),
                None => Value::ServerError(refusal),
            }
        }
        answer => answer,
    }
}
