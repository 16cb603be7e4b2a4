//! The rows of what viewers make. An import runs the viewer's own writes, as an actor who sees everything.

use futures_util::future::try_join_all;

use super::Transfer;
use crate::backend::redis::feed::reply::{Reply, Status, flag};
use crate::backend::redis::lua::feed_transfer as lua;
use crate::backend::redis::reply;
use crate::error::{Code, Result};
use crate::feed::Id;
use crate::feed::transfer::{Act, ActRow, Fate, Part, Row, ViewerSection};
use crate::feed::viewer::{MuteEnd, Write};

impl Transfer {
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
        let (name, user) = match section {
            ViewerSection::Relations => ("relations", user),
            ViewerSection::Replies => ("replies", user),
            ViewerSection::AllReplies => ("replies", ""),
            ViewerSection::Marks => ("marks", user),
        };
        let mut reads = Vec::new();
        let mut indexes = Vec::new();
        for shard in self.shards.all() {
            let label = format!("{} ", shard.index);
            let place = from.split('\n').find_map(|line| line.strip_prefix(&label));
            if let Some(place) = place.or(from.is_empty().then_some("")) {
                reads.push(shard.run(&lua::EXPORT, (name, user, flag(shard == self.shards.of(user)), place)));
                indexes.push(label);
            }
        }
        let (mut items, mut next) = (Vec::new(), String::new());
        for (label, mut reply) in indexes.iter().zip(try_join_all(reads).await?) {
            let place = reply.text()?;
            if !place.is_empty() {
                next.extend([label, &place, "\n"]);
            }
            items.extend(reply.rest(|reply| row_in(reply, user))?);
        }
        Ok(Part { items, next: Some(next).filter(|next| !next.is_empty()) })
    }

    pub async fn store_act(&self, row: &ActRow) -> Result<Fate> {
        let (subject, now) = (&*row.subject, row.time);
        let write = match row.act {
            Act::Reaction => Write::React { post: subject, kind: &row.kind, now },
            Act::Repost => Write::Repost { post: subject, now },
            Act::Request => Write::Request { user: subject, now },
            Act::Block => Write::Block { user: subject },
            Act::Mute => match row.time {
                Some(end) if self.time_until(end, &row.user).await?.is_zero() => return Ok(Fate::expired()),
                end => Write::Mute { user: subject, end: end.map_or(MuteEnd::Never, MuteEnd::At) },
            },
            Act::Topic => Write::FollowTopic { name: subject },
            Act::Private => Write::SetPrivate(true),
        };
        self.store(&row.user, write).await
    }

    /// A row is skipped if a viewer's rule forbids it, or if its post has gone since it was checked.
    pub fn fate_of(is_new: Result<bool>) -> Result<Fate> {
        match is_new {
            Ok(is_new) => Ok(if is_new { Fate::Added } else { Fate::Existing }),
            Err(error) if error.code == Code::PostExists => Ok(Fate::Existing),
            Err(error) if matches!(error.code, Code::PostNotFound | Code::Forbidden) => {
                Ok(Fate::Skipped(error.message))
            }
            Err(error) => Err(error),
        }
    }
}

fn row_in(reply: &mut Reply, user: &str) -> Result<Row> {
    Ok(match reply.text()?.as_str() {
        "post" => Row::post(reply.post()?, None),
        name => Row::Act(ActRow {
            act: Act::named(name).ok_or_else(|| reply::unexpected("a type of row"))?,
            user: Id::stored(user.to_owned()),
            subject: Id::stored(reply.text()?),
            kind: reply.text()?,
            time: reply.optional_number()?,
        }),
    })
}
