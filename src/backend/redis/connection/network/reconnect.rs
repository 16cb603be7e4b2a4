//! The pause between attempts to connect.

use super::Settings;
use crate::backend::Retry;
use crate::clock::Clock;
use crate::error::Error;

/// What the user's `retryStrategy`, if there is one, says after so many failures in a row.
pub async fn ask_strategy(settings: &Settings, failures: u32, cause: &Error) -> Retry {
    match &settings.retry_strategy {
        Some(strategy) => strategy(failures, cause.clone()).await,
        None => Retry::AsUsual,
    }
}

/// Waits until the next attempt is due. False if there is to be none.
pub async fn pause(retry: Retry, failures: u32, settings: &Settings, clock: &Clock) -> bool {
    let pause = match retry {
        Retry::AsUsual => clock.backoff(failures).min(settings.limits.timeout / 2),
        Retry::After(pause) => pause,
        Retry::Never => return false,
    };
    clock.sleep(pause).await;
    true
}
