//! The `limit` and `cursor` of a viewer's page.
//!
//! A cursor is a number and a text in hex, after a checksum of them and of their list. It says only where to go on,
//! and grants nothing: each page is filtered anew. So the checksum is no secret, and only catches mistakes.

use std::fmt::Write;

use serde_json::Value;

use crate::error::{Code, Error, Result};
use crate::feed::page::{self, Cursor};
use crate::options::Options;

const CHECKSUM_DIGITS: usize = 8;
/// Past that of the longest place in any list.
const MAX_LENGTH: usize = 8192;

pub struct Paging {
    pub limit: usize,
    pub start: Option<Cursor>,
    /// Tells the list from others.
    list: String,
}

impl Paging {
    pub fn read(options: &mut Options, list: String) -> Result<Self> {
        Self::read_with(options, list, page::DEFAULT_LIMIT)
    }

    pub fn read_with(options: &mut Options, list: String, default_limit: usize) -> Result<Self> {
        let limit = page::post_limit(options, default_limit, "For more, pass a page's next as the cursor.")?;
        let open =
            |given: Value| given.as_str().and_then(|text| unseal(&list, text.trim())).ok_or_else(invalid);
        let start = options.take("cursor").filter(|given| !is_blank(given)).map(open).transpose()?;
        Ok(Self { limit, start, list })
    }

    pub fn cursor_at(&self, number: i64, text: &str) -> String {
        seal(&self.list, number, text)
    }
}

/// The cursor for a place in a list.
pub fn seal(list: &str, number: i64, text: &str) -> String {
    let place = format!("{number} {text}");
    let mut cursor = checksum(&format!("{list}\n{place}"));
    place.bytes().for_each(|byte| _ = write!(cursor, "{byte:02x}"));
    cursor
}

/// The place in a cursor, if that is of this list.
pub fn unseal(list: &str, cursor: &str) -> Option<Cursor> {
    let digits = cursor.get(CHECKSUM_DIGITS..).filter(|digits| digits.len() < MAX_LENGTH)?;
    let byte = |at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
    let place = String::from_utf8((0..digits.len()).step_by(2).map(byte).collect::<Option<_>>()?).ok()?;
    let (number, text) = place.split_once(' ')?;
    let number = number.parse().ok()?;
    (seal(list, number, text) == cursor).then(|| Cursor { created_at: number, id: text.to_owned() })
}

/// A query's `?cursor=` is the first page.
pub fn is_blank(given: &Value) -> bool {
    given.is_null() || given.as_str().is_some_and(|text| text.trim().is_empty())
}

pub fn digest(text: &str) -> String {
    sha1_smol::Sha1::from(text).digest().to_string()
}

pub fn checksum(text: &str) -> String {
    digest(text)[..CHECKSUM_DIGITS].to_owned()
}

fn invalid() -> Error {
    let message =
        "The cursor is not the next of a page of this list. Leave it out to start from the first page.";
    Error::new(Code::InvalidCursor, message)
}
