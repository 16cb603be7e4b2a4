//! The shape of most scripts' arguments and replies.

use std::str::FromStr;

use redis::Value;
use serde_json::value::RawValue;

use crate::backend::redis::reply;
use crate::error::{Error, Result};
use crate::feed::{Links, Post, User, refusal};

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
    Prepared,
    Again,
    Who,
    Privacy,
    Empty,
    HasEvents,
}

pub struct Reply {
    pub status: Status,
    values: std::vec::IntoIter<Value>,
}

impl Reply {
    /// `no_user` and `refused` mean the same from every script, so they become their errors here.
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
            "empty" => Status::Empty,
            "has_events" => Status::HasEvents,
            "who" => Status::Who,
            "privacy" => Status::Privacy,
            "refused" => return Err(refusal::by_rule(&reply.text()?)),
            "no_user" => return Err(refusal::user_not_found(&reply.text()?)),
            _ => return Err(reply::unexpected("a known status")),
        };
        Ok(reply)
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

    /// All the values that are left.
    pub fn texts(self) -> Result<Vec<String>> {
        self.values.map(reply::text).collect()
    }

    pub fn optional_number<T: FromStr>(&mut self) -> Result<Option<T>> {
        let digits = Some(self.text()?).filter(|digits| !digits.is_empty());
        digits.map(|digits| digits.parse().map_err(|_| reply::unexpected("a whole number"))).transpose()
    }

    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.text()? == flag(true))
    }

    fn links(&mut self) -> Result<Links> {
        match self.text()?.as_str() {
            "" => Ok(Links::default()),
            json => serde_json::from_str(json).map_err(|_| reply::unexpected("a post's links")),
        }
    }

    pub fn data(&mut self) -> Result<Option<Box<RawValue>>> {
        let data = Some(self.text()?).filter(|json| !json.is_empty()).map(RawValue::from_string);
        data.transpose().map_err(|_| reply::unexpected("JSON"))
    }

    /// What `append_user` wrote.
    pub fn user(&mut self) -> Result<User> {
        Ok(User { id: self.text()?, handle: self.text()?, created_at: self.number()?, data: self.data()? })
    }

    /// What `append_post` wrote.
    pub fn post(&mut self) -> Result<Post> {
        Ok(Post {
            id: self.text()?,
            author_id: self.text()?,
            created_at: self.number()?,
            body: self.text()?,
            data: self.data()?,
            edited_at: self.optional_number()?,
            links: self.links()?,
        })
    }

    /// Reads items until no value is left.
    pub fn rest<T>(mut self, read: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        std::iter::from_fn(|| (self.values.len() > 0).then(|| read(&mut self))).collect()
    }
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
pub fn json(data: Option<&RawValue>) -> &str {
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
