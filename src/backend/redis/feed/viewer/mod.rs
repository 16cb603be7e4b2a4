//! The viewer's ports on Redis. `docs/internals/storage-viewers.md` has the keys and the order of steps.
//!
//! A thread lives in the shard of its first post's author, with its reactions, reposts, topics and notifications.
//! That shard also has the author's followers, and a copy of every block and mute. So one script can judge what a
//! viewer may see of a thread, and an action commits with its count, its event and its notification.

mod calls;
mod lists;
mod marks;
mod notifications;
mod ranking;
mod relations;
mod threads;
mod transfer;
mod upkeep;
mod views;

use super::RedisFeed;
use crate::backend::redis::lua::feed_viewer as lua;
use crate::feed::viewer::ViewerPort;

impl ViewerPort for RedisFeed {}
