//! Pages. With one shard a page of posts is one script. With several it is up to four rounds: the circle, leads from
//! the shards that can have any, views of the leads that won, and the users of other shards that those name.

use std::slice;

use async_trait::async_trait;
use futures_util::future::try_join_all;

use super::Reads;
use super::merge::Window;
use super::views::{settle, settle_view, users_of, users_of_view};
use crate::backend::redis::feed::calls::Call;
use crate::backend::redis::feed::reply::{Reply, Status, flag};
use crate::backend::redis::feed::shards::Shard;
use crate::backend::redis::lua::{feed_inbox, feed_reads as lua};
use crate::backend::redis::script::Script;
use crate::error::Result;
use crate::feed::viewer::{Actor, Entry, Item, List, ListPort, PostView, Views};
use crate::feed::{Cursor, Millis, Page, refusal};

/// How a list is read.
pub struct Plan<'a> {
    script: &'static Script,
    args: [&'a str; 2],
    /// These two follow the arguments, for `timeline.lua`.
    circle: String,
    pub greatest_age: String,
    shards: Vec<Shard>,
    /// The post that the list belongs to.
    post: Option<&'a str>,
    is_upwards: bool,
}

impl Reads {
    pub async fn plan<'a>(&self, me: &Actor, list: &'a List) -> Result<Plan<'a>> {
        let (all, own) = (self.shards.all(), slice::from_ref(self.shards.of(&me.id)));
        let (script, args, shards, post) = match list {
            List::Home => (&lua::TIMELINE, ["home", ""], all, None),
            List::Posts(user) => (&lua::TIMELINE, ["posts", &**user], all, None),
            List::Topic(key) => (&lua::TIMELINE, ["topic", &**key], all, None),
            List::Notifications => (&feed_inbox::NOTIFICATIONS, ["", ""], all, None),
            List::Replies(post) => (&lua::REPLIES, ["", ""], own, Some(&**post)),
            List::Reactors(post, kind) => (&lua::REACTORS, [&**kind, ""], own, Some(&**post)),
            List::Requests => (&lua::OWN_LIST, ["requests", ""], own, None),
            List::Blocked => (&lua::OWN_LIST, ["blocking", ""], own, None),
            List::Muted => (&lua::OWN_LIST, ["muting", ""], own, None),
            List::Topics => (&lua::OWN_LIST, ["topics", ""], own, None),
        };
        let (circle, shards) = match list {
            List::Home | List::Posts(_) => self.circle(me, &args).await?,
            _ => (String::new(), shards.to_vec()),
        };
        let is_upwards = matches!(list, List::Replies(_) | List::Blocked | List::Muted | List::Topics);
        Ok(Plan { script, args, circle, greatest_age: String::new(), shards, post, is_upwards })
    }

    /// Those whose reposts belong in a list (`lua/lib/places.lua`), and the shards that may have a part of it.
    pub async fn circle(&self, me: &Actor, args: &[&str; 2]) -> Result<(String, Vec<Shard>)> {
        let (all, call) = (self.shards.all(), Call::read(me, &lua::CIRCLE, args));
        let (asked, replies) = match args {
            _ if self.shards.is_single() => return Ok((String::new(), all.to_vec())),
            ["home", _] => (all, self.calls.ask_all(call).await?),
            [_, user] => (
                slice::from_ref(self.shards.of(user)),
                vec![self.calls.ask(self.shards.of(user), call).await?],
            ),
        };
        let (mut circle, mut shards) = (Vec::new(), Vec::new());
        for (shard, mut reply) in asked.iter().zip(replies) {
            if reply.flag()? {
                shards.push(shard.clone());
            }
            circle.extend(reply.texts()?);
        }
        Ok((circle.join("\t"), if circle.is_empty() { shards } else { all.to_vec() }))
    }

    /// The first `limit` entries past `start`, as the scripts give them.
    pub async fn entries(
        &self,
        me: &Actor,
        plan: &Plan<'_>,
        start: Option<Cursor>,
        limit: usize,
    ) -> Result<Vec<Entry>> {
        if plan.shards.is_empty() {
            return Ok(Vec::new());
        }
        let page = if plan.is_upwards {
            let first = || Cursor { created_at: Millis::MIN, id: String::new() };
            Page { limit, before: None, after: Some(start.unwrap_or_else(first)) }
        } else {
            Page { limit, before: start, after: None }
        };
        let args = &[plan.args[0], plan.args[1], &plan.circle, &plan.greatest_age];
        let ask = |shard, window: Window| async move {
            let window = window.texts();
            let args: Vec<&str> = args.iter().copied().chain(window.iter().map(String::as_str)).collect();
            let call = Call::read(me, plan.script, &args);
            let Some(post) = plan.post else { return self.calls.ask(shard, call.in_part()).await.map(Some) };
            let (reply, _) = self.calls.ask_post(post, call).await?;
            if reply.status == Status::Missing { Err(refusal::post_not_found(post)) } else { Ok(Some(reply)) }
        };
        let mut entries = self.gather(&plan.shards.iter().collect::<Vec<_>>(), &page, ask).await?;
        if plan.is_upwards {
            entries.reverse();
        }
        Ok(entries)
    }

    /// The views of those leads that can still be seen, by the post's id.
    pub async fn load(&self, me: &Actor, trails: &[&str], mutes_apply: bool) -> Result<Views> {
        let mut shares = vec![Vec::new(); self.shards.all().len()];
        for trail in trails {
            shares[self.shards.of(trail.split('\t').nth(1).unwrap_or_default()).index].push(*trail);
        }
        let loads = (self.shards.all().iter().zip(&shares))
            .map(|(shard, trails)| self.load_in(shard, me, trails, mutes_apply));
        let mut views: Vec<_> =
            try_join_all(loads.collect::<Vec<_>>()).await?.into_iter().flatten().collect();
        self.fetch(views.iter_mut().flat_map(users_of_view).collect()).await?;
        views.retain_mut(settle_view);
        Ok(views.into_iter().map(|view| (view.post.id.clone(), view)).collect())
    }

    /// That is one script, unless the script runs out of work.
    async fn load_in(
        &self,
        shard: &Shard,
        me: &Actor,
        mut trails: &[&str],
        mutes_apply: bool,
    ) -> Result<Vec<PostView>> {
        let mut views = Vec::new();
        while !trails.is_empty() {
            let args = [&[flag(mutes_apply)], trails].concat();
            let mut reply = self.calls.ask(shard, Call::read(me, &lua::LOAD, &args).in_part()).await?;
            trails = &trails[trails.len() - reply.number::<usize>()?..];
            views.extend(reply.rest(Reply::view)?);
        }
        Ok(views)
    }

    /// Turns leads into views and fetches users, and drops what has gone meanwhile.
    async fn complete(&self, me: &Actor, list: &List, entries: &mut Vec<Entry>) -> Result<()> {
        let trail = |entry| {
            if let &Entry { item: Item::Lead(ref lead), .. } = entry { Some(&*lead.trail) } else { None }
        };
        let trails: Vec<&str> = entries.iter().filter_map(trail).collect();
        let mut views = self.load(me, &trails, !matches!(list, List::Posts(_))).await?;
        for entry in entries.iter_mut() {
            if let Some(view) = views.remove(&entry.id) {
                entry.item = Item::Post(Box::new(view));
            }
        }
        self.fetch(entries.iter_mut().flat_map(|entry| users_of(&mut entry.item)).collect()).await?;
        entries.retain_mut(|entry| !matches!(entry.item, Item::Lead(_)) && settle(&mut entry.item));
        Ok(())
    }
}

#[async_trait]
impl ListPort for Reads {
    async fn list(
        &self,
        me: &Actor,
        list: &List,
        mut start: Option<Cursor>,
        count: usize,
    ) -> Result<Vec<Entry>> {
        let (plan, mut found) = (self.plan(me, list).await?, Vec::new());
        loop {
            let wanted = count - found.len();
            let mut entries = self.entries(me, &plan, start, wanted).await?;
            start = entries.get(wanted - 1).map(|last| Cursor { created_at: last.time, id: last.id.clone() });
            if !self.shards.is_single() {
                self.complete(me, list, &mut entries).await?;
            }
            found.extend(entries);
            if start.is_none() || found.len() == count {
                return Ok(found);
            }
        }
    }
}
