//! Acting and reading as one user, under the rules of a social network.
//!
//! Each family of features has a file here, which judges its input and declares its port. What a viewer may see or
//! do depends on what is stored at that very moment, so the ports enforce that, each within one step.

mod cursor;
mod lists;
mod live;
mod model;
mod notifications;
mod ranking;
mod reactions;
mod relations;
mod reposts;
mod threads;
mod topics;

use std::sync::Arc;

pub use self::lists::{Entry, Item, List, ListPort};
pub use self::live::{LiveItem, LivePort};
pub use self::model::{Actor, Counts, Lead, Notification, OwnMarks, PostView, Standing, UserView, Views};
pub use self::notifications::{Badge, NotificationPort};
pub use self::ranking::RankingPort;
pub use self::reactions::ReactionPort;
pub(super) use self::reactions::kind as reaction_kind;
pub use self::relations::{Relation, RelationPort};
pub use self::reposts::RepostPort;
pub use self::threads::{LinkEdit, NewLinks, ThreadPort};
pub use self::topics::TopicPort;
pub(super) use self::topics::name as topic_name;
use super::names::{Id, user_id};
use super::port::refusal;
use super::rules::Rules;
use super::spelling::{flaw, trim};
use crate::clock::Clock;
use crate::error::{Code, Error, Result, quoted};

/// All the families. A back end that has them has the capability `social`.
///
/// Every method fails with `user_not_found` if its actor does not exist, and treats a post or a user whom the actor
/// may not see as one that does not exist, but for blocking and undoing. A refusal changes nothing.
pub trait ViewerPort:
    ListPort
    + ThreadPort
    + ReactionPort
    + RepostPort
    + TopicPort
    + RelationPort
    + NotificationPort
    + RankingPort
    + LivePort
    + Send
    + Sync
{
}

pub struct Viewer {
    port: Arc<dyn ViewerPort>,
    actor: Actor,
    rules: Rules,
    clock: Clock,
}

impl Viewer {
    /// `id` is `None` for a visitor.
    pub(super) fn new(
        port: Arc<dyn ViewerPort>,
        id: Option<&str>,
        rules: Rules,
        clock: Clock,
    ) -> Result<Self> {
        let id = id.map(user_id).transpose()?.map(String::from).unwrap_or_default();
        Ok(Self { port, actor: Actor { id, is_import: false }, rules, clock })
    }

    fn writer(&self) -> Result<&Actor> {
        if self.actor.is_visitor() {
            return Err(Error::new(
                Code::Forbidden,
                "A visitor can only read. Pass a user's id to store.as.",
            ));
        }
        Ok(&self.actor)
    }
}

/// No post has a malformed id.
fn post_id(text: &str) -> Result<Id> {
    Id::parse(text).map_err(|_| refusal::post_not_found(text))
}

/// The post of a reaction or a repost. `None` if that is being undone and there can be no such post, which is no failure.
fn target(text: &str, is_held: bool) -> Result<Option<Id>> {
    if is_held { post_id(text).map(Some) } else { Ok(Id::parse(text).ok()) }
}

/// A topic's name or a reaction's kind, which is `what`.
fn label<'a>(what: &str, given: &'a serde_json::Value, most_bytes: usize) -> Result<&'a str> {
    let text = trim(given.as_str().unwrap_or_default());
    let code = match text.len() {
        length if length > most_bytes => Code::TooLarge,
        1.. if !text.contains(char::is_control) => return Ok(text),
        _ => Code::InvalidOption,
    };
    let given = if text.is_empty() { "empty or of another type".into() } else { quoted(text) };
    let rule = format!("{what} must be 1 to {most_bytes} bytes of text without control characters");
    Err(Error::new(code, format!("{rule}, but this one is {given}.")))
}

/// For a label that is to be stored, and not only looked up.
fn new_label<'a>(what: &str, label: &'a str, signs: &[&str]) -> Result<&'a str> {
    match flaw(label, signs) {
        Some(flaw) => {
            Err(Error::invalid_option(format!("{what} {flaw}, but this one is {}.", quoted(label))))
        }
        None => Ok(label),
    }
}
