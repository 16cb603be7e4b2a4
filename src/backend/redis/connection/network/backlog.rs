//! Bounds the commands that await a reply, so that an outage costs errors and not the process's memory.

use parking_lot::Mutex;
use redis::{Cmd, Pipeline};

use super::{Bulk, Limits};
use crate::backend::redis::connection::words;
use crate::error::{Code, Error, Result};

pub struct Backlog {
    limits: Limits,
    used: Mutex<Size>,
}

#[derive(Clone, Copy, Default)]
struct Size {
    commands: usize,
    bytes: usize,
}

/// Room in the backlog, which is given back when this is dropped.
pub struct Place<'a> {
    backlog: &'a Backlog,
    size: Size,
}

impl Backlog {
    pub fn new(limits: Limits) -> Self {
        Self { limits, used: Mutex::default() }
    }

    pub fn admit(&self, commands: &Pipeline) -> Result<Place<'_>> {
        let size = Size { commands: commands.len(), bytes: commands.cmd_iter().map(bytes_of).sum() };
        let mut used = self.used.lock();
        *used =
            self.check(Size { commands: used.commands + size.commands, bytes: used.bytes + size.bytes })?;
        Ok(Place { backlog: self, size })
    }

    /// Cuts `bulk` down to what fits, and gives the error for what was cut.
    pub fn admit_bulk(&self, bulk: &mut Bulk, whole: bool) -> (Place<'_>, Option<Error>) {
        let mut used = self.used.lock();
        let with = |count| Size { commands: used.commands + count, bytes: used.bytes + bulk.size_of(count) };
        let overflow = self.check(with(bulk.len())).err();
        if overflow.is_some() {
            let fitting =
                (1..bulk.len()).take_while(|&count| !whole && self.check(with(count)).is_ok()).count();
            bulk.truncate(fitting);
        }
        let size = Size { commands: bulk.len(), bytes: bulk.size_of(bulk.len()) };
        *used = Size { commands: used.commands + size.commands, bytes: used.bytes + size.bytes };
        (Place { backlog: self, size }, overflow)
    }

    pub fn overflow(&self, commands: &[Cmd]) -> Option<(usize, Error)> {
        let mut total = *self.used.lock();
        commands.iter().enumerate().find_map(|(fitting, command)| {
            total = Size { commands: total.commands + 1, bytes: total.bytes + bytes_of(command) };
            self.check(total).err().map(|error| (fitting, error))
        })
    }

    fn check(&self, total: Size) -> Result<Size> {
        if total.commands > self.limits.commands {
            return Err(full(format_args!("{} commands", self.limits.commands), "maxQueuedCommands"));
        }
        if total.bytes > self.limits.bytes {
            return Err(full(format_args!("{} bytes", self.limits.bytes), "maxQueuedBytes"));
        }
        Ok(total)
    }
}

fn bytes_of(command: &Cmd) -> usize {
    words(command).map(<[u8]>::len).sum()
}

impl Drop for Place<'_> {
    fn drop(&mut self) {
        let mut used = self.backlog.used.lock();
        used.commands -= self.size.commands;
        used.bytes -= self.size.bytes;
    }
}

fn full(limit: std::fmt::Arguments<'_>, option: &str) -> Error {
    Error::new(
        Code::QueueFull,
        format!(
            "More than {limit} would be waiting for Redis, so this was not sent. Await earlier calls, or raise {option}."
        ),
    )
}
