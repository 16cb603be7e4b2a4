//! KEYS and SCAN under a key prefix: they list only the client's keys, by the names that its other commands take.

use std::borrow::Cow;

use super::{Command, Reply, is_word};

/// Puts the prefix before the pattern, and gives a SCAN that has no pattern one.
pub fn confine(command: &mut Command<'_>, prefix: &str) {
    let is_keys = is_word(command.name(), "keys");
    let args = &mut command.args;
    if !is_keys {
        // First, since of several patterns Redis takes the last.
        let at = args.len().min(2);
        args.splice(at..at, [Cow::Borrowed(&b"MATCH"[..]), Cow::Borrowed(&b"*"[..])]);
    }
    for at in (1..args.len()).step_by(2) {
        if is_keys || is_word(&args[at - 1], "match") {
            args[at] = literal(prefix).chain(args[at].iter().copied()).collect();
        }
    }
}

/// Takes the prefix off the keys in a reply to KEYS, or to SCAN, whose keys are a list after its cursor.
pub fn strip(reply: &mut Reply, prefix: &str) {
    let keys = match reply {
        Reply::List(items) => match items.as_mut_slice() {
            [_cursor, Reply::List(keys)] => keys.as_mut_slice(),
            keys => keys,
        },
        _ => return,
    };
    for key in keys {
        if let Reply::Bytes(name) = key {
            name.drain(..prefix.len().min(name.len()));
        }
    }
}

/// The pattern that matches this text alone.
pub fn literal(text: &str) -> impl Iterator<Item = u8> {
    text.bytes().flat_map(|byte| br"*?[]\".contains(&byte).then_some(b'\\').into_iter().chain([byte]))
}
