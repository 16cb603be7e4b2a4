//! Version 4 lists each shard's users in `users`, and every post that has an expiry in `expiring`.

use futures_util::FutureExt;

use super::{Migration, lua};

pub const MIGRATION: Migration = Migration {
    version: 4,
    first: Some(&lua::FENCE),
    kinds: &["user", "posts"],
    visit: |step, names| step.repeat(&lua::INDEX, [vec!["0".to_owned()], names].concat()).boxed(),
};
