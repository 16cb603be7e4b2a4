//! The scripts that deal with streams, the keys that they declare, and how they are called.
//!
//! Consuming and trimming are how a full server gets emptied, so all of them have the flag `allow-oom`.

use std::sync::Arc;

use redis::{ToRedisArgs, Value};
use serde::Serialize;
use serde_json::{Map, json};

use crate::backend::redis::connection::{Link, Room};
pub use crate::backend::redis::lua::stream::*;
use crate::backend::redis::script::Script;
use crate::backend::redis::{reply, slots};
use crate::error::{Code, Error, Result, quoted};
use crate::stream::port::Member;

const SIDE_LABEL: &str = ":feedwire1";

/// For a script that takes nothing but its options.
pub const NO_DATA: Option<u8> = None;

/// A stream, and the stem of its side keys. Since the stem never exists, Cluster holds a script back
/// while the slot migrates, and does not run it on half of its keys.
pub type Keys = [Vec<u8>; 2];

pub fn stream_keys(link: &Link, stream: &str) -> Keys {
    let stream = link.key(stream);
    let stem = [slots::beside(&stream, SIDE_LABEL), ":".into()].concat();
    [stream, stem]
}

/// `lua/lib/wakeup.lua` says what it is for.
pub fn signal_key(link: &Link, stream: &str) -> Vec<u8> {
    let [_, stem] = stream_keys(link, stream);
    [&stem[..], b"bell"].concat()
}

/// Calls scripts on a stream, on one of its groups, or for one of a group's members.
///
/// A script's first argument is its options, as one JSON object, to which the caller adds the group and the member.
/// Bulk data and bytes follow as further arguments.
#[derive(Clone)]
pub struct Caller {
    pub link: Arc<Link>,
    pub keys: Keys,
    room: Room,
    identity: Map<String, serde_json::Value>,
}

impl Caller {
    pub fn on_stream(link: Arc<Link>, stream: &str) -> Self {
        Self { keys: stream_keys(&link, stream), link, room: Room::Common, identity: Map::new() }
    }

    pub fn on_group(link: Arc<Link>, stream: &str, group: &str) -> Self {
        let mut caller = Self::on_stream(link, stream);
        caller.identity.insert("group".into(), group.into());
        caller
    }

    pub fn for_member(link: Arc<Link>, stream: &str, member: &Member) -> Self {
        let mut caller = Self { room: Room::Reserved, ..Self::on_group(link, stream, &member.group) };
        caller.identity.insert("member".into(), json!(member));
        caller
    }

    /// Runs a script, after any migration or discarding that its group needs first.
    pub async fn call(
        &self,
        script: &Script,
        options: impl Serialize,
        data: impl ToRedisArgs,
    ) -> Result<Value> {
        let args = (self.options(json!(options)), data);
        loop {
            match self.link.eval_in(self.room, script, &self.keys, &args).await {
                Err(error) if error.is_refusal("UNREADY") => self.prepare().await?,
                reply => return reply,
            }
        }
    }

    /// An option that is `None` is left out, since Lua takes JSON's null for a value.
    fn options(&self, own: serde_json::Value) -> String {
        let own = own.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let all: std::collections::BTreeMap<_, _> = self.identity.iter().chain(own).collect();
        serde_json::to_string(&all).unwrap_or_default()
    }

    async fn prepare(&self) -> Result<()> {
        let options = self.options(json!({}));
        loop {
            match self.link.eval_in(self.room, &PREPARE, &self.keys, &options).await? {
                Value::Int(0) => return Ok(()),
                Value::Int(_) => {}
                group => {
                    let message = format!(
                        "The group {} is being consumed by an earlier release of feedwire, whose stored format differs. \
                         Upgrade its consumers first, or stop them.",
                        quoted(&reply::text(group)?)
                    );
                    return Err(Error::new(Code::GroupInUse, message));
                }
            }
        }
    }
}

pub fn flag(reply: Value) -> Result<bool> {
    Ok(reply::number(reply)? != 0)
}
