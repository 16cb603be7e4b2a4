//! Versions 4 and 5 make today's keys. The users move first, which stops every writer of an earlier release. Then posts
//! become single strings, and the indexes are built.

use futures_util::FutureExt;

use super::{Migration, lua};

pub const USERS: Migration = Migration {
    version: 4,
    first: Some(&lua::FENCE),
    kinds: &["user"],
    visit: |step, names| step.visit(&lua::MOVE_USERS, names).boxed(),
};

pub const POSTS: Migration = Migration {
    version: 5,
    first: None,
    kinds: &[
        "post",
        "life",
        "posts",
        "following",
        "marked",
        "reposts",
        "reposters",
        "chores",
        "claim",
        "stamp",
        "marks",
        "replied",
        "hold",
        "expiring",
    ],
    visit: |step, names| step.visit(&lua::MOVE_POSTS, names).boxed(),
};
