//! A page of notifications. A survey names the newest groups of each part of the inbox, only those that win are loaded,
//! and then the users who live in other shards are fetched. Each of the three is one script for each master.

use foldhash::{HashMap, HashSet};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Inbox, lua};
use crate::backend::redis::feed::reads::{Round, is_fetched, time_of};
use crate::backend::redis::feed::reply::Reply;
use crate::backend::redis::feed::shards::Shard;
use crate::backend::redis::reply;
use crate::error::Result;
use crate::feed::viewer::{Actor, AuthoredPost, Notification, ReadPort};
use crate::feed::{Cursor, Post};

/// As in `lua/lib/groups.lua`.
pub const MAX_GROUPS: usize = 1000;

/// A group before it is judged.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Head {
    pub stamp: i64,
    id: String,
    shard: usize,
}

/// What one shard has of an inbox.
#[derive(Default)]
pub struct Part {
    pub shard: usize,
    /// The stamp of the shard's last note on the inbox's own user (`lua/lib/changes.lua`).
    pub changed_at: Option<i64>,
    pub size: usize,
    /// The highest stamp, or 0.
    pub newest: i64,
    pub heads: Vec<Head>,
    pub unread: usize,
    /// The stamp up to which `unread` is known to be right. `None` if no group is unread, shown or hidden.
    pub judged_at: Option<i64>,
    pub is_stale: bool,
    /// The posts of those of the application's groups that `unread` counts.
    pub linked_posts: Vec<String>,
}

impl Part {
    fn read(shard: usize, reply: &mut Reply) -> Result<Self> {
        let changed_at = Some(time_of(&reply.text()?)?).filter(|stamp| *stamp > 0);
        let part = Self { shard, changed_at, size: reply.number()?, ..Self::default() };
        if part.size == 0 {
            return Ok(part);
        }
        let head = |[id, score]: &[String; 2]| Ok(Head { stamp: time_of(score)?, id: id.clone(), shard });
        Ok(Self {
            newest: time_of(&reply.text()?)?,
            heads: reply.list()?.as_chunks().0.iter().map(head).collect::<Result<_>>()?,
            unread: reply.number()?,
            judged_at: Some(reply.number()?).filter(|stamp| *stamp != 0),
            is_stale: reply.flag()?,
            linked_posts: reply.list()?,
            ..part
        })
    }
}

/// A group as `load.lua` gives it.
struct Loaded {
    group: Notification,
    /// The post of one of the application's groups, or empty.
    link: String,
}

impl Inbox {
    /// All parts, in the order of their shards. Each has its first `count` groups past `start`, if it has so many.
    pub(super) async fn survey(&self, me: &Actor, start: Option<&Cursor>, count: usize) -> Result<Vec<Part>> {
        let mut options = json!({ "count": count });
        if let Some(start) = start {
            options["from"] = start.created_at.to_string().into();
        }
        let (round, mut parts) = (Round::new(me, &lua::SURVEY, &options), Vec::new());
        for (shards, mut reply) in self.reads.rounds.ask(round, self.reads.all_shards()).await? {
            for shard in shards {
                let mut part = Part::read(shard.index, &mut reply)?;
                part.heads
                    .retain(|head| start.is_none_or(|at| (head.stamp, &head.id) < (at.created_at, &at.id)));
                parts.push(part);
            }
        }
        parts.sort_unstable_by_key(|part| part.shard);
        Ok(parts)
    }

    /// `parts` is a survey for `count` groups. While some turn out to be hidden, it surveys twice as far.
    pub(super) async fn fill_page(
        &self,
        me: &Actor,
        mut parts: Vec<Part>,
        count: usize,
    ) -> Result<Vec<(i64, Notification)>> {
        let (mut page, mut stride) = (Vec::new(), count);
        loop {
            let mut heads: Vec<Head> = parts.into_iter().flat_map(|part| part.heads).collect();
            heads.sort_unstable_by(|a, b| b.cmp(a));
            heads.truncate(stride);
            let mut groups = self.load(me, &heads).await?;
            page.extend(heads.iter().filter_map(|head| Some((head.stamp, groups.remove(&head.id)?))));
            let Some(last) = heads.get(stride - 1).filter(|_| page.len() < count) else {
                page.truncate(count);
                return Ok(page);
            };
            stride = (stride * 2).min(MAX_GROUPS);
            parts = self
                .survey(me, Some(&Cursor { created_at: last.stamp, id: last.id.clone() }), stride)
                .await?;
        }
    }

    /// Those of the groups that show, by id.
    async fn load(&self, me: &Actor, heads: &[Head]) -> Result<HashMap<String, Notification>> {
        let (mut left, mut loaded) = (Vec::from_iter(heads), Vec::new());
        while !left.is_empty() {
            let ids_in = |shard: &Shard| {
                left.iter().filter(|head| head.shard == shard.index).map(|head| &*head.id).collect::<Value>()
            };
            let (inputs, options) = (Vec::from_iter(self.shards.all().iter().map(ids_in)), json!({}));
            let (mut shards, mut done) = (self.reads.all_shards(), HashSet::default());
            shards.retain(|shard| inputs[shard.index].get(0).is_some());
            let round = Round::new(me, &lua::LOAD, &options).with_inputs(&inputs);
            for (_, reply) in self.reads.rounds.ask(round, shards).await? {
                for (id, group) in reply.rest(read_group)? {
                    done.insert(id);
                    loaded.extend(group);
                }
            }
            left.retain(|head| !done.contains(&head.id));
        }
        self.complete(me, loaded).await
    }

    /// Fetches what lies in other shards, and leaves out what has gone meanwhile.
    async fn complete(&self, me: &Actor, mut loaded: Vec<Loaded>) -> Result<HashMap<String, Notification>> {
        let users = loaded.iter_mut().flat_map(|Loaded { group, .. }| {
            group.actors.iter_mut().chain(group.post.as_mut().map(|post| &mut post.author))
        });
        self.reads.fetch_users(users.collect()).await?;
        let links: Vec<&str> =
            loaded.iter().map(|each| &*each.link).filter(|link| !link.is_empty()).collect();
        let linked = self.linked_posts(me, &links).await?;
        let finish = |Loaded { mut group, link }| {
            if !link.is_empty() {
                group.post = Some(linked.get(&link)?.clone());
            }
            let named = group.actors.len();
            group.actors.retain(is_fetched);
            group.actor_count -= (named - group.actors.len()) as u64;
            let stands = (named == 0 || !group.actors.is_empty())
                && group.post.as_ref().is_none_or(|post| is_fetched(&post.author));
            stands.then(|| (group.id.clone(), group))
        };
        Ok(loaded.into_iter().filter_map(finish).collect())
    }

    /// Those of the application's groups' posts that `me` sees, by their links (`lua/lib/groups.lua`).
    pub(super) async fn linked_posts(
        &self,
        me: &Actor,
        links: &[&str],
    ) -> Result<HashMap<String, AuthoredPost>> {
        let ids: HashSet<&str> = links.iter().filter_map(|link| link.split('\t').next()).collect();
        if ids.is_empty() {
            return Ok(HashMap::default());
        }
        let views = self.reads.views(me, &Vec::from_iter(ids)).await?;
        let posts = views.into_iter().map(|view| AuthoredPost { post: view.post, author: view.author });
        Ok(posts.map(|each| (link_to(&each.post), each)).collect())
    }
}

fn link_to(post: &Post) -> String {
    format!("{}\t{}\t{}", post.id, post.author_id, post.created_at)
}

fn read_group(reply: &mut Reply) -> Result<(String, Option<Loaded>)> {
    let id = reply.text()?;
    if !reply.flag()? {
        return Ok((id, None));
    }
    let payload = reply.text()?;
    let (kind, data) = payload.split_once('\t').unwrap_or((&payload, ""));
    let data = (!data.is_empty()).then(|| RawValue::from_string(data.to_owned())).transpose();
    let (at, is_unread, actor_count) = (reply.number()?, reply.flag()?, reply.number()?);
    let (mut kinds, actors, link) = (reply.list()?, reply.people()?, reply.text()?);
    kinds.sort_unstable();
    let group = Notification {
        id: id.clone(),
        kind: kind.to_owned(),
        post: if reply.flag()? {
            Some(AuthoredPost { post: reply.post()?, author: reply.person()? })
        } else {
            None
        },
        actors,
        actor_count,
        kinds: (kind == "reaction").then_some(kinds),
        data: data.map_err(|_| reply::unexpected("JSON"))?,
        at,
        is_unread,
    };
    Ok((id, Some(Loaded { group, link })))
}
