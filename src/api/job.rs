//! The requests about jobs and queues. Values cross packed, as the text that `js/jobs/values.ts` makes of them.

mod worker;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::gateway::Gateway;
use super::router::Router;
use crate::duration::millis;
use crate::error::{Error, Result};
use crate::job::adding::{self, NewJob, Parent};
use crate::job::definition::{Definition, Kind, read_queue};
use crate::job::events::{Follower, News};
use crate::job::port::{Action, Handle, Lookup, NewRun, QueuePort, View};
use crate::job::{listing, maintenance, new_runs};
use crate::options::Options;
use crate::packed::{Packer, Unpacker};
use crate::stream::adding::read_key;
use crate::stream::timers::schedule::Definition as Timing;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Defined {
    kind: Kind,
    retries: u32,
    timeout: Option<u64>,
}

/// Beside it, packed: for each job, the place of its target and then its input.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Add {
    kinds: Vec<Kind>,
    /// Each is the place of a kind, and the options of `add`.
    targets: Vec<(usize, Value)>,
    /// True for `addMany`, where one bad option refuses all.
    whole: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(untagged)]
enum Added {
    /// `+` and a new run, or `=` and the run that has the id.
    Run(String),
    Refused(Error),
}

/// Beside it, packed: the inputs. A child's run is the prefix and its place.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Children {
    kind: Kind,
    options: Value,
    parent: Parent,
    prefix: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct ListedSchedule {
    job: String,
    name: String,
    timing: Timing,
    next_at: u64,
}

pub fn routes(router: &mut Router) {
    worker::routes(router);

    router.ask("job.define", |_, given: Value| {
        let Definition { kind, policy, timeout } = Definition::read(given)?;
        Ok(Defined { kind, retries: policy.retries, timeout: timeout.map(millis) })
    });
    router.ask("job.checkText", |_, (name, given): (String, Value)| read_key(&name, given));
    router.ask("job.queueName", |_, given: Value| read_queue(given));
    router.ask("job.resultTimeout", |_, given: Value| {
        let mut options = Options::new("result", given)?;
        options.ignore(&["signal"]);
        let timeout = options.duration_from("timeout", Duration::from_millis(1))?;
        options.finish().map(|()| timeout.map(millis))
    });

    router.call_packed("job.add", add);
    router.call_packed("job.addChildren", add_children);
    router.call_packed("job.read", |gateway, (name, lookups): (String, Vec<Lookup>), _| async move {
        Ok(((), Some(pack(listing::read(&*queue(&gateway, &name)?, &lookups).await?))))
    });
    router.call_packed("job.list", |gateway, (name, kind, page): (String, String, Value), _| async move {
        let (views, next) = listing::list_kind(&*queue(&gateway, &name)?, &kind, page).await?;
        Ok((next, Some(pack(views))))
    });
    router.call_packed(
        "job.listQueue",
        |gateway, (name, page, is_dead): (String, Value, bool), _| async move {
            Ok(((), Some(pack(listing::list_queue(&*queue(&gateway, &name)?, page, is_dead).await?))))
        },
    );
    router.call("job.stats", |gateway, name: String| async move {
        listing::stats(&*queue(&gateway, &name)?).await
    });
    router.call("job.setPaused", |gateway, (name, is_paused): (String, bool)| async move {
        queue(&gateway, &name)?.set_paused(is_paused).await
    });
    router.call("job.act", act);
    router.call_packed(
        "job.send",
        |gateway, (name, handle, signal): (String, Handle, Value), data| async move {
            let signal = read_key("A signal's name", signal)?;
            let port = gateway.backend()?.storing().job_queue(&name);
            Ok((port.send(&handle, &signal, Unpacker::new(&data).bytes()?).await?, None))
        },
    );

    router.call_packed(
        "job.schedule",
        |gateway, (kind, name, given): (Kind, Value, Value), input| async move {
            let port = gateway.backend()?.storing().job_queue(&kind.queue);
            adding::schedule(&*port, &kind, name, given, Unpacker::new(&input).bytes()?)
                .await
                .map(|()| ((), None))
        },
    );
    router.call("job.unschedule", |gateway, (kind, name): (Kind, Value)| async move {
        queue(&gateway, &kind.queue)?.remove_schedule(&adding::schedule_key(&kind.name, name)?).await
    });
    router.call("job.schedules", list_schedules);

    router.notice::<News>("job.news");
    router.ask("job.follow", |gateway, (name, is_dedicated, listener): (String, bool, u32)| {
        let notifier = gateway.notifier(listener);
        let notify = move |news: News, packed| notifier.send(&news, packed);
        Ok(gateway.keep(Follower::start(queue(gateway, &name)?, is_dedicated, &gateway.clock, notify)))
    });
}

fn queue(gateway: &Gateway, name: &str) -> Result<Arc<dyn QueuePort>> {
    Ok(gateway.backend()?.job_queue(name))
}

/// Each view is its number of texts, and then those.
fn pack(views: impl IntoIterator<Item = View>) -> Packer {
    let mut packer = Packer::default();
    for view in views {
        packer.word(view.len() as u32);
        view.iter().for_each(|text| packer.text(text));
    }
    packer
}

async fn add(gateway: Arc<Gateway>, request: Add, packed: Vec<u8>) -> Result<(Vec<Added>, Option<Packer>)> {
    let Add { kinds, targets, whole } = request;
    let judge = |(kind, options): (usize, Value)| {
        let kind = kinds.get(kind).ok_or_else(|| Error::internal("No such kind"))?;
        Ok((kind.queue.as_str(), NewJob::read(kind, options, None)?))
    };
    let targets: Vec<Result<_>> = targets.into_iter().map(judge).collect();

    let (mut packed, mut runs) = (Unpacker::new(&packed), new_runs(&gateway.clock));
    let (mut results, mut by_queue) = (Vec::new(), BTreeMap::<&str, (Vec<usize>, Vec<NewRun>)>::new());
    while let Some(run) = runs.next().filter(|_| !packed.is_empty()) {
        let (target, input) = (packed.word()? as usize, packed.bytes()?);
        match targets.get(target).ok_or_else(|| Error::internal("No such target"))? {
            Ok((name, job)) => {
                let (places, batch) = by_queue.entry(*name).or_default();
                places.push(results.len());
                batch.push(NewRun { job, run, input });
                results.push(Added::Run(String::new()));
            }
            Err(error) if whole => {
                return Err(Error {
                    message: format!("At index {}: {error}", results.len()),
                    ..error.clone()
                });
            }
            Err(error) => results.push(Added::Refused(error.clone())),
        }
    }

    let backend = gateway.backend()?.storing();
    let adding = by_queue.iter().map(|(name, (places, batch))| {
        let port = backend.clone().job_queue(name);
        async move { places.iter().zip(adding::add(&*port, batch).await) }
    });
    for (&place, result) in join_all(adding).await.into_iter().flatten() {
        results[place] = result.map_or_else(Added::Refused, Added::Run);
    }
    Ok((results, None))
}

async fn add_children(
    gateway: Arc<Gateway>,
    children: Children,
    packed: Vec<u8>,
) -> Result<((), Option<Packer>)> {
    let Children { kind, options, parent, prefix } = children;
    let job = NewJob::read(&kind, options, Some(parent))?;
    let (mut packed, mut runs) = (Unpacker::new(&packed), Vec::new());
    while !packed.is_empty() {
        runs.push(NewRun { job: &job, run: format!("{prefix}{:04}", runs.len()), input: packed.bytes()? });
    }
    let added = adding::add(&*gateway.backend()?.storing().job_queue(&kind.queue), &runs).await;
    added.into_iter().try_for_each(|result| result.map(drop)).map(|()| ((), None))
}

/// The command for a batch's `addJob`, from the kind and the options as JSON, and the input.
pub fn add_command(gateway: &Gateway, target: &[u8], input: &[u8]) -> Result<Vec<Vec<u8>>> {
    let (kind, options): (Kind, Value) = serde_json::from_slice(target).map_err(Error::internal)?;
    let (job, run) =
        (NewJob::read(&kind, options, None)?, new_runs(&gateway.clock).next().unwrap_or_default());
    Ok(queue(gateway, &kind.queue)?.add_command(NewRun { job: &job, run, input }))
}

async fn act(gateway: Arc<Gateway>, (name, handle, action): (String, Handle, Action)) -> Result<bool> {
    let port = queue(&gateway, &name)?;
    let (has_acted, has_messages) = port.act(&handle, action).await?;
    // The messages are stored, so a worker will carry any that this cannot.
    if has_acted
        && has_messages
        && let Err(error) = maintenance::carry_all(port).await
    {
        gateway.clock.log().failure("job_messages", &error);
    }
    Ok(has_acted)
}

async fn list_schedules(gateway: Arc<Gateway>, name: String) -> Result<Vec<ListedSchedule>> {
    let mut listed = Vec::new();
    for schedule in queue(&gateway, &name)?.schedules().await? {
        let (job, name) = serde_json::from_str(&schedule.name).map_err(Error::internal)?;
        let timing = Timing::parse(&schedule.definition)?;
        let next_at = timing.timing()?.ticks(schedule.from, 0).next().unwrap_or(schedule.from);
        listed.push(ListedSchedule { job, name, timing, next_at });
    }
    listed.sort_by(|a, b| (&a.job, &a.name).cmp(&(&b.job, &b.name)));
    Ok(listed)
}
