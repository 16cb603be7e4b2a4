//! Reads a store for an export. It writes nothing, so it also works on a server that is full.

use super::Transfer;
use crate::backend::redis::feed::reply::{Reply, flag};
use crate::backend::redis::lua::{feed_reads, feed_transfer as lua};
use crate::backend::redis::reply;
use crate::error::{Code, Result};
use crate::feed::transfer::{Identity, Part, Row, Section};
use crate::feed::{IdPage, Side};

const FOLLOWS_PER_PART: usize = 1000;
const POSTS_PER_PART: usize = 500;

impl Transfer {
    /// Lists one shard after another. `from` is a shard's index, a space, and the last id that it gave.
    pub async fn scan_shards(&self, from: Option<&str>) -> Result<Part<Identity>> {
        let (index, place) = from.and_then(|from| from.split_once(' ')).unwrap_or(("0", ""));
        let shard = index.parse().ok().and_then(|index: usize| self.shards.all().get(index));
        let shard = shard.ok_or_else(|| reply::unexpected("a shard"))?;
        let mut reply = shard.run(&lua::SCAN_USERS, place).await?;
        let place = reply.text()?;
        let index = shard.index + usize::from(place.is_empty());
        Ok(Part {
            items: reply.rest(|reply| Ok(Identity { id: reply.text()?, handle: reply.text()? }))?,
            next: (index < self.shards.all().len()).then(|| format!("{index} {place}")),
        })
    }

    pub async fn read_section(&self, user: &str, section: Section, from: Option<&str>) -> Result<Part<Row>> {
        let from = from.unwrap_or_default();
        let part = match section {
            Section::Followers => self.follower_rows(user, from).await,
            Section::Following => self.following_rows(user, from).await,
            Section::Posts => self.post_rows(user, from).await,
        };
        match part {
            Err(error) if error.code == Code::UserNotFound => Ok(Part { items: Vec::new(), next: None }),
            part => part,
        }
    }

    /// Unlike `list_edges`, it does not ask all shards who is being deleted: an export has no row for those users.
    async fn follower_rows(&self, user: &str, after: &str) -> Result<Part<Row>> {
        let args = (user, flag(true), Side::Followers.name(), after, FOLLOWS_PER_PART);
        let reply = self.shards.of(user).run(&feed_reads::LIST_EDGES, args).await?;
        read_part(reply, |reply| Ok(Row::follow(reply.text()?, user.to_owned())))
    }

    async fn following_rows(&self, user: &str, after: &str) -> Result<Part<Row>> {
        let page = IdPage { limit: FOLLOWS_PER_PART, after: after.to_owned() };
        let followees = self.reads.list_edges(user, Side::Following, &page).await?;
        let next = followees.get(FOLLOWS_PER_PART - 1).cloned();
        Ok(Part { items: followees.into_iter().map(|id| Row::follow(user.to_owned(), id)).collect(), next })
    }

    async fn post_rows(&self, author: &str, from: &str) -> Result<Part<Row>> {
        let start = from.split_once(' ').unwrap_or_default();
        let window = (POSTS_PER_PART, start);
        let reply = self.shards.of(author).run(&lua::EXPORT_POSTS, (author, window)).await?;
        read_part(reply, |reply| Ok(Row::post(reply.post()?, reply.optional_number()?)))
    }
}

/// For a reply that has where the rest starts, or '', and then the rows.
pub fn read_part(mut reply: Reply, read: impl Fn(&mut Reply) -> Result<Row>) -> Result<Part<Row>> {
    let next = Some(reply.text()?).filter(|from| !from.is_empty());
    Ok(Part { items: reply.rest(read)?, next })
}
