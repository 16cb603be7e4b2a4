//! The sink's requests.

use serde::Serialize;
use serde_json::Value;

use super::router::Router;
use crate::error::{Code, Error};
use crate::sink::{Settings, Sink, Source, Tally, Turn};

/// A failure travels beside the counts, since the entries before it were stored.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Outcome {
    tally: Tally,
    failure: Option<Error>,
    /// The source takes no writes until `sink.reopen`.
    has_closed_source: bool,
}

pub fn routes(router: &mut Router) {
    router.ask("sink.open", |gateway, options: Value| {
        let settings = Settings::read(options)?;
        let port = gateway.backend()?.sink_port(&gateway.clock);
        Ok(gateway.keep(Sink::new(port, settings, gateway.clock.clone())))
    });

    router.ask("sink.keyFor", |gateway, (sink, source): (u32, Value)| {
        Ok(gateway.resource::<Sink>(sink)?.key_for(&Source::read(source)?))
    });

    router.ask("sink.invalidKeyFor", |gateway, (sink, source): (u32, Value)| {
        Ok(gateway.resource::<Sink>(sink)?.invalid_key_for(&Source::read(source)?))
    });

    // `flaw` is why JavaScript could not pack the batch.
    router.call_packed(
        "sink.write",
        |gateway, (sink, source, flaw): (u32, Value, Option<String>), messages| async move {
            let (sink, source) = (gateway.resource::<Sink>(sink)?, Source::read(source)?);
            let batch = flaw.map_or(Ok(&*messages), |flaw| Err(Error::new(Code::InvalidMessage, flaw)));
            let mut tally = Tally::default();
            let (failure, has_closed_source) = match sink.write(&source, batch, &mut tally).await {
                Turn::Done => (None, false),
                Turn::Failed(error) => (Some(error), true),
                Turn::HeldBack(error) => (Some(error), false),
            };
            Ok((Outcome { tally, failure, has_closed_source }, None))
        },
    );

    router.ask("sink.reopen", |gateway, (sink, source): (u32, Value)| {
        gateway.resource::<Sink>(sink)?.reopen(&Source::read(source)?);
        Ok(())
    });
}
