//! Reads a store for an export. It writes nothing, so it also works on a server that is full.

use futures_util::future::try_join_all;

use super::Transfer;
use super::notifications::read_group;
use crate::backend::redis::feed::reads::time_of;
use crate::backend::redis::feed::reply::{Reply, Status, flag};
use crate::backend::redis::feed::shards::Shard;
use crate::backend::redis::lua::feed_transfer as lua;
use crate::backend::redis::reply;
use crate::error::Result;
use crate::feed::transfer::{Act, ActRow, Identity, Part, Row, Section, ViewerSection};
use crate::feed::{Id, Side};

const FOLLOWS_PER_PART: usize = 1000;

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
        let (from, own) = (from.unwrap_or_default(), self.shards.of(user));
        match section {
            Section::Followers => follow_rows(std::slice::from_ref(own), user, Side::Followers, from).await,
            Section::Following => follow_rows(self.shards.all(), user, Side::Following, from).await,
            Section::Posts => read_part(own.run(&lua::EXPORT_POSTS, (user, from)).await?, user),
        }
    }

    pub async fn has_met_viewers(&self) -> Result<bool> {
        Ok(self.shards.all()[0].run(&lua::IS_OPEN, "").await?.status == Status::Ok)
    }

    /// Goes on in all shards at once. `from` has a line for each that is unfinished: its index, a space and its place.
    pub async fn read_viewer_section(
        &self,
        user: &str,
        section: ViewerSection,
        from: &str,
    ) -> Result<Part<Row>> {
        let (script, name) = match section {
            ViewerSection::Spaces => (&lua::EXPORT_SPACES, ""),
            ViewerSection::Relations => (&lua::EXPORT_ACTS, "relations"),
            ViewerSection::Replies => (&lua::EXPORT_ACTS, "replies"),
            ViewerSection::Reactions => (&lua::EXPORT_ACTS, "reactions"),
            ViewerSection::AllReplies => (&lua::EXPORT_REPLIES, ""),
            ViewerSection::Inbox => (&lua::EXPORT_INBOX, ""),
        };
        let (mut labels, mut reads) = (Vec::new(), Vec::new());
        for shard in self.shards.all() {
            let label = format!("{} ", shard.index);
            let place = from.split('\n').find_map(|line| line.strip_prefix(&label));
            if let Some(place) = place.or(from.is_empty().then_some("")) {
                reads.push(shard.run(script, (user, place, name, flag(shard == self.shards.of(user)))));
                labels.push(label);
            }
        }
        let (mut items, mut next) = (Vec::new(), String::new());
        for (label, reply) in labels.iter().zip(try_join_all(reads).await?) {
            let part = read_part(reply, user)?;
            next.extend(part.next.map(|place| format!("{label}{place}\n")));
            items.extend(part.items);
        }
        Ok(Part { items, next: Some(next).filter(|next| !next.is_empty()) })
    }
}

async fn follow_rows(shards: &[Shard], user: &str, side: Side, after: &str) -> Result<Part<Row>> {
    let reads = shards
        .iter()
        .map(|shard| shard.run(&lua::EXPORT_FOLLOWS, (user, side.name(), after, FOLLOWS_PER_PART)));
    let mut others = Vec::new();
    for reply in try_join_all(reads.collect::<Vec<_>>()).await? {
        others.extend(reply.rest(|reply| Ok((reply.text()?, reply.flag()?, time_of(&reply.text()?)?)))?);
    }
    others.sort_unstable();
    others.truncate(FOLLOWS_PER_PART);
    let next = others.get(FOLLOWS_PER_PART - 1).map(|(id, ..)| id.clone());
    let existing = others.into_iter().filter(|(_, exists, _)| *exists);
    let rows =
        existing.map(|(other, _, time)| Row::follow(user, side, other, Some(time).filter(|time| *time != 0)));
    Ok(Part { items: rows.collect(), next })
}

/// For a reply that has where the rest starts, or '', and then the rows.
fn read_part(mut reply: Reply, user: &str) -> Result<Part<Row>> {
    let next = Some(reply.text()?).filter(|from| !from.is_empty());
    Ok(Part { items: reply.rest(|reply| read_row(reply, user))?, next })
}

fn read_row(reply: &mut Reply, user: &str) -> Result<Row> {
    Ok(match reply.text()?.as_str() {
        "post" => Row::post(reply.post()?, reply.optional_number()?),
        "space" => Row::space(reply.space()?),
        "notification" => Row::Notification(read_group(reply, user)?),
        name => Row::Act(ActRow {
            act: Act::named(name).ok_or_else(|| reply::unexpected("a type of row"))?,
            user: Id::stored(user.to_owned()),
            subject: Id::stored(reply.text()?),
            kind: reply.text()?,
            time: reply.optional_number()?,
        }),
    })
}
