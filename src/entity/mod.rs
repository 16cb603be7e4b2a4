//! Entities with search, on a server that has no search module.
//!
//! A schema has one ordered index of *terms*. A write replaces an entity's terms together with its data. A
//! search reads the narrowest ranges of the index that hold every match, and judges the entities found there.

mod date;
mod field;
mod filter;
mod geo;
mod index;
mod model;
mod path;
mod plan;
pub mod port;
mod repository;
mod schema;
mod search;
pub mod term;
mod text;
mod wording;
mod words;

pub use path::Step;
pub use repository::Repository;
pub use schema::Schema;
pub use search::Query;

use crate::error::{Code, Error};

fn invalid_entity(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidEntity, message)
}

fn invalid_query(message: impl Into<String>) -> Error {
    Error::new(Code::InvalidQuery, message)
}
