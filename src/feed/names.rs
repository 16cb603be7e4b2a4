//! Ids and handles.
//!
//! Each has a wide rule, which all that is stored obeys and by which names are looked up, and a strict one, which a
//! strict store applies to new names. No name holds a control character, so back ends may join names by one. An id
//! may hold anything else, spaces and braces too.

use std::ops::Deref;

use serde::Serialize;

use super::spelling::{HANDLE_SIGNS, flaw, handle_key, is_space, trim, verbatim_key, without_sign};
use crate::error::{Code, Error, Result, quoted};

pub const MAX_ID_BYTES: usize = 256;
const MAX_HANDLE_CHARACTERS: usize = 253;

/// The id of a user or a post.
#[derive(Clone, PartialEq, Eq, Hash, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Id(String);

impl Id {
    pub fn parse(text: &str) -> Result<Self> {
        let id = trim(text);
        if (1..=MAX_ID_BYTES).contains(&id.len()) && !id.contains(char::is_control) {
            return Ok(Self(id.to_owned()));
        }
        let rule = "An id must be 1 to 256 bytes of text without control characters, or a safe integer,";
        Err(malformed(Code::InvalidId, rule, text))
    }

    pub(super) fn parse_strictly(text: &str) -> Result<Self> {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_.:-".contains(&byte);
        let id = Self::parse(text).ok().filter(|id| id.len() <= 64 && id.bytes().all(is_allowed));
        id.ok_or_else(|| too_strict(Code::InvalidId, "An id must be 1 to 64 of A-Z a-z 0-9 _ . : -", text))
    }

    /// An id that a back end has read.
    pub fn stored(id: String) -> Self {
        Self(id)
    }
}

impl Deref for Id {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.0
    }
}

/// No user has a malformed id.
pub(super) fn user_id(text: &str) -> Result<Id> {
    Id::parse(text).map_err(|error| Error::new(Code::UserNotFound, format!("No such user. {error}")))
}

/// The default is the empty handle of a user who has none. Any number of users may have that.
#[derive(Clone, Default, PartialEq, Eq, Serialize)]
#[serde(transparent)]
pub struct Handle {
    text: String,
    #[serde(skip)]
    key: String,
    /// The same handle with its sign and its invisible characters counted, if that gives another key. A store may
    /// hold handles that have the same key from before its migration, and all but one of them are kept under this one.
    #[serde(skip)]
    verbatim: Option<Box<Handle>>,
}

impl Handle {
    /// Any handle that a store may hold.
    pub fn parse(text: &str) -> Result<Self> {
        let typed = trim(text);
        let handle = without_sign(typed, HANDLE_SIGNS);
        let is_short = handle.chars().nth(MAX_HANDLE_CHARACTERS).is_none();
        if is_short && !typed.contains(|c: char| is_space(c) || c.is_control()) {
            return Ok(Self { text: handle.to_owned(), ..Self::stored(typed.to_owned()) });
        }
        let rule = "A handle must be up to 253 characters without spaces or control characters,";
        Err(malformed(Code::InvalidHandle, rule, text))
    }

    pub(super) fn parse_new(text: &str) -> Result<Self> {
        let handle = Self::parse(text)?;
        match flaw(handle.text(), &HANDLE_SIGNS).filter(|_| !handle.is_empty()) {
            Some(flaw) => Err(malformed(Code::InvalidHandle, &format!("A handle {flaw},"), text)),
            None => Ok(handle),
        }
    }

    pub(super) fn parse_strictly(text: &str) -> Result<Self> {
        let handle = without_sign(trim(text), HANDLE_SIGNS);
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        let starts_well = handle.starts_with(|c: char| c.is_ascii_alphabetic());
        if starts_well && handle.len() <= 20 && handle.bytes().all(is_allowed) {
            return Ok(Self::stored(handle.to_ascii_lowercase()));
        }
        Err(too_strict(Code::InvalidHandle, "A handle must be a letter and then up to 19 of a-z 0-9 _", text))
    }

    /// A handle that a back end has read.
    pub fn stored(text: String) -> Self {
        let (key, exact) = (handle_key(&text), verbatim_key(&text));
        let verbatim =
            (exact != key).then(|| Box::new(Self { text: text.clone(), key: exact, verbatim: None }));
        Self { text, key, verbatim }
    }

    /// As it was typed, but for a leading `@`.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// What no two users may share. It can hold a space, and be many times as long as the text.
    pub fn key(&self) -> &str {
        &self.key
    }

    /// Each key under which the user with this handle may be stored.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self).chain(self.verbatim.as_deref()).map(Self::key)
    }

    /// The handle to look up or to take: the verbatim one if `find` gives a user for its key, and otherwise this one.
    pub async fn resolve<'a, User, Found>(&'a self, find: impl FnOnce(&'a str) -> Found) -> Result<&'a Self>
    where
        Found: Future<Output = Result<Option<User>>>,
    {
        let Some(verbatim) = self.verbatim.as_deref() else { return Ok(self) };
        Ok(if Box::pin(find(verbatim.key())).await?.is_some() { verbatim } else { self })
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }
}

fn malformed(code: Code, rule: &str, given: &str) -> Error {
    let given = if given.is_empty() { "empty or of another type".into() } else { quoted(given) };
    Error::new(code, format!("{rule} but this one is {given}."))
}

fn too_strict(code: Code, rule: &str, given: &str) -> Error {
    let remedy = "A store that is opened with strict: false takes other names.";
    Error::new(code, format!("{} {remedy}", malformed(code, rule, given)))
}
