//! The rows of what viewers make. An import runs the viewer's own writes, as an actor who sees everything.

use std::time::Duration;

use futures_util::future::try_join_all;

use super::lua;
use crate::backend::redis::feed::RedisFeed;
use crate::backend::redis::feed::scripts::{Reply, Status, flag};
use crate::backend::redis::reply;
use crate::error::{Code, Result};
use crate::feed::transfer::{Act, ActRow, Fate, Part, PostRow, Row, ViewerSection};
use crate::feed::viewer::{Actor, NewLinks, ReactionPort, Relation, RelationPort, RepostPort, TopicPort};
use crate::feed::{Id, NewPost, topic_key};

impl RedisFeed {
    pub(in crate::backend::redis::feed) async fn has_met_viewers(&self) -> Result<bool> {
        Ok(self.shards.all()[0].run(&lua::IS_OPEN, "").await?.status == Status::Ok)
    }

    /// Goes on in all shards at once. `from` has a line for each that is unfinished: its index, a space and its place.
    pub(in crate::backend::redis::feed) async fn read_viewer_section(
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

    pub(in crate::backend::redis::feed) async fn store_act(&self, row: &ActRow) -> Result<Fate> {
        let (me, subject) = (&importer(&row.user), &*row.subject);
        let relate = |relation| self.relate(me, subject, relation);
        let is_new = match row.act {
            Act::Reaction => {
                self.set_reaction(me, subject, &row.kind, true, row.time).await.map(|(_, is_new)| is_new)
            }
            Act::Repost => self.set_repost(me, subject, true, row.time).await.map(|(_, is_new)| is_new),
            Act::Request => relate(Relation::Follow(row.time)).await.map(|(is_new, _)| is_new),
            Act::Block => relate(Relation::Stance("block", None)).await.map(|(is_new, _)| is_new),
            Act::Mute => match row.time {
                Some(end) if self.time_until(end, &me.id).await?.is_zero() => return Ok(Fate::expired()),
                end => relate(Relation::Stance("mute", end)).await.map(|(is_new, _)| is_new),
            },
            Act::Topic => self.set_topic(me, &topic_key(subject), subject, true).await,
            Act::Private => self.set_private(me, true).await,
        };
        Self::fate_of(is_new)
    }

    /// `ttl` is the time until the post expires.
    pub(in crate::backend::redis::feed) async fn store_linked_post(
        &self,
        row: &PostRow,
        ttl: Option<Duration>,
    ) -> Result<Fate> {
        let (id, author) = (row.id.clone(), row.author_id.clone());
        let post = NewPost { id, author, body: row.body.clone(), data: row.data.clone(), ttl };
        let (me, links) = (importer(&row.author_id), NewLinks::of(row.links.clone()));
        let stored =
            self.store_in_thread(&me, &post, &links, [row.created_at, row.edited_at, row.expires_at]).await;
        Self::fate_of(stored.map(|_| true))
    }

    /// A row is skipped if a viewer's rule forbids it, or if its post has gone since it was checked.
    pub(in crate::backend::redis::feed) fn fate_of(is_new: Result<bool>) -> Result<Fate> {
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

fn importer(user: &str) -> Actor {
    Actor { id: user.to_owned(), is_import: true }
}
