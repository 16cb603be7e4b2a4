//! A viewer's posts and replies.

use async_trait::async_trait;
use serde_json::Value;

use super::model::{Actor, PostView};
use super::{Viewer, post_id, topics};
use crate::error::{Code, Error, Result};
use crate::feed::model::{Links, Millis, NewPost, PostEdit};
use crate::feed::names::Id;
use crate::feed::rules::given_time;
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

fn read_topics(options: &mut Options) -> Result<Option<Topics>> {
    let Some(given) = list(options, "topics", MAX_TOPICS)? else { return Ok(None) };
    let mut found = Topics::default();
    for topic in given {
        let name = topics::name(&topic)?;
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

#[async_trait]
pub trait ThreadPort {
    /// Leaves out the mentions of users who do not exist for the author.
    async fn add_to_thread(
        &self,
        me: &Actor,
        post: &NewPost,
        links: &NewLinks,
        now: Option<Millis>,
    ) -> Result<PostView>;
    async fn view(&self, me: &Actor, post: &str) -> Result<Option<PostView>>;
    async fn edit_own(&self, me: &Actor, post: &str, edit: &PostEdit, links: &LinkEdit) -> Result<PostView>;
    /// Takes all beneath the post too. One that does not exist is no failure.
    async fn delete_own(&self, me: &Actor, post: &str) -> Result<()>;
}

impl Viewer {
    /// `judge` makes the post, as the store does for its own.
    pub async fn publish(
        &self,
        judge: impl FnOnce() -> Result<NewPost>,
        links: Value,
        now: &Value,
    ) -> Result<PostView> {
        let (me, post) = (self.writer()?, judge()?);
        let mut options = Options::new("a viewer's publish", links)?;
        options.ignore(&["id", "body", "data", "ttl"]);
        let links = NewLinks::read(&mut options, post.ttl.is_some())?;
        options.finish()?;
        self.port.add_to_thread(me, &post, &links, given_time(now)?).await
    }

    pub async fn post(&self, id: &str) -> Result<Option<PostView>> {
        let Ok(id) = Id::parse(id) else { return Ok(None) };
        self.port.view(&self.actor, &id).await
    }

    pub async fn edit(&self, id: &str, changes: Value) -> Result<PostView> {
        let (me, id) = (self.writer()?, post_id(id)?);
        let mut changes = Options::new("an edit of a post", changes)?;
        let links = LinkEdit { topics: read_topics(&mut changes)?, mentions: read_mentions(&mut changes)? };
        self.port.edit_own(me, &id, &PostEdit::finish(changes, &self.rules)?, &links).await
    }

    pub async fn delete(&self, id: &str) -> Result<()> {
        let me = self.writer()?;
        let Ok(id) = Id::parse(id) else { return Ok(()) };
        self.port.delete_own(me, &id).await
    }
}
