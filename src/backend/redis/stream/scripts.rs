//! The scripts that deal with streams, and the keys that they declare.
//!
//! Consuming and trimming are how a full server gets emptied, so all of them have the flag `allow-oom`.

use crate::backend::redis::connection::Link;
pub use crate::backend::redis::lua::stream::*;
use crate::backend::redis::slots;

/// The number is the format version of a stream's side keys.
const SIDE_LABEL: &str = ":feedwire1";

/// A stream, and the stem of some of its side keys. Since the stem never exists, Cluster holds a script back
/// while the slot migrates, and does not run it on half of its keys.
pub type Keys = [Vec<u8>; 2];

pub fn stream_keys(link: &Link, stream: &str) -> Keys {
    let stream = link.key(stream);
    let stem = [slots::beside(&stream, SIDE_LABEL), ":".into()].concat();
    [stream, stem]
}

pub fn group_keys(link: &Link, stream: &str, group: &str) -> Keys {
    let [stream, stem] = stream_keys(link, stream);
    [stream, [&stem, group.as_bytes(), b":"].concat()]
}

/// `lua/lib/bell.lua` says what it is for.
pub fn signal_key(link: &Link, stream: &str) -> Vec<u8> {
    let [_, stem] = stream_keys(link, stream);
    [&stem[..], b"bell"].concat()
}
