//! What export and import need from storage.

use async_trait::async_trait;

use super::rows::Row;
use crate::error::Result;
use crate::feed::names::Id;
use crate::feed::port::Port;
use crate::feed::viewer::WritePort;

/// A stretch of a list. It is small enough for one step, and may be empty before the list's end.
pub struct Part<T> {
    pub items: Vec<T>,
    /// Where the rest starts, in a form of the back end's own. `None` at the end.
    pub next: Option<String>,
}

pub struct Identity {
    pub id: String,
    /// As it was typed, or empty.
    pub handle: String,
}

/// One of the lists of rows that each user has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Section {
    /// The follows of the user, ascending by the follower's id.
    Followers,
    /// The follows by the user, ascending by the followee's id.
    Following,
    /// The user's posts that have not expired, ascending by time and then by id.
    Posts,
}

/// One of the lists of rows that viewers make. Only its order among the others matters, except for replies.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ViewerSection {
    /// It takes no user.
    Spaces,
    /// The user's privacy, suspension, memberships, requests, blocks, mutes, followed topics and settings.
    Relations,
    /// The user's replies, each after any of them that it answers.
    Replies,
    /// The same for all users together. It takes no user.
    AllReplies,
    /// The user's reactions and reposts.
    Reactions,
    /// The user's notifications.
    Inbox,
}

/// What became of an imported row.
pub enum Fate {
    Added,
    /// The id or the follow was there already, and is left alone.
    Existing,
    /// With the reason.
    Skipped(String),
}

impl Fate {
    /// By the back end's clock.
    pub fn expired() -> Self {
        Self::Skipped("It has expired.".to_owned())
    }
}

/// A list that is read beside writers must hold all that existed throughout, and may hold anything that existed at
/// some time meanwhile. The export sees to it that the whole still imports.
#[async_trait]
pub trait TransferPort: Port + WritePort {
    /// All users, in any order. One may come several times.
    async fn scan_users(&self, from: Option<&str>) -> Result<Part<Identity>>;

    /// The rows that [`Section`] describes. A user who does not exist has none.
    async fn rows_of(&self, user: &Id, section: Section, from: Option<&str>) -> Result<Part<Row>>;

    /// Whether any viewer has ever written. If not, the export asks for no [`ViewerSection`].
    async fn has_viewers(&self) -> Result<bool> {
        Ok(false)
    }

    async fn viewer_rows(
        &self,
        _user: &str,
        _section: ViewerSection,
        _from: Option<&str>,
    ) -> Result<Part<Row>> {
        Ok(Part { items: Vec::new(), next: None })
    }

    /// Refuses with `unsupported` a row that the back end cannot hold.
    fn check_supported(&self, _row: &Row) -> Result<()> {
        Ok(())
    }

    /// True only if none of these ids, up to 1,000, is a post's. It spares reading them, where that is cheap to tell.
    async fn surely_lacks_posts(&self, _ids: &[Id]) -> Result<bool> {
        Ok(false)
    }

    /// Stores rows in any order, without events, and gives the fate of each in the order given. It may leave off after
    /// a failure. The rows are supported and of one type, no two have the same id or handle, and the users whom they name existed a
    /// moment ago. Where a row has no `created_at`, the back end's clock gives it.
    async fn import(&self, rows: &[Row]) -> Vec<Result<Fate>>;
}
