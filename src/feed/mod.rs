//! Users, follows, posts and the feeds that are merged from them.
//!
//! [`Store`] judges what users pass, and hands a [`Port`] only values that are known to be well formed.

mod batches;
mod edits;
mod events;
mod labels;
mod links;
mod live;
mod model;
mod names;
mod page;
mod port;
mod retention;
mod rules;
mod settings;
mod social;
mod spelling;
mod store;
pub mod transfer;
pub mod viewer;

pub use events::{EventPort, EventSettings, Extent, MaxAge, News, Reach};
pub use model::{
    Audience, FollowCounts, Hider, Links, Millis, NewPost, NewUser, Post, PostEdit, Side, Space, User,
    UserEdit,
};
pub use names::{Handle, Id, MAX_ID_BYTES};
pub use page::{Cursor, IdPage, Page};
pub use port::{Port, refusal};
pub use retention::Retention;
pub use settings::{Capabilities, Settings};
pub use spelling::{handle_key, kind_key, kind_spelling, topic_key};
pub use store::{Draft, Store, UserDraft};
