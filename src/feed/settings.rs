//! A store's options, and what its back end must be able to do for them.

use serde::Serialize;

use super::events::EventSettings;
use super::rules::Rules;
use crate::error::{Error, Result};
use crate::options::Options;

/// What a back end can do besides users, follows, posts and feeds. Each back end states its own.
#[derive(Clone, Copy, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Capabilities {
    /// It appends an event for each change, and has an [`EventPort`](super::EventPort) to read them back.
    pub events: bool,
    /// It keeps what users do with each other's posts.
    pub social: bool,
}

pub struct Settings {
    pub prefix: String,
    pub events: Option<EventSettings>,
    pub reads_from_replicas: bool,
    pub(super) rules: Rules,
}

impl Settings {
    /// Refuses the options that need a capability which the back end lacks.
    pub fn read(options: &mut Options, capabilities: Capabilities) -> Result<Self> {
        Ok(Self {
            events: if capabilities.events { EventSettings::read(options)? } else { refuse_events(options)? },
            prefix: options.text("prefix")?.unwrap_or_else(|| "feed:".to_owned()),
            reads_from_replicas: capabilities.social && options.boolean("readFromReplicas")? == Some(true),
            rules: Rules::read(options)?,
        })
    }
}

fn refuse_events(options: &mut Options) -> Result<Option<EventSettings>> {
    match options.take("events").or(options.take("eventsMaxLen")).or(options.take("eventsMaxAge")) {
        None => Ok(None),
        Some(_) => Err(Error::unsupported(
            "A store on this back end has no events. Leave them out, and use a producer on Redis.",
        )),
    }
}
