//! Redis's own commands, and `tail`.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::gateway::Gateway;
use super::router::Router;
use crate::command::tail::Tail;
use crate::command::{Reply, Request, Runner};
use crate::error::Result;
use crate::options::Options;
use crate::packed::{Packer, Unpacker};
use crate::stream::EntryId;
use crate::stream::message::EntryPacker;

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
    router.call_packed("command.transact", transact);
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

/// The commands come packed, and so do their replies.
async fn run(gateway: Arc<Gateway>, runner: u32, packed: Vec<u8>) -> Result<((), Option<Packer>)> {
    let requests = unpack_requests(&gateway, &packed)?;
    let as_bytes = wanting_bytes(&requests);
    let mut packer = Packer::default();
    pack_replies(&mut packer, &gateway.resource::<Runner>(runner)?.run(requests).await, &as_bytes);
    Ok(((), Some(packer)))
}

/// Each transaction comes as one byte string of packed commands. Its answer is its failure, or else nil and its replies.
async fn transact(gateway: Arc<Gateway>, runner: u32, packed: Vec<u8>) -> Result<((), Option<Packer>)> {
    let (mut packed, mut transactions) = (Unpacker::new(&packed), Vec::new());
    while !packed.is_empty() {
        transactions.push(unpack_requests(&gateway, packed.bytes()?));
    }
    let as_bytes: Vec<_> =
        transactions.iter().map(|requests| wanting_bytes(requests.as_deref().unwrap_or_default())).collect();
    let outcomes = gateway.resource::<Runner>(runner)?.transact(transactions).await;
    let mut packer = Packer::default();
    for (outcome, as_bytes) in outcomes.into_iter().zip(as_bytes) {
        match outcome {
            Ok(replies) => {
                Reply::Nil.pack(&mut packer, false);
                pack_replies(&mut packer, &replies, &as_bytes);
            }
            Err(error) => Reply::Failure(error).pack(&mut packer, false),
        }
    }
    Ok(((), Some(packer)))
}

fn unpack_requests<'a>(gateway: &Gateway, packed: &'a [u8]) -> Result<Vec<Request<'a>>> {
    let (mut packed, mut requests) = (Unpacker::new(packed), Vec::new());
    while !packed.is_empty() {
        let request = Request::unpack(&mut packed)?;
        let addition = match request.addition() {
            // No stream has the empty name.
            Some([b"", target, input]) => Some(super::job::add_command(gateway, target, input)?),
            Some(parts) => Some(super::stream::add_command(gateway, parts)?),
            None => None,
        };
        requests.push(addition.map_or(request, Request::of_addition));
    }
    Ok(requests)
}

fn wanting_bytes(requests: &[Request<'_>]) -> Vec<bool> {
    requests.iter().map(Request::wants_bytes).collect()
}

fn pack_replies(packer: &mut Packer, replies: &[Reply], as_bytes: &[bool]) {
    for (reply, as_bytes) in replies.iter().zip(as_bytes) {
        reply.pack(packer, *as_bytes);
    }
}
