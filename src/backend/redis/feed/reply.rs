//! The shape of most scripts' arguments and replies.

use std::str::FromStr;

use redis::Value;
use serde_json::value::RawValue;

use crate::backend::redis::reply;
use crate::error::{Error, Result};
use crate::feed::{Audience, Hider, Links, Post, Space, User, refusal};

/// How often a write starts over after another has pushed it aside.
pub const MAX_ATTEMPTS: u32 = 64;

/// The word that starts a reply. Each script's head says which it gives, and what follows them.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Ok,
    Unchanged,
    Missing,
    Exists,
    Deleting,
    Taken,
    Elsewhere,
    Reserved,
    Prepared,
    Again,
    Who,
    Privacy,
    HasEvents,
}

pub struct Reply {
    pub status: Status,
    values: std::vec::IntoIter<Value>,
}

impl Reply {
    /// `no_user`, `no_space` and `refused` mean the same from every script, so they become their errors here.
    pub fn read(value: Value) -> Result<Self> {
        let mut reply = Self { status: Status::Ok, values: reply::list(value)?.into_iter() };
        reply.status = match reply.text()?.as_str() {
            "ok" => Status::Ok,
            "unchanged" => Status::Unchanged,
            "missing" => Status::Missing,
            "exists" => Status::Exists,
            "deleting" => Status::Deleting,
            "taken" => Status::Taken,
            "elsewhere" => Status::Elsewhere,
            "prepared" => Status::Prepared,
            "again" => Status::Again,
            "reserved" => Status::Reserved,
            "has_events" => Status::HasEvents,
            "who" => Status::Who,
            "privacy" => Status::Privacy,
            "refused" => return Err(refusal::by_rule(&reply.text()?)),
            "no_space" => return Err(refusal::space_not_found(&reply.text()?)),
            "no_user" => return Err(refusal::user_not_found(&reply.text()?)),
            _ => return Err(reply::unexpected("a known status")),
        };
        Ok(reply)
    }

    pub fn has_more(&self) -> bool {
        self.values.len() > 0
    }

    pub fn text(&mut self) -> Result<String> {
        reply::text(self.values.next().unwrap_or_default())
    }

    pub fn number<T: FromStr>(&mut self) -> Result<T> {
        self.text()?.parse().map_err(|_| reply::unexpected("a whole number"))
    }

    /// The next value, which is a list of its own.
    pub fn list(&mut self) -> Result<Vec<String>> {
        reply::list(self.values.next().unwrap_or_default())?.into_iter().map(reply::text).collect()
    }

    /// The next value, which is a list of items.
    pub fn nested(&mut self) -> Result<Self> {
        Ok(Self {
            status: Status::Ok,
            values: reply::list(self.values.next().unwrap_or_default())?.into_iter(),
        })
    }

    /// All the values that are left.
    pub fn texts(self) -> Result<Vec<String>> {
        self.values.map(reply::text).collect()
    }

    pub fn optional_number<T: FromStr>(&mut self) -> Result<Option<T>> {
        optional_number(&self.text()?)
    }

    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.text()? == flag(true))
    }

    pub fn data(&mut self) -> Result<Option<Box<RawValue>>> {
        data(self.text()?)
    }

    /// What `Users.append` wrote.
    pub fn user(&mut self) -> Result<User> {
        Ok(User { id: self.text()?, handle: self.text()?, created_at: self.number()?, data: self.data()? })
    }

    /// What `Posts.append` wrote. `lua/lib/posts.lua` has the fields of a record.
    pub fn post(&mut self) -> Result<Post> {
        let (id, record, mentions) = (self.text()?, self.text()?, self.text()?);
        let mut fields = record.splitn(16, '\x01');
        let [author, time, _, parent, _, audience, hidden, _, _, _, edited_at, _, _, topics, json, body] =
            std::array::from_fn(|_| fields.next().unwrap_or_default());
        let list =
            |tabbed: &str| tabbed.split('\t').filter(|item| !item.is_empty()).map(str::to_owned).collect();
        let audience = match audience.split_once('\t') {
            Some((space, _)) => Some(Audience::Space(space.to_owned())),
            None => (!audience.is_empty()).then_some(Audience::Followers),
        };
        let hidden_by = [Hider::Store, Hider::Viewer].into_iter().find(|hider| hider.name() == hidden);
        let reply_to = (!parent.is_empty()).then(|| parent.to_owned());
        Ok(Post {
            id,
            author_id: author.to_owned(),
            created_at: optional_number(time)?.ok_or_else(|| reply::unexpected("a post's record"))?,
            body: body.to_owned(),
            data: data(json.to_owned())?,
            edited_at: optional_number(edited_at)?,
            links: Links { reply_to, topics: list(topics), mentions: list(&mentions), audience, hidden_by },
        })
    }

    /// What `Spaces.append` wrote.
    pub fn space(&mut self) -> Result<Space> {
        Ok(Space {
            id: self.text()?,
            is_private: self.flag()?,
            created_at: self.number()?,
            data: self.data()?,
        })
    }

    /// Reads items until no value is left.
    pub fn rest<T>(mut self, read: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        std::iter::from_fn(|| self.has_more().then(|| read(&mut self))).collect()
    }
}

fn optional_number<T: FromStr>(digits: &str) -> Result<Option<T>> {
    (!digits.is_empty()).then(|| digits.parse().map_err(|_| reply::unexpected("a whole number"))).transpose()
}

fn data(json: String) -> Result<Option<Box<RawValue>>> {
    (!json.is_empty()).then(|| RawValue::from_string(json).map_err(|_| reply::unexpected("JSON"))).transpose()
}

/// Scripts take booleans as `1` and `0`.
pub fn flag(is_set: bool) -> &'static str {
    if is_set { "1" } else { "0" }
}

/// Scripts take an absent number as an empty string.
pub fn optional(number: Option<impl ToString>) -> String {
    number.map(|number| number.to_string()).unwrap_or_default()
}

/// Scripts take absent data as an empty string.
pub fn data_text(data: Option<&RawValue>) -> &str {
    data.map_or("", RawValue::get)
}

/// For a write that other writes have pushed aside on every attempt.
pub fn contended() -> Error {
    Error::server("Other writes to the same name kept getting in the way. Try again.").retryable(true)
}

/// Of a reservation. The owner's id may hold spaces, but the token holds none.
pub fn owner_of(reservation: &str) -> &str {
    reservation.rsplit_once(' ').unwrap_or_default().0
}
