//! The producer's requests, and those about streams and groups.

mod operating;
mod timers;
mod upkeep;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::gateway::Gateway;
use super::router::Router;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::packed::{Packer, Unpacker};
use crate::stream::adding::{AddOptions, Added};
use crate::stream::check_name;
use crate::stream::message::Message;
use crate::stream::port::Start;

/// Beside it, packed: for each message, its target's place in `targets` and then the message.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Append {
    targets: Vec<Target>,
    /// True for `addMany`, whose entries are refused together.
    whole: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Target {
    stream: String,
    max_len: Option<u64>,
    options: Value,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
enum Appended {
    Id(String),
    Repeat { repeats: String },
    Refused(Error),
}

impl From<Result<Added>> for Appended {
    fn from(result: Result<Added>) -> Self {
        match result {
            Ok(Added::New(id)) => Self::Id(id),
            Ok(Added::Repeat(repeats)) => Self::Repeat { repeats },
            Err(error) => Self::Refused(error),
        }
    }
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct GroupOf {
    stream: String,
    group: String,
}

pub fn routes(router: &mut Router) {
    router.ask("stream.producerMaxLen", |_, options: Value| {
        let mut options = Options::new("the producer", options)?;
        let max_len = options.integer("maxLen", 1..=(1 << 53) - 1)?;
        options.finish()?;
        Ok(max_len)
    });

    router.call_packed("stream.append", append);

    operating::routes(router);
    timers::routes(router);
    upkeep::routes(router);

    router.call("stream.exists", |gateway, stream: String| async move {
        gateway.backend()?.streams().exists(&stream).await
    });

    router.call("stream.groupExists", |gateway, GroupOf { stream, group }| async move {
        gateway.backend()?.streams().group_exists(&stream, &group).await
    });

    router.call(
        "stream.createGroup",
        |gateway, (GroupOf { stream, group }, start): (_, String)| async move {
            check_name(&stream)?;
            gateway.backend()?.streams().create_group(&stream, &group, Start::from_user(&start)?).await
        },
    );
}

async fn append(
    gateway: Arc<Gateway>,
    Append { mut targets, whole }: Append,
    packed: Vec<u8>,
) -> Result<(Vec<Appended>, Option<Packer>)> {
    let clock = &gateway.clock;
    let options: Vec<_> =
        targets.iter_mut().map(|target| AddOptions::read(target.options.take(), whole)).collect();
    let (mut packed, mut entries, mut refused) = (Unpacker::new(&packed), Vec::new(), Vec::new());
    while !packed.is_empty() {
        let place = packed.word()? as usize;
        let (target, options) =
            targets.get(place).zip(options.get(place)).ok_or_else(|| Error::internal("No such target"))?;
        let message = Message::unpack(&mut packed)?;
        let options = options.as_ref().map_err(Error::clone);
        match options.and_then(|options| options.entry((&target.stream, target.max_len), message, clock)) {
            Ok(entry) => entries.push(entry),
            Err(error) if whole => return Err(error),
            Err(error) => refused.push((entries.len() + refused.len(), error)),
        }
    }
    if whole {
        // Options are judged even with no message to add.
        options.into_iter().try_for_each(|options| options.map(drop))?;
    }
    let mut results = gateway.backend()?.storing().streams().append(&entries, whole, clock.random()).await;
    for (place, error) in refused {
        results.insert(place, Err(error));
    }
    Ok((results.into_iter().map(Appended::from).collect(), None))
}

/// The command for a batch's `add`, from the stream's name, the options as JSON, and the packed message.
pub fn add_command(gateway: &Gateway, [stream, options, message]: [&[u8]; 3]) -> Result<Vec<Vec<u8>>> {
    let (stream, clock) = (str::from_utf8(stream).map_err(Error::internal)?, &gateway.clock);
    let options = AddOptions::read(serde_json::from_slice(options).map_err(Error::internal)?, false)?;
    let entry = options.entry((stream, None), Message::unpack(&mut Unpacker::new(message))?, clock)?;
    Ok(gateway.backend()?.streams().append_command(&entry))
}
