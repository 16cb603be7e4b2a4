//! A post's links: its parent, its topics, its mentions and its audience.

use serde_json::Value;

use super::labels;
use super::model::{Audience, Links};
use super::names::Id;
use super::port::refusal;
use super::spelling::topic_key;
use crate::error::{Code, Error, Result};
use crate::options::Options;
use crate::shown::expected;

const MAX_TOPICS: usize = 10;
const MAX_MENTIONS: usize = 50;

impl Links {
    /// No topic or user comes twice in them.
    pub(super) fn read(options: &mut Options, has_expiry: bool) -> Result<Self> {
        let (topics, mentions) =
            (topics(options)?.unwrap_or_default(), mentions(options)?.unwrap_or_default());
        let parent = |id: String| Id::parse(&id).map(String::from).map_err(|_| refusal::post_not_found(&id));
        let reply_to = options.text("replyTo")?.map(parent).transpose()?;
        if reply_to.is_some() && has_expiry {
            return Err(refusal::by_rule("reply_ttl"));
        }
        let audience = options.take("audience").map(audience).transpose()?;
        if reply_to.is_some() && audience.is_some() {
            return Err(Error::invalid_option(
                "A reply has no audience of its own: it has that of its thread.",
            ));
        }
        Ok(Self { reply_to, topics, mentions, audience, hidden_by: None })
    }
}

fn audience(given: Value) -> Result<Audience> {
    match (given.as_str(), given.as_object().filter(|fields| fields.len() == 1), given["space"].as_str()) {
        (Some("public"), ..) => Ok(Audience::Public),
        (Some("followers"), ..) => Ok(Audience::Followers),
        (_, Some(_), Some(id)) => {
            Ok(Audience::Space(Id::parse(id).map_err(|_| refusal::space_not_found(id))?.into()))
        }
        _ => Err(Error::invalid_option(format!(
            "audience {}.",
            expected("'public', 'followers' or { space: id }", &given)
        ))),
    }
}

pub fn topics(options: &mut Options) -> Result<Option<Vec<String>>> {
    let name = |topic: &Value| labels::new_topic(topic).map(str::to_owned);
    list(options, "topics", MAX_TOPICS)?.map(|given| distinct(&given, name, topic_key)).transpose()
}

pub fn mentions(options: &mut Options) -> Result<Option<Vec<String>>> {
    let user = |user: &Value| Id::parse(user.as_str().unwrap_or_default()).map(String::from);
    list(options, "mentions", MAX_MENTIONS)?.map(|given| distinct(&given, user, str::to_owned)).transpose()
}

fn distinct(
    given: &[Value],
    read: fn(&Value) -> Result<String>,
    key_of: fn(&str) -> String,
) -> Result<Vec<String>> {
    let (mut names, mut keys) = (Vec::new(), Vec::new());
    for name in given.iter().map(read) {
        let name = name?;
        let key = key_of(&name);
        if !keys.contains(&key) {
            keys.push(key);
            names.push(name);
        }
    }
    Ok(names)
}

fn list(options: &mut Options, name: &'static str, max: usize) -> Result<Option<Vec<Value>>> {
    match options.take(name) {
        None => Ok(None),
        Some(Value::Array(items)) if items.len() <= max => Ok(Some(items)),
        Some(Value::Array(_)) => Err(Error::new(Code::TooLarge, format!("A post has at most {max} {name}."))),
        Some(_) => Err(Error::invalid_option(format!("{name} must be an array."))),
    }
}
