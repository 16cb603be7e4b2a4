//! The gateway's own requests, which let go of a resource or prepare to close.

use std::time::Duration;

use serde_json::Value;

use super::router::Router;
use crate::duration;
use crate::error::Error;
use crate::log::LogLine;
use crate::options::Options;

pub fn routes(router: &mut Router) {
    router.ask("gateway.release", |gateway, handle: u32| {
        gateway.release(handle);
        Ok(())
    });
    router.ask("gateway.closeTimeout", |_, options: Value| {
        let mut options = Options::new("close", options)?;
        let timeout = options.duration("timeout")?.unwrap_or(Duration::from_secs(30));
        options.finish()?;
        Ok(duration::millis(timeout))
    });
    router.call("gateway.drain", |gateway, timeout_ms: u64| async move {
        gateway.clock.timeout(Duration::from_millis(timeout_ms), gateway.drain()).await;
        Ok(())
    });
    router.notice::<Error>("gateway.failure");
    router.notice::<LogLine>("gateway.log");
}
