//! Finds the key that decides where a command goes. A wrong guess costs only a redirection.

use redis::Cmd;

use crate::backend::redis::connection::words;

enum Place {
    Nowhere,
    At(usize),
    /// After the number of keys, which is here.
    AfterCount(usize),
    AfterStreams,
}

fn place(name: &[u8]) -> Place {
    match name.to_ascii_uppercase().as_slice() {
        b"EVAL" | b"EVALSHA" | b"EVAL_RO" | b"EVALSHA_RO" | b"FCALL" | b"FCALL_RO" | b"BLMPOP"
        | b"BZMPOP" => Place::AfterCount(2),
        b"LMPOP" | b"SINTERCARD" | b"ZDIFF" | b"ZINTER" | b"ZINTERCARD" | b"ZMPOP" | b"ZUNION"
        | b"MSETEX" => Place::AfterCount(1),
        b"XREAD" | b"XREADGROUP" => Place::AfterStreams,
        b"BITOP" | b"MEMORY" | b"OBJECT" | b"XGROUP" | b"XINFO" => Place::At(2),
        b"ACL" | b"CLIENT" | b"CLUSTER" | b"COMMAND" | b"CONFIG" | b"ECHO" | b"FLUSHALL" | b"FLUSHDB"
        | b"FUNCTION" | b"INFO" | b"KEYS" | b"LATENCY" | b"MODULE" | b"PING" | b"PUBLISH" | b"PUBSUB"
        | b"SCAN" | b"SCRIPT" | b"SLOWLOG" | b"WAIT" | b"WAITAOF" => Place::Nowhere,
        _ => Place::At(1),
    }
}

pub fn first_key(command: &Cmd) -> Option<&[u8]> {
    let mut words = words(command);
    let name = words.next()?;
    match place(name) {
        Place::Nowhere => None,
        Place::At(at) => words.nth(at - 1),
        Place::AfterCount(at) => words.nth(at - 1).filter(|count| *count != b"0").and(words.next()),
        Place::AfterStreams => loop {
            let word = words.next()?;
            if word.eq_ignore_ascii_case(b"STREAMS") {
                return words.next();
            }
            // A group or a consumer may itself be called "streams".
            if word.eq_ignore_ascii_case(b"GROUP") {
                words.nth(1);
            }
        },
    }
}

pub fn is_script(command: &Cmd) -> bool {
    let starts_with =
        |name: &[u8], start: &[u8]| name.get(..start.len()).is_some_and(|s| s.eq_ignore_ascii_case(start));
    words(command).next().is_some_and(|name| starts_with(name, b"EVAL") || starts_with(name, b"FCALL"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_key_wherever_a_command_has_it() {
        for (line, key) in [
            ("xadd k * a 1", Some("k")),
            ("XINFO GROUPS k", Some("k")),
            ("EVALSHA abc 2 k other", Some("k")),
            ("EVAL source 0 argument", None),
            ("ZUNION 2 k other", Some("k")),
            ("XREADGROUP GROUP streams streams COUNT 1 streams k >", Some("k")),
            ("XREAD COUNT 1", None),
            ("PING hello", None),
            ("TIME", None),
        ] {
            let mut command = Cmd::new();
            command.arg(line.split(' ').collect::<Vec<_>>());
            assert_eq!(first_key(&command), key.map(str::as_bytes), "{line}");
        }
    }
}
