//! The rows that an import leaves out, and those that must then go with them.

use foldhash::HashSet;

use super::acts::{Act, ActRow};
use super::port::TransferPort;
use super::rows::Row;
use crate::error::{Error, Result, quoted};
use crate::feed::names::Id;
use crate::feed::page::Page;

pub struct Skips {
    skips_unsupported: bool,
    posts: HashSet<String>,
    /// Users whose privacy or suspension the back end cannot hold.
    private_users: HashSet<Id>,
}

impl Skips {
    pub fn new(skips_unsupported: bool) -> Self {
        Self { skips_unsupported, posts: HashSet::default(), private_users: HashSet::default() }
    }

    /// Why the row is to be left out, if it is. An error stops the import at that row.
    pub async fn reason_for(&mut self, port: &dyn TransferPort, row: &Row) -> Result<Option<String>> {
        if let Err(error) = port.check_supported(row) {
            if !self.skips_unsupported {
                return Err(Error::unsupported(format!("{error} skipUnsupported leaves such rows out.")));
            }
            if let Row::Act(ActRow { act: Act::Private | Act::Suspended, user, .. }) = row {
                refuse_if_exposed(port, user).await?;
                self.private_users.insert(user.clone());
            }
            return Ok(Some(error.message));
        }
        let reason = if row.as_post().is_some_and(|post| self.private_users.contains(&post.author_id)) {
            Some("Its author is private or suspended, and this store would show it to all.")
        } else {
            row.needed_post()
                .filter(|id| self.posts.contains(*id))
                .map(|_| "The post that it needs was skipped.")
        };
        Ok(reason.map(str::to_owned))
    }

    pub fn note(&mut self, row: &Row, is_skipped: bool) {
        let Some(post) = row.as_post() else { return };
        if is_skipped {
            self.posts.insert(post.id.to_string());
        } else if !self.posts.is_empty() {
            self.posts.remove(&*post.id);
        }
    }
}

async fn refuse_if_exposed(port: &dyn TransferPort, user: &Id) -> Result<()> {
    let newest = Page { limit: 1, before: None, after: None };
    if port.posts_by_author(user, &newest).await?.is_empty() {
        return Ok(());
    }
    Err(Error::unsupported(format!(
        "The user {} is private or suspended, which this store cannot hold, and has posts here that all can read. Delete those, and \
         put such rows before the posts.",
        quoted(user)
    )))
}
