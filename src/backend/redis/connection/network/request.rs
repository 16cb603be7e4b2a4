//! What is written to a connection in one piece.

use redis::{Cmd, Pipeline};
use tokio::time::Instant;

use super::transaction;
use crate::backend::redis::connection::{Effect, Lua, NotOnKvrocks};

/// Whether commands may go to a server that evicts keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Eviction {
    Allowed,
    Refused,
}

/// What a caller asks of the sending of its commands.
#[derive(Clone, Copy)]
pub struct Terms {
    pub effect: Effect,
    pub eviction: Eviction,
    pub not_on_kvrocks: Option<NotOnKvrocks>,
    pub deadline: Instant,
}

/// One or more encoded commands.
pub struct Request {
    pub bytes: Vec<u8>,
    pub replies: usize,
    /// The scripts that they call by hash.
    pub scripts: Vec<Lua>,
}

impl Request {
    pub fn new(bytes: Vec<u8>, replies: usize) -> Self {
        Self { bytes, replies, scripts: Vec::new() }
    }

    pub fn of_all(pipelines: &[&Pipeline]) -> Self {
        let mut all = Self::new(Vec::new(), 0);
        for part in pipelines.iter().copied().map(Self::from) {
            all.bytes.extend(part.bytes);
            all.replies += part.replies;
        }
        all
    }
}

impl From<&Cmd> for Request {
    fn from(command: &Cmd) -> Self {
        Self::new(command.get_packed_command(), 1)
    }
}

/// A transaction's replies include those to MULTI and EXEC.
impl From<&Pipeline> for Request {
    fn from(commands: &Pipeline) -> Self {
        let frame = if commands.is_transaction() { transaction::FRAME } else { 0 };
        Self::new(commands.get_packed_pipeline(), commands.len() + frame)
    }
}
