//! Judges an event about a post for many subscribers at once, in the post's shard.
//!
//! That shard lacks only whether a viewer follows a reposter who lives in another. So with several shards, the
//! reposters' shards first name each viewer's *circle*: their followees who may have reposted the post.

use futures_util::future::try_join_all;
use serde_json::json;

use super::{Inbox, lua};
use crate::backend::redis::feed::calls::Call;
use crate::backend::redis::feed::reads::{drop_unfetched_of_view, people_in_view};
use crate::backend::redis::feed::reply::{Reply, Status};
use crate::backend::redis::feed::shards::Shard;
use crate::error::Result;
use crate::feed::News;
use crate::feed::viewer::{Actor, Delivery, HomeItem, PostView, Verdicts};

/// A script may come to fewer.
const VIEWERS_PER_SCRIPT: usize = 250;
/// Past this many reposters of the post, a circle is all followees who have ever reposted.
const MAX_CANDIDATES: usize = 100;

impl Inbox {
    pub(super) async fn judge_for_feeds(&self, news: &News, users: &[String]) -> Result<Option<Delivery>> {
        let options = json!({ "id": news.post_id, "author": news.author_id, "time": news.created_at });
        let (visitor, users) = (Actor::default(), Vec::from_iter(users.iter().map(|user| &**user)));
        let call = Call::read(&visitor, &lua::DELIVER, &users).with(&options);
        let mut reply = self.calls.ask(self.shards.of(&news.author_id), call).await?;
        (reply.status == Status::Ok)
            .then(|| Ok(Delivery { readers: reply.list()?, post: reply.post()? }))
            .transpose()
    }

    pub(super) async fn judge_for_homes(&self, news: &News, viewers: &[String]) -> Result<Verdicts> {
        let (visitor, shard) = (Actor::default(), self.shards.of(&news.author_id));
        let circles = if self.shards.is_single() { None } else { Some(self.circles(news, viewers).await?) };
        let (mut picks, mut items) = (Vec::new(), Vec::new());
        while picks.len() < viewers.len() {
            let batch = picks.len()..viewers.len().min(picks.len() + VIEWERS_PER_SCRIPT);
            let mut options = json!({ "news": news, "viewers": viewers[batch.clone()] });
            if let Some(circles) = &circles {
                options["circles"] = circles[batch].into();
            }
            let mut reply =
                self.calls.ask(shard, Call::read(&visitor, &lua::JUDGE, &[]).with(&options)).await?;
            picks.extend(reply.list()?.iter().map(|pick| Some(items.len() + pick.parse::<usize>().ok()?)));
            items.extend(reply.rest(|reply| read_item(reply, news))?);
        }

        self.reads
            .fetch_users(items.iter_mut().filter_map(view_of).flat_map(people_in_view).collect())
            .await?;
        let if_it_stands = |mut item| view_of(&mut item).is_none_or(drop_unfetched_of_view).then_some(item);
        Ok(Verdicts { picks, items: items.into_iter().map(if_it_stands).collect() })
    }

    /// For each viewer, with tabs between.
    async fn circles(&self, news: &News, viewers: &[String]) -> Result<Vec<String>> {
        let mut circles = vec![String::new(); viewers.len()];
        // A new post comes by its author, a topic or a space, or not at all.
        if news.kind == "post.published" {
            return Ok(circles);
        }
        let args = (&news.post_id, MAX_CANDIDATES + 1);
        let mut candidates = self.shards.of(&news.author_id).run(&lua::REPOSTERS, args).await?.texts()?;
        let is_all = candidates.len() <= MAX_CANDIDATES;
        candidates.extend_from_slice(&news.reposters);

        let mut reads = Vec::new();
        for shard in self.shards.all() {
            let own: Vec<&String> = candidates.iter().filter(|user| self.shards.of(user) == shard).collect();
            if !is_all || !own.is_empty() {
                reads.push(circles_in(
                    shard,
                    if is_all { json!(own).to_string() } else { String::new() },
                    viewers,
                ));
            }
        }
        for parts in try_join_all(reads).await? {
            for (circle, part) in circles.iter_mut().zip(parts).filter(|(_, part)| !part.is_empty()) {
                circle.extend([&part, "\t"]);
            }
        }
        Ok(circles)
    }
}

async fn circles_in(shard: &Shard, candidates: String, viewers: &[String]) -> Result<Vec<String>> {
    let mut parts = Vec::new();
    while parts.len() < viewers.len() {
        parts.extend(shard.run(&lua::CIRCLES, (&candidates, &viewers[parts.len()..])).await?.texts()?);
    }
    Ok(parts)
}

fn read_item(reply: &mut Reply, news: &News) -> Result<HomeItem> {
    Ok(match reply.text()?.as_str() {
        "deleted" => HomeItem::Deleted { post_id: news.post_id.clone() },
        "updated" => HomeItem::Updated { post: reply.view()? },
        _ => HomeItem::Post { post: reply.view()? },
    })
}

fn view_of(item: &mut HomeItem) -> Option<&mut PostView> {
    match item {
        HomeItem::Post { post } | HomeItem::Updated { post } => Some(post),
        HomeItem::Deleted { .. } => None,
    }
}
