//! What one read of the events stream means for the subscribers.

use serde::Serialize;

use crate::error::Error;
use crate::feed::events::News;
use crate::stream::EntryId;

/// The number by which JavaScript knows a subscriber.
pub type Key = u32;

#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Round {
    pub arrivals: Vec<(Arrival, Vec<Key>)>,
    /// These get their arrivals first, and are then no longer served.
    pub failures: Vec<(Error, Vec<Key>)>,
}

impl Round {
    pub fn has_posts(&self) -> bool {
        self.arrivals.iter().any(|(arrival, _)| !arrival.news.post_id.is_empty())
    }
}

/// News that is due to a subscriber. Its post is loaded only when its turn comes, since it may be gone by then.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Arrival {
    event_id: String,
    news: News,
}

impl Arrival {
    pub fn new(id: EntryId, news: &News) -> Self {
        Self { event_id: id.to_string(), news: news.clone() }
    }
}
