//! What an event about a post means for subscribers. `feed/live` picks those whom it may concern, and the port has the
//! last word, by what they may see when its turn comes.

use serde::Serialize;

use super::model::PostView;
use crate::feed::model::Post;

/// A new post as it is now, and those of the store's subscribers who may have it.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Delivery {
    pub post: Post,
    pub readers: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum HomeItem {
    Post { post: PostView },
    Updated { post: PostView },
    Deleted { post_id: String },
}

/// What some viewers get. Most get the same, which is then here only once.
#[derive(Default, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Verdicts {
    /// An item is `None` if it went while it was loaded.
    pub items: Vec<Option<HomeItem>>,
    /// For each viewer, the index of their item, if they get one.
    pub picks: Vec<Option<usize>>,
}
