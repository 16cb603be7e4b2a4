//! Storage. [`redis`] and [`cassandra`] implement the subjects' ports. [`memory`] is a Redis for the first to talk to.

pub mod cassandra;
pub mod memory;
pub mod redis;
#[cfg(feature = "network")]
pub mod tls;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::Serialize;

use crate::error::{Error, Result};

/// A change in a client's connection.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum LinkEvent {
    Connect,
    Ready,
    Reconnecting,
    Error { error: Error },
}

pub type Report = Arc<dyn Fn(LinkEvent) + Send + Sync>;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Login {
    pub username: Option<String>,
    pub password: Option<String>,
}

impl Login {
    /// An empty text counts as absent, since that is how an unset variable often arrives.
    pub fn new(username: Option<String>, password: Option<String>) -> Self {
        let given = |text: Option<String>| text.filter(|text| !text.is_empty());
        Self { username: given(username), password: given(password) }
    }

    #[cfg(feature = "network")]
    pub fn or(self, fallback: Self) -> Self {
        Self { username: self.username.or(fallback.username), password: self.password.or(fallback.password) }
    }
}

/// Gives a fresh login each time, for tokens that expire.
pub type LoginSource = Arc<dyn Fn() -> BoxFuture<'static, Result<Login>> + Send + Sync>;

/// When to try again to connect.
#[cfg_attr(not(feature = "network"), allow(dead_code))]
pub enum Retry {
    AsUsual,
    After(Duration),
    Never,
}

/// Is given the number of failures in a row, and the last of them.
pub type RetryStrategy = Arc<dyn Fn(u32, Error) -> BoxFuture<'static, Retry> + Send + Sync>;

/// The functions among a client's options.
#[cfg_attr(not(feature = "network"), allow(dead_code))]
pub struct Callbacks {
    pub login_source: Option<LoginSource>,
    pub retry_strategy: Option<RetryStrategy>,
}
