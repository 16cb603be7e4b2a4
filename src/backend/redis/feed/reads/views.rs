//! Reads what `lua/lib/views.lua` writes, and fetches the users that a script could only name.

use foldhash::{HashMap, HashSet};
use serde_json::value::RawValue;

use super::{Reads, merge};
use crate::backend::redis::feed::reply::{Reply, Status};
use crate::backend::redis::reply;
use crate::error::Result;
use crate::feed::viewer::{Counts, Entry, Item, Lead, Notification, OwnReactions, PostView};
use crate::feed::{Id, Millis, User};

/// The `created_at` of a user who is yet to be fetched from their own shard.
const ELSEWHERE: Millis = Millis::MIN;

impl Reply {
    fn person(&mut self) -> Result<User> {
        let (id, handle) = (self.text()?, self.text()?);
        Ok(User { id, handle, created_at: self.optional_number()?.unwrap_or(ELSEWHERE), data: self.data()? })
    }

    fn people(&mut self) -> Result<Vec<User>> {
        (0..self.number::<u64>()?).map(|_| self.person()).collect()
    }

    fn counts(&mut self) -> Result<Counts> {
        let reactions = RawValue::from_string(self.text()?).map_err(|_| reply::unexpected("JSON"))?;
        Ok(Counts { reactions, replies: self.number()?, reposts: self.number()? })
    }

    pub fn view(&mut self) -> Result<PostView> {
        let (post, author) = (self.post()?, self.person()?);
        let (expires_at, counts) = (self.optional_number()?, self.counts()?);
        let mut viewer = OwnReactions::default();
        for kind in self.list()? {
            if kind.is_empty() {
                viewer.reposted = true;
            } else {
                viewer.reactions.push(kind);
            }
        }
        viewer.reactions.sort();
        Ok(PostView { post, author, expires_at, counts, viewer, reposted_by: self.people()? })
    }
}

impl merge::Item for Entry {
    fn read(reply: &mut Reply) -> Result<Self> {
        let (time, id) = (reply.number()?, reply.text()?);
        let item = match reply.text()?.as_str() {
            "post" => Item::Post(Box::new(reply.view()?)),
            "lead" => {
                Item::Lead(Lead { trail: reply.text()?, time: reply.number()?, counts: reply.counts()? })
            }
            "user" => Item::User(reply.person()?),
            "topic" => Item::Topic(reply.text()?),
            _ => Item::Notification(Box::new(Notification {
                id: id.clone(),
                kind: reply.text()?,
                at: reply.number()?,
                is_unread: reply.flag()?,
                actor_count: reply.number()?,
                actors: reply.people()?,
                post: if reply.flag()? { Some(reply.post()?) } else { None },
            })),
        };
        Ok(Self { time, id, item })
    }

    fn place(&self) -> (Millis, &str) {
        (self.time, &self.id)
    }
}

pub fn users_of_view(view: &mut PostView) -> Vec<&mut User> {
    std::iter::once(&mut view.author).chain(&mut view.reposted_by).collect()
}

pub fn users_of(item: &mut Item) -> Vec<&mut User> {
    match item {
        Item::Post(view) => users_of_view(view),
        Item::User(user) => vec![user],
        Item::Notification(group) => group.actors.iter_mut().collect(),
        Item::Topic(_) | Item::Lead(_) => Vec::new(),
    }
}

fn is_fetched(user: &User) -> bool {
    user.created_at != ELSEWHERE
}

/// Drops the users who were deleted before they could be fetched, and says whether the view still stands.
pub fn settle_view(view: &mut PostView) -> bool {
    view.reposted_by.retain(is_fetched);
    is_fetched(&view.author)
}

/// As [`settle_view`].
pub fn settle(item: &mut Item) -> bool {
    match item {
        Item::Post(view) => settle_view(view),
        Item::User(user) => is_fetched(user),
        Item::Notification(group) => {
            group.actor_count -= group.actors.iter().filter(|actor| !is_fetched(actor)).count() as u64;
            group.actors.retain(is_fetched);
            !group.actors.is_empty()
        }
        Item::Topic(_) | Item::Lead(_) => true,
    }
}

impl Reads {
    /// Fills in those of `users` who live in another shard than the script that named them.
    pub async fn fetch(&self, mut users: Vec<&mut User>) -> Result<()> {
        users.retain(|user| !is_fetched(user));
        let wanted: HashSet<&str> = users.iter().map(|user| &*user.id).collect();
        let ids: Vec<Id> = wanted.into_iter().map(|id| Id::stored(id.to_owned())).collect();
        let found = self.find_users(&ids).await?;
        let by_id: HashMap<&str, &User> = found.iter().map(|user| (&*user.id, user)).collect();
        for user in users {
            if let Some(found) = by_id.get(&*user.id) {
                user.clone_from(found);
            }
        }
        Ok(())
    }

    /// The view in a reply about one post, if it has one.
    pub async fn view_in(&self, reply: Reply) -> Result<Option<PostView>> {
        if reply.status == Status::Missing {
            return Ok(None);
        }
        let Some(mut view) = reply.rest(Reply::view)?.pop() else { return Ok(None) };
        self.fetch(users_of_view(&mut view)).await?;
        Ok(settle_view(&mut view).then_some(view))
    }
}
