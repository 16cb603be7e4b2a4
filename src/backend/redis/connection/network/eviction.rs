//! Refuses a server that may throw away any key when it is full.

use redis::{Cmd, Value};

use super::Address;
use crate::backend::redis::reply;
use crate::error::{Error, Result};

/// A script can ask the ACL first. A plain INFO that is refused leaves an entry in the log that operators watch.
const MEMORY_INFO: &str = "#!lua flags=no-writes\nreturn redis.acl_check_cmd('INFO', 'memory') and redis.call('INFO', 'memory') or ''";

pub fn question() -> Cmd {
    redis::cmd("EVAL").arg(MEMORY_INFO).arg(0).take()
}

/// Judges the answer to `question`. A server that will never say passes.
pub fn judge(server: &Address, answer: Value) -> Result<()> {
    let info = match reply::text(answer) {
        Err(refusal) if refusal.retryable => return Err(refusal),
        info => info.unwrap_or_default(),
    };
    let fact = |name: &str| info.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'));
    // Hosted servers often hide their limit, so only a stated 0 means that there is none.
    let is_bounded = fact("maxmemory") != Some("0");
    match fact("maxmemory_policy").filter(|policy| is_bounded && policy.starts_with("allkeys")) {
        None => Ok(()),
        Some(policy) => Err(Error::unsupported(format!(
            "The maxmemory-policy of Redis at {server} is {policy}, so when it is full it deletes streams, feeds and \
             entities. Set it to noeviction or, if this data may be lost, give the client allowEviction: true."
        ))),
    }
}
