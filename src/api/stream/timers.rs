//! The requests about timers and schedules.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde::Serialize;
use serde_json::Value;

use crate::api::gateway::Gateway;
use crate::api::router::Router;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::packed::{Packer, Unpacker};
use crate::stream::adding::read_key;
use crate::stream::message::{EntryPacker, Message};
use crate::stream::timers::schedule::Definition;
use crate::stream::timers::{Runner, StoredSchedule, TimerPort};
use crate::stream::upkeep::{DEFAULT_PAGE, MAX_OFFSET, MAX_PAGE};
use crate::stream::{Entry, EntryId, Fields, check_name};

/// Beside it, packed: the timers' messages.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct ListedTimers {
    timers: Vec<(String, u64)>,
    /// How many more were asked for. A page of large messages stops early.
    rest: usize,
}

/// Beside a list of these, packed: their messages.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct ListedSchedule {
    name: String,
    definition: Definition,
    next_at: u64,
}

pub fn routes(router: &mut Router) {
    router.call("stream.cancelTimer", |gateway, (stream, key): (String, Value)| async move {
        port(&gateway, &stream)?.cancel(&read_key("The key", key)?).await
    });
    router.call("stream.countTimers", |gateway, stream: String| async move {
        port(&gateway, &stream)?.count().await
    });
    router.call_packed("stream.listTimers", list_timers);

    router.ask("stream.runTimers", |gateway, streams: Vec<String>| {
        let ports = streams.iter().map(|stream| port(gateway, stream)).collect::<Result<_>>()?;
        let runner = Runner::start(ports, &gateway.clock);
        gateway.backend()?.enrol(Arc::<Runner>::downgrade(&runner));
        Ok(gateway.keep(runner))
    });
    router.call("stream.stopTimers", |gateway, (runner, timeout_ms): (u32, u64)| async move {
        let runner = gateway.resource::<Arc<Runner>>(runner)?;
        gateway.clock.timeout(Duration::from_millis(timeout_ms), runner.close()).await;
        Ok(())
    });

    router.call_packed(
        "stream.setSchedule",
        |gateway, (stream, name, given): (String, Value, Value), packed| async move {
            let (name, definition) = (schedule_name(name)?, Definition::read(given)?);
            let message = Message::unpack(&mut Unpacker::new(&packed))?;
            check_name(&stream)?;
            let port = gateway.backend()?.storing().streams().timers(&stream);
            definition.set(&*port, &name, message).await.map(|()| ((), None))
        },
    );
    router.call("stream.removeSchedule", |gateway, (stream, name): (String, Value)| async move {
        port(&gateway, &stream)?.remove_schedule(&schedule_name(name)?).await
    });
    router.call_packed("stream.listSchedules", list_schedules);
}

fn port(gateway: &Gateway, stream: &str) -> Result<Arc<dyn TimerPort>> {
    check_name(stream)?;
    Ok(gateway.backend()?.streams().timers(stream))
}

fn schedule_name(given: Value) -> Result<String> {
    read_key("A schedule's name", given)
}

async fn list_timers(
    gateway: Arc<Gateway>,
    (stream, page): (String, Value),
    _: Vec<u8>,
) -> Result<(ListedTimers, Option<Packer>)> {
    let mut page = Options::new("a list of timers", page)?;
    let limit = page.integer("limit", 1..=MAX_PAGE)?.unwrap_or(DEFAULT_PAGE) as usize;
    let (after, from) = match page.take("after") {
        Some(mut timer @ Value::Object(_)) => {
            (read_key("after.key", timer["key"].take())?, timer["dueAt"].as_u64())
        }
        key => (key.map(|key| read_key("after", key)).transpose()?.unwrap_or_default(), None),
    };
    let offset = page.integer("offset", 0..=MAX_OFFSET)?.unwrap_or(0);
    page.finish()?;

    let listed = port(&gateway, &stream)?.list(&after, from.unwrap_or(0), offset, limit).await?;
    let rest = if listed.is_empty() { 0 } else { limit - listed.len() };
    let (timers, messages) =
        listed.into_iter().map(|timer| ((timer.key, timer.due_at), timer.fields)).unzip();
    Ok((ListedTimers { timers, rest }, Some(pack(messages))))
}

async fn list_schedules(
    gateway: Arc<Gateway>,
    stream: String,
    _: Vec<u8>,
) -> Result<(Vec<ListedSchedule>, Option<Packer>)> {
    let (port, mut by_name, mut cursor) = (port(&gateway, &stream)?, BTreeMap::new(), Some(0));
    while let Some(at) = cursor {
        let (found, next) = port.scan_schedules(at).await?;
        for StoredSchedule { schedule, fields } in found {
            let definition = Definition::parse(&schedule.definition)?;
            let next_at = definition.timing()?.ticks(schedule.from, 0).next();
            let next_at = next_at.ok_or_else(|| Error::internal("A schedule has no next tick"))?;
            by_name.insert(
                schedule.name.clone(),
                (ListedSchedule { name: schedule.name, definition, next_at }, fields),
            );
        }
        cursor = Some(next).filter(|next| *next != 0);
    }
    let (schedules, messages) = by_name.into_values().unzip();
    Ok((schedules, Some(pack(messages))))
}

/// They are not entries yet, and so have no ids.
fn pack(messages: Vec<Fields>) -> Packer {
    EntryPacker::pack(
        &messages.into_iter().map(|fields| Entry { id: EntryId::ZERO, fields }).collect::<Vec<_>>(),
    )
}
