//! The consumer's requests.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::gateway::Gateway;
use super::router::Router;
use crate::duration::{self, millis};
use crate::error::Result;
use crate::options::Options;
use crate::packed::Unpacker;
use crate::stream::EntryId;
use crate::stream::consumer::{
    Consumer, FailedAttempt, Notice, Notify, Report, Settings, StreamToListen, Ticket,
};

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Create {
    options: Value,
    group_name: Option<String>,
    client_name: Option<String>,
    listener: u32,
}

/// The settings that the handlers' side needs.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Created {
    handle: u32,
    group: String,
    name: String,
    concurrency: usize,
    retries: u32,
    handler_timeout: Option<u64>,
    is_rate_limited: bool,
}

/// Beside it, packed: the tickets of the attempts that succeeded.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Outcomes {
    handle: u32,
    started: Vec<Ticket>,
    failed: Vec<FailedAttempt>,
    unstarted: Vec<Ticket>,
}

pub fn routes(router: &mut Router) {
    router.notice::<Notice>("consumer.notice");

    router.ask("consumer.create", create);

    router.call("consumer.listen", |gateway, (handle, streams): (u32, Vec<Value>)| async move {
        let streams = streams.into_iter().map(StreamToListen::read).collect::<Result<Vec<_>>>()?;
        let consumer = consumer(&gateway, handle)?;
        consumer.outlast_outage(|| consumer.listen(&streams)).await
    });

    router.call("consumer.drain", |gateway, (handle, options): (u32, Value)| async move {
        let mut options = Options::new("drain", options)?;
        let limit = options.duration_from("timeout", Duration::from_millis(1))?;
        options.finish()?;
        // In memory, `advanceTime` is how a test waits for a rate limit.
        consumer(&gateway, handle)?.drain(limit, !gateway.backend()?.is_in_memory()).await
    });

    router.ask("consumer.retryWait", |_, (name, value): (String, Value)| {
        duration::parse_remaining(&name, &value).map(millis)
    });

    router.ask("consumer.pong", |gateway, handle: u32| {
        consumer(gateway, handle).map(|consumer| consumer.pong())
    });

    router.call_packed(
        "consumer.report",
        |gateway, Outcomes { handle, started, failed, unstarted }, packed| async move {
            let mut packed = Unpacker::new(&packed);
            let done: Vec<Ticket> =
                std::iter::from_fn(|| (!packed.is_empty()).then(|| packed.word())).collect::<Result<_>>()?;
            consumer(&gateway, handle)?.report(Report {
                started,
                done,
                failed,
                unstarted,
                answered: Vec::new(),
            });
            Ok(((), None))
        },
    );

    router.ask("consumer.checkId", |_, id: String| EntryId::from_user(&id).map(drop));

    router.call("consumer.dismiss", |gateway, (handle, stream, id): (u32, String, String)| async move {
        consumer(&gateway, handle)?.dismiss(&stream, EntryId::from_user(&id)?).await
    });

    router.call("consumer.close", |gateway, (handle, timeout_ms): (u32, u64)| async move {
        consumer(&gateway, handle)?.close(Duration::from_millis(timeout_ms)).await;
        Ok(())
    });
}

fn create(gateway: &Arc<Gateway>, create: Create) -> Result<Created> {
    let settings = Settings::read(create.options, create.group_name, create.client_name)?;
    let (streams, upkeep) = (gateway.backend()?.streams(), gateway.backend()?.upkeep());
    let consumer =
        Consumer::new(settings, streams, Some(upkeep), &gateway.clock, notify(gateway, create.listener));
    gateway.backend()?.enrol(Arc::<Consumer>::downgrade(&consumer));
    Ok(Created {
        group: consumer.member.group.clone(),
        name: consumer.member.name.clone(),
        concurrency: consumer.settings.concurrency,
        retries: consumer.settings.policy.retries,
        handler_timeout: consumer.settings.handler_timeout.map(millis),
        is_rate_limited: consumer.settings.rules.as_ref().is_some_and(|rules| rules.rate.is_some()),
        handle: gateway.keep(consumer),
    })
}

pub fn notify(gateway: &Gateway, listener: u32) -> Notify {
    let notifier = gateway.notifier(listener);
    Box::new(move |notice, packed| notifier.send(&notice, packed))
}

pub fn consumer(gateway: &Gateway, handle: u32) -> Result<Arc<Consumer>> {
    gateway.resource::<Arc<Consumer>>(handle).map(Arc::unwrap_or_clone)
}
