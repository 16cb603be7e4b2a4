//! The one error type. It crosses to JavaScript as data and becomes a `FeedwireError` there.

use std::any::Any;
use std::fmt;

use serde::Serialize;

use crate::secret::may_hold_secret;

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The stable codes that users match on. A released code is never renamed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidOption,
    InvalidMessage,
    TooLarge,
    QueueFull,
    ConnectionFailed,
    AuthFailed,
    Timeout,
    OutcomeUnknown,
    ClientClosed,
    Unsupported,
    ServerError,
    InternalError,

    InvalidId,
    InvalidHandle,
    InvalidBody,
    UserExists,
    HandleTaken,
    PostExists,
    SelfFollow,
    UserNotFound,
    PositionLost,
    PostNotFound,
    SpaceNotFound,
    SpaceExists,
    Forbidden,
    InvalidCursor,
    CursorExpired,

    GroupNotFound,
    GroupInUse,
    SinkOutOfOrder,
    KeyNotFound,
    ValueChanged,
    InvalidEntity,
    InvalidQuery,
    IndexMissing,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "Failure"))]
pub struct Error {
    pub code: Code,
    /// Names the cause and the remedy, and never holds a password.
    pub message: String,
    /// Whether the same call is safe to make again, and may then succeed.
    pub retryable: bool,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        let retryable = matches!(code, Code::QueueFull | Code::ConnectionFailed | Code::Timeout);
        Self { code, message: message.into(), retryable }
    }

    pub fn invalid_option(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidOption, message)
    }

    pub fn unsupported(message: impl Into<String>) -> Self {
        Self::new(Code::Unsupported, message)
    }

    /// A refusal in Redis's own words, which begin with its error name: `WRONGTYPE Operation against...`.
    pub fn server(message: impl Into<String>) -> Self {
        Self::new(Code::ServerError, message)
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(Code::InternalError, format!("{cause}. This is a bug in feedwire: please report it."))
    }

    pub fn panicked(panic: &(dyn Any + Send)) -> Self {
        let text =
            panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
        Self::internal(text.unwrap_or("The core panicked"))
    }

    pub fn closed() -> Self {
        Self::new(Code::ClientClosed, "The client is closed. Create a new one.")
    }

    pub fn retryable(self, retryable: bool) -> Self {
        Self { retryable, ..self }
    }

    /// Whether the server refused with this error name, such as `NOGROUP`.
    pub fn is_refusal(&self, name: &str) -> bool {
        self.code == Code::ServerError && self.message.split(' ').next() == Some(name)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// Puts the outcomes of the items that passed a check among the errors of those that did not.
pub fn among_refusals<T, U>(
    checked: Vec<Result<T>>,
    outcomes: impl IntoIterator<Item = Result<U>>,
) -> Vec<Result<U>> {
    let mut outcomes = outcomes.into_iter();
    checked
        .into_iter()
        .filter_map(|item| item.map_or_else(|error| Some(Err(error)), |_| outcomes.next()))
        .collect()
}

/// A user's text as it appears in a message: quoted, escaped and cut short. A connection string is left out.
pub fn quoted(text: &str) -> String {
    if may_hold_secret(text) {
        return "(text that may hold a password)".to_owned();
    }
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
