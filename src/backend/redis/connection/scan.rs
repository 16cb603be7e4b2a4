//! A whole SCAN of one server.

use redis::{Cmd, Value};

use crate::backend::redis::reply;
use crate::error::{Error, Result};

const MAX_RESTARTS: u32 = 5;

/// The keys that match `options`, some perhaps twice. A cursor means nothing to another server process, so the scan
/// begins again whenever `epoch` changes.
pub async fn whole_scan<Reply: Future<Output = Result<Value>>>(
    options: &[&[u8]],
    run: impl Fn(Cmd) -> Reply,
    epoch: impl Fn() -> u64,
) -> Result<Vec<Value>> {
    let (mut keys, mut cursor, mut restarts) = (Vec::new(), 0, 0);
    let mut first_epoch = epoch();
    loop {
        let [next, page] = reply::tuple(run(redis::cmd("SCAN").arg(cursor).arg(options).take()).await?)?;
        keys.extend(reply::list(page)?);
        if cursor == 0 {
            // The first step may be the one that connects.
            first_epoch = epoch();
        } else if epoch() != first_epoch {
            (cursor, restarts) = (0, restarts + 1);
            if restarts > MAX_RESTARTS {
                return Err(too_many_restarts());
            }
            continue;
        }
        cursor = reply::number(next)?;
        if cursor == 0 {
            return Ok(keys);
        }
    }
}

pub fn too_many_restarts() -> Error {
    Error::server("TRYAGAIN The servers changed too often while their keys were listed.").retryable(true)
}
