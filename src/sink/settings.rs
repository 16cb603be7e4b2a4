//! The options of `createSink`.

use std::time::Duration;

use serde_json::Value;

use crate::error::Result;
use crate::options::Options;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// JSON or plain text, whichever a payload is.
    Auto,
    Json,
    Text,
    Raw,
}

pub struct Settings {
    pub prefix: String,
    pub deterministic_ids: bool,
    pub format: Format,
    pub include_metadata: bool,
    pub response_timeout: Duration,
    pub max_attempts: u32,
}

impl Settings {
    pub fn read(options: Value) -> Result<Self> {
        let mut options = Options::new("the sink", options)?;
        let formats =
            [("auto", Format::Auto), ("json", Format::Json), ("text", Format::Text), ("raw", Format::Raw)];
        let settings = Self {
            prefix: options.text("prefix")?.unwrap_or_else(|| "sink:".to_owned()),
            deterministic_ids: options.boolean("deterministicIds")?.unwrap_or(true),
            format: options.choice("payloadFormat", &formats)?.unwrap_or(Format::Auto),
            include_metadata: options.boolean("includeMetadata")?.unwrap_or(true),
            response_timeout: options
                .duration_from("responseTimeout", Duration::from_millis(1))?
                .unwrap_or(Duration::from_secs(5)),
            max_attempts: options.integer("maxAttempts", 1..=100_000)?.unwrap_or(3) as u32,
        };
        options.finish()?;
        Ok(settings)
    }
}
