//! A post's links: its parent, its topics and its mentions.

use serde_json::Value;

use super::{labels, post_id};
use crate::error::{Code, Error, Result};
use crate::feed::model::Links;
use crate::feed::names::Id;
use crate::feed::spelling::topic_key;
use crate::options::Options;

const MAX_TOPICS: usize = 10;
const MAX_MENTIONS: usize = 50;

/// A new post's links, in which no topic or user comes twice.
pub struct NewLinks {
    pub links: Links,
    /// Of each topic.
    pub topic_keys: Vec<String>,
}

impl NewLinks {
    /// For links that have been judged.
    pub fn of(links: Links) -> Self {
        Self { topic_keys: links.topics.iter().map(|name| topic_key(name)).collect(), links }
    }

    pub(in crate::feed) fn read(options: &mut Options, has_expiry: bool) -> Result<Self> {
        let Topics { names: topics, keys: topic_keys } = read_topics(options)?.unwrap_or_default();
        let mentions = read_mentions(options)?.unwrap_or_default();
        let reply_to = options.text("replyTo")?.map(|id| post_id(&id).map(String::from)).transpose()?;
        if reply_to.is_some() && has_expiry {
            return Err(Error::invalid_option("A reply has no ttl: it lasts as long as its parent."));
        }
        Ok(Self { links: Links { reply_to, topics, mentions }, topic_keys })
    }
}

/// A post's topics as they were typed, and the key of each.
#[derive(Default)]
pub struct Topics {
    pub names: Vec<String>,
    pub keys: Vec<String>,
}

/// A list that is `None` stays as it is, and any other replaces the post's.
pub struct LinkEdit {
    pub topics: Option<Topics>,
    pub mentions: Option<Vec<String>>,
}

impl LinkEdit {
    pub(in crate::feed) fn read(changes: &mut Options) -> Result<Self> {
        Ok(Self { topics: read_topics(changes)?, mentions: read_mentions(changes)? })
    }
}

fn read_topics(options: &mut Options) -> Result<Option<Topics>> {
    let Some(given) = list(options, "topics", MAX_TOPICS)? else { return Ok(None) };
    let mut found = Topics::default();
    for topic in given {
        let name = labels::new_topic(&topic)?;
        let key = topic_key(name);
        if !found.keys.contains(&key) {
            found.keys.push(key);
            found.names.push(name.to_owned());
        }
    }
    Ok(Some(found))
}

fn read_mentions(options: &mut Options) -> Result<Option<Vec<String>>> {
    let Some(given) = list(options, "mentions", MAX_MENTIONS)? else { return Ok(None) };
    let mut users = Vec::new();
    for user in given {
        let user = Id::parse(user.as_str().unwrap_or_default())?.into();
        if !users.contains(&user) {
            users.push(user);
        }
    }
    Ok(Some(users))
}

fn list(options: &mut Options, name: &'static str, most: usize) -> Result<Option<Vec<Value>>> {
    match options.take(name) {
        None => Ok(None),
        Some(Value::Array(items)) if items.len() <= most => Ok(Some(items)),
        Some(Value::Array(_)) => {
            Err(Error::new(Code::TooLarge, format!("A post has at most {most} {name}.")))
        }
        Some(_) => Err(Error::invalid_option(format!("{name} must be an array."))),
    }
}
