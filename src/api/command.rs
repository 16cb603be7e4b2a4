//! Redis's own commands, and `tail`.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::gateway::Gateway;
use super::router::Router;
use crate::command::tail::Tail;
use crate::command::{Request, Runner};
use crate::error::Result;
use crate::options::Options;
use crate::packed::{Packer, Unpacker};
use crate::stream::EntryId;
use crate::stream::message::EntryPacker;

/// Beside it, packed: the commands. Their replies come back packed too.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct RunCommands {
    runner: u32,
    atomic: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct TailOf {
    runner: u32,
    stream: String,
}

pub fn routes(router: &mut Router) {
    router.ask("command.open", |gateway, (): ()| {
        Ok(gateway.keep(Runner::new(gateway.backend()?.commands(), gateway.clock.clone())))
    });
    router.ask("command.interrupt", |gateway, runner: u32| {
        gateway.resource::<Runner>(runner)?.closing.cancel();
        Ok(())
    });
    router.call_packed("command.run", run);
    router.call("command.streams", |gateway, (): ()| async move {
        Runner::new(gateway.backend()?.commands(), gateway.clock.clone()).streams().await
    });
    router.ask("command.scanEpoch", |gateway, (runner, key): (u32, Option<Vec<u8>>)| {
        Ok(gateway.resource::<Runner>(runner)?.scan_epoch(key.as_deref()).to_string())
    });

    router.call("command.tailStart", |gateway, (tail, options): (TailOf, Value)| async move {
        let mut options = Options::new("tail", options)?;
        let from = options.text("from")?;
        options.finish()?;
        let runner = gateway.resource::<Runner>(tail.runner)?;
        Ok(runner.tail_start(&tail.stream, from.as_deref().unwrap_or("$")).await?.to_string())
    });
    router.ask("command.tailOpen", |gateway, (tail, after): (TailOf, String)| {
        Ok(gateway.keep(Tail::new(gateway.resource(tail.runner)?, &tail.stream, EntryId::from_user(&after)?)))
    });
    router.call_packed("command.tailNext", |gateway, tail: u32, _| async move {
        Ok(((), Some(EntryPacker::pack(&gateway.resource::<Tail>(tail)?.next().await?))))
    });
    router.ask("command.tailStop", |gateway, tail: u32| {
        gateway.resource::<Tail>(tail)?.stop.cancel();
        Ok(())
    });
}

async fn run(gateway: Arc<Gateway>, batch: RunCommands, packed: Vec<u8>) -> Result<((), Option<Packer>)> {
    let runner = gateway.resource::<Runner>(batch.runner)?;
    let mut packed = Unpacker::new(&packed);
    let mut requests = Vec::new();
    while !packed.is_empty() {
        let request = Request::unpack(&mut packed)?;
        let addition =
            request.addition().map(|parts| super::stream::add_command(&gateway, parts)).transpose()?;
        requests.push(addition.map_or(request, Request::of_addition));
    }
    let as_bytes: Vec<bool> = requests.iter().map(Request::wants_bytes).collect();
    let replies = if batch.atomic { runner.transact(requests).await? } else { runner.run(requests).await };
    let mut packer = Packer::default();
    for (reply, as_bytes) in replies.iter().zip(as_bytes) {
        reply.pack(&mut packer, as_bytes);
    }
    Ok(((), Some(packer)))
}
