//! The task that applies a consumer's `retention` to its streams.

use std::sync::Arc;
use std::time::Duration;

use super::{Consumer, Notice};

const MIN_PAUSE: Duration = Duration::from_secs(1);
const MAX_PAUSE: Duration = Duration::from_secs(60);
/// A pause is this many times as long as the round before it, so that many streams or letters are no burden.
const REST: u32 = 20;

impl Consumer {
    pub(super) async fn keep_retaining(self: Arc<Self>) {
        loop {
            let started_at = self.clock.uptime();
            self.retain().await;
            let pause = (self.clock.uptime() - started_at) * REST;
            self.clock.sleep(pause.clamp(MIN_PAUSE, MAX_PAUSE)).await;
        }
    }

    /// After a failure there is only more stored than need be, until the next round.
    pub(super) async fn retain(&self) {
        let (Some(retention), Some(upkeep)) = (&self.settings.retention, &self.upkeep) else { return };
        let streams: Vec<_> = self.ports.lock().streams.iter().map(|(name, _)| name.clone()).collect();
        for stream in streams {
            let mut count = 0;
            let result = retention.apply(&**upkeep, &stream, &self.member.group, &mut count).await;
            if count > 0 {
                (self.notify)(Notice::LettersDropped { stream: stream.to_string(), count }, None);
            }
            if let Err(error) = result {
                self.clock.log().failure("retention", &error);
            }
        }
    }
}
