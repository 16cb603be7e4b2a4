//! A worker's requests. Its handle also serves the consumer's `drain`, `pong` and `close`.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{pack, queue};
use crate::api::consumer::{consumer, notify};
use crate::api::gateway::Gateway;
use crate::api::router::Router;
use crate::duration::{self, millis};
use crate::epoch;
use crate::error::Result;
use crate::job::adding::{ceiling, check_due};
use crate::job::definition::Definition;
use crate::job::worker::{Handlers, JobNotice, Worker, read_options};
use crate::job::{batches, new_runs, stream_of};
use crate::packed::{Packer, Unpacker};
use crate::stream::consumer::{Consumer, Report, StreamToListen, Ticket};
use crate::stream::port::Start;

const MAX_WRITES: usize = 200;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct CreateWorker {
    options: Value,
    /// For `consumer.notice`, and for `job.notice`.
    consumer_listener: u32,
    job_listener: u32,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct CreatedWorker {
    consumer: u32,
    worker: u32,
    concurrency: usize,
}

pub fn routes(router: &mut Router) {
    router.notice::<JobNotice>("job.notice");
    router.ask("job.createWorker", create);

    router.call("job.start", |gateway, (handle, worker, handlers): (u32, u32, Handlers)| async move {
        let listen = |name: &String| StreamToListen {
            name: stream_of(name).into(),
            start: Start::End,
            batching: None,
        };
        let queues: Vec<_> = handlers.keys().map(listen).collect();
        *gateway.resource::<Arc<Worker>>(worker)?.handlers.lock() = handlers;
        let consumer = consumer(&gateway, handle)?;
        consumer.outlast_outage(|| consumer.listen(&queues)).await
    });

    // Packed: each ticket and its answer, which is a verdict as JSON, a line break, and an output or an error.
    router.call_packed(
        "job.report",
        |gateway, (handle, started, unstarted): (u32, Vec<Ticket>, Vec<Ticket>), packed| async move {
            let (mut packed, mut answered) = (Unpacker::new(&packed), Vec::new());
            while !packed.is_empty() {
                answered.push((packed.word()?, packed.bytes()?.into()));
            }
            consumer(&gateway, handle)?.report(Report { started, answered, unstarted, ..Report::default() });
            Ok(((), None))
        },
    );

    // The wait before a job's next attempt, in milliseconds. `asked` is what a `retryTime` function has given.
    router.ask("job.retryWait", |gateway, (definition, failures, asked): (Value, u32, Option<u64>)| {
        let policy = Definition::read(definition)?.policy;
        let wait =
            policy.retry_after(failures, false).map(|usual| asked.map_or(usual, Duration::from_millis));
        Ok(wait.map(|wait| millis(policy.vary(wait, gateway.clock.random()))))
    });

    router.call_packed("job.write", write);
    router.call_packed("job.readSteps", |gateway, (name, run): (String, String), _| async move {
        Ok(((), Some(pack(queue(&gateway, &name)?.read_steps(&run).await?))))
    });
    router.ask("job.stepWait", |_, (name, given): (String, Value)| {
        duration::parse_remaining(&name, &given).map(ceiling)
    });
    router.ask("job.stepTime", |_, (name, given): (String, Value)| {
        check_due(&name, epoch::parse(&name, &given)?.max(0) as u64)
    });
    // A run without the four digits that number a call's children.
    router.ask("job.newPrefix", |gateway, (): ()| {
        Ok(new_runs(&gateway.clock).take(1).map(|run| run[..run.len() - 4].to_owned()).collect::<String>())
    });
}

fn create(gateway: &Arc<Gateway>, request: CreateWorker) -> Result<CreatedWorker> {
    let (settings, limits) = read_options(request.options)?;
    let notifier = gateway.notifier(request.job_listener);
    let notify_jobs = Arc::new(move |notice: JobNotice| notifier.send(&notice, None));
    let worker = Arc::new(Worker { limits, handlers: Default::default(), notify: notify_jobs });
    let port = gateway.backend()?.job_worker(worker.clone(), &gateway.clock);
    let consumer =
        Consumer::new(settings, port, None, &gateway.clock, notify(gateway, request.consumer_listener));
    gateway.backend()?.enrol(Arc::<Consumer>::downgrade(&consumer));
    Ok(CreatedWorker {
        concurrency: consumer.settings.concurrency,
        consumer: gateway.keep(consumer),
        worker: gateway.keep(worker),
    })
}

/// Packed: each request and its value. The reply has each answer and its value, in views of many.
async fn write(gateway: Arc<Gateway>, name: String, packed: Vec<u8>) -> Result<((), Option<Packer>)> {
    let (port, mut packed, mut writes) = (queue(&gateway, &name)?, Unpacker::new(&packed), Vec::new());
    while !packed.is_empty() {
        writes.push((packed.bytes()?, packed.bytes()?));
    }
    let writing: Vec<_> =
        batches(&writes, MAX_WRITES, |write| write.1.len()).map(|batch| port.write(batch)).collect();
    Ok(((), Some(pack(try_join_all(writing).await?))))
}
