//! Many writes, encoded straight into one buffer. A `Cmd` for each cost a sixth of the time of an `add`.

use redis::{Cmd, Pipeline};

use super::parser::commands_in;

pub struct Bulk {
    bytes: Vec<u8>,
    /// Where each command starts.
    starts: Vec<usize>,
}

impl Bulk {
    pub fn with_capacity(commands: usize, bytes: usize) -> Self {
        Self { bytes: Vec::with_capacity(bytes), starts: Vec::with_capacity(commands) }
    }

    /// Starts a command, which exactly `args` arguments must follow. Its name is the first.
    pub fn command(&mut self, args: usize) {
        self.starts.push(self.bytes.len());
        self.header(b'*', args);
    }

    pub fn arg(&mut self, arg: &[u8]) {
        self.header(b'$', arg.len());
        self.bytes.extend_from_slice(arg);
        self.bytes.extend_from_slice(b"\r\n");
    }

    pub(super) fn len(&self) -> usize {
        self.starts.len()
    }

    /// The size of the first `count` commands.
    pub(super) fn size_of(&self, count: usize) -> usize {
        self.starts.get(count).copied().unwrap_or(self.bytes.len())
    }

    pub(super) fn truncate(&mut self, count: usize) {
        self.bytes.truncate(self.size_of(count));
        self.starts.truncate(count);
    }

    pub(super) fn into_bytes(self) -> Vec<u8> {
        self.bytes
    }

    /// For Cluster and the memory engine, which take each command by itself.
    pub(super) fn into_pipeline(self) -> Pipeline {
        let mut commands = Pipeline::with_capacity(self.len());
        for words in commands_in(&self.bytes) {
            commands.add_command(Cmd::new().arg(words).take());
        }
        commands
    }

    fn header(&mut self, marker: u8, number: usize) {
        let digit = |number: usize| b'0' + number as u8;
        // Most lengths are short, and a copy of a fixed size needs no call.
        match number {
            0..10 => self.bytes.extend_from_slice(&[marker, digit(number), b'\r', b'\n']),
            10..100 => {
                self.bytes.extend_from_slice(&[marker, digit(number / 10), digit(number % 10), b'\r', b'\n'])
            }
            _ => {
                self.bytes.push(marker);
                self.bytes.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
                self.bytes.extend_from_slice(b"\r\n");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encodes_as_the_crate_does() {
        let sample = || {
            let (mut bulk, mut expected) = (Bulk::with_capacity(0, 0), Pipeline::new());
            for length in [0, 9, 10, 99, 100, 1000] {
                bulk.command(2);
                bulk.arg(b"ECHO");
                bulk.arg(&vec![b'\n'; length]);
                expected.cmd("ECHO").arg(vec![b'\n'; length]);
            }
            (bulk, expected.get_packed_pipeline())
        };
        let (bulk, expected) = sample();
        assert_eq!(bulk.into_bytes(), expected);
        assert_eq!(sample().0.into_pipeline().get_packed_pipeline(), expected);
    }
}
