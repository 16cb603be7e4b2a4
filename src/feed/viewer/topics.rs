//! Topics. A name is kept as it was typed, but for a leading `#`, and compared by its key, as a handle is.

use async_trait::async_trait;
use serde_json::Value;

use super::model::Actor;
use super::{Viewer, label, new_label};
use crate::error::Result;
use crate::feed::spelling::{TOPIC_SIGNS, topic_key, without_sign};

const MAX_TOPIC_BYTES: usize = 128;

#[async_trait]
pub trait TopicPort {
    /// Says whether anything changed.
    async fn set_topic(&self, me: &Actor, key: &str, name: &str, is_followed: bool) -> Result<bool>;
}

/// Any name that a store may hold.
fn any_name(given: &Value) -> Result<&str> {
    Ok(without_sign(label("A topic", given, MAX_TOPIC_BYTES)?, TOPIC_SIGNS))
}

/// A name that is to be stored.
pub fn name(given: &Value) -> Result<&str> {
    new_label("A topic", any_name(given)?, &TOPIC_SIGNS)
}

/// The key to look a topic up by.
pub fn key(given: &Value) -> Result<String> {
    any_name(given).map(topic_key)
}

impl Viewer {
    pub async fn follow_topic(&self, topic: &Value, is_followed: bool) -> Result<bool> {
        let name = if is_followed { name(topic) } else { any_name(topic) }?;
        self.port.set_topic(self.writer()?, &topic_key(name), name, is_followed).await
    }
}
