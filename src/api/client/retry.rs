//! Asks JavaScript when to connect again, when the user has given a strategy for it.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::oneshot;

use crate::api::gateway::Gateway;
use crate::api::open::{Retry, RetryStrategy};
use crate::api::router::Router;
use crate::error::Error;

/// A client has one task that asks, so one question is open at most.
type Waiting = Arc<Mutex<Option<oneshot::Sender<Retry>>>>;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct RetryQuestion {
    handle: u32,
    failures: u32,
    cause: Error,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
enum RetryAnswer {
    AsUsual,
    AfterMs(u32),
    Never,
}

pub fn strategy(gateway: &Gateway, listener: u32) -> RetryStrategy {
    let waiting = Waiting::default();
    let (handle, notifier) = (gateway.keep(waiting.clone()), gateway.notifier(listener));
    Arc::new(move |failures, cause| {
        let (sender, answer) = oneshot::channel();
        *waiting.lock() = Some(sender);
        notifier.send(&RetryQuestion { handle, failures, cause }, None);
        Box::pin(async { answer.await.unwrap_or(Retry::Never) })
    })
}

pub fn routes(router: &mut Router) {
    router.notice::<RetryQuestion>("client.retryWanted");

    router.ask("client.retry", |gateway, (handle, answer): (u32, RetryAnswer)| {
        let retry = match answer {
            RetryAnswer::AsUsual => Retry::AsUsual,
            RetryAnswer::AfterMs(ms) => Retry::After(Duration::from_millis(ms.into())),
            RetryAnswer::Never => Retry::Never,
        };
        if let Some(task) = gateway.resource::<Waiting>(handle)?.lock().take() {
            // This fails only if the client has been closed.
            let _ = task.send(retry);
        }
        Ok(())
    });
}
