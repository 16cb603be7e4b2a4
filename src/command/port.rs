//! What commands need from a back end.

use std::time::Duration;

use async_trait::async_trait;

use super::{Command, Reply};
use crate::error::Result;

#[async_trait]
pub trait CommandPort: Send + Sync {
    fn key_prefix(&self) -> &str;

    /// Changes whenever the cursors of a scan of `key`, or of all keys, may have lost their meaning.
    fn scan_epoch(&self, key: Option<&[u8]>) -> u64;

    /// The stored names of all keys that match SCAN's `options`, some perhaps twice.
    async fn scan_all(&self, options: &[&[u8]]) -> Result<Vec<Vec<u8>>>;

    /// Gives a reply for each command. They are queued on the first poll, and none of them blocks.
    async fn run(&self, commands: &[Command<'_>]) -> Vec<Reply>;

    /// Runs each transaction's commands with nothing between them. If any of those is malformed, none runs.
    async fn transact(&self, transactions: &[&[Command<'_>]]) -> Vec<Result<Vec<Reply>>>;

    /// Runs a command that blocks on `key` for up to `limit`, without holding up any other.
    async fn wait(&self, command: &Command<'_>, key: &[u8], limit: Duration) -> Result<Reply>;
}
