//! Lists of posts, which are all read by `lua/timeline.lua`.
//!
//! With one shard a page is one script. With several it is up to three rounds: the *circle* of those whose reposts
//! count, then *leads* to the posts that each master would put on the page, and then the views of the leads that won.

use serde::Serialize;
use serde_json::{Value, json};

use super::Reads;
use super::rounds::Round;
use super::window::{Group, ReadItem, Window, time_of};
use crate::backend::redis::feed::calls::Call;
use crate::backend::redis::lua::feed_reads as lua;
use crate::error::Result;
use crate::feed::viewer::{Actor, Entry, List, Role};
use crate::feed::{Millis, Page, Post, refusal};

/// Above any time, and still exact as a number in Lua.
const MAX_BOUND: Millis = 9_000_000_000_000_000;

/// Where a list's posts come from, as `lua/lib/lists.lua` describes it.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Filter<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    topics: Option<[&'a str; 1]>,
    has_followees: bool,
    has_reposts: bool,
    applies_mutes: bool,
    #[serde(flatten)]
    circle: Option<Circle>,
}

#[derive(Default, Serialize)]
pub struct Circle {
    #[serde(rename = "circle")]
    pub users: Vec<String>,
    #[serde(rename = "circleBounds")]
    bounds: Vec<Millis>,
}

/// What `timeline.lua` is to give for each post.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Form {
    Post,
    View,
    Lead,
    /// A lead and its counts.
    Rank,
}

/// A list that is ready to be read, any number of times.
pub struct Timeline<'a> {
    me: &'a Actor,
    pub options: Value,
    shards: Group<'a>,
}

impl Reads {
    /// `list` is a home, a profile, a topic or a space.
    pub(super) async fn timeline<'a>(
        &'a self,
        me: &'a Actor,
        list: &List,
        form: Form,
    ) -> Result<Timeline<'a>> {
        let (mut options, mut filter, mut shards) =
            (json!({ "form": form }), Filter::default(), self.all_shards());
        match list {
            List::Posts(user) => {
                options["profile"] = (**user).into();
                (filter.author, filter.has_reposts) = (Some(&**user), true);
                filter.circle = self.open_profile(me, user).await?.map(|(_, circle)| circle);
                if filter.circle.as_ref().is_some_and(|circle| circle.users.is_empty()) {
                    shards = vec![self.shards.of(user)];
                }
            }
            List::Topic(key) => (filter.topics, filter.applies_mutes) = (Some([key.as_str()]), true),
            List::Space(id) => (options["space"], filter.applies_mutes) = ((**id).into(), true),
            _ => (options["isHome"], filter.circle) = (true.into(), self.circle(me).await?),
        }
        options["list"] = json!(filter);
        Ok(Timeline { me, options, shards })
    }

    pub(super) async fn read_timeline<T>(
        &self,
        timeline: &Timeline<'_>,
        window: Window,
        read: ReadItem<T>,
    ) -> Result<Vec<Entry<T>>> {
        let no_space = || refusal::space_not_found(timeline.options["space"].as_str().unwrap_or_default());
        let round = Round::new(timeline.me, &lua::TIMELINE, &timeline.options).or_fail(&no_space);
        self.rounds.page(round, timeline.shards.clone(), window, read).await
    }

    /// The actor's followees who have ever reposted. `None` with one shard, where a script can tell for itself.
    pub async fn circle(&self, me: &Actor) -> Result<Option<Circle>> {
        if self.shards.is_single() {
            return Ok(None);
        }
        let (mut circle, mut shards, options) = (Circle::default(), self.all_shards(), json!({}));
        let mut inputs = vec![Value::from(""); shards.len()];
        while !shards.is_empty() {
            let round = Round::new(me, &lua::CIRCLE, &options).with_inputs(&inputs);
            for (group, mut reply) in self.rounds.ask(round, std::mem::take(&mut shards)).await? {
                reply.flag()?;
                for (shard, last) in group.into_iter().zip(reply.list()?).filter(|(_, last)| !last.is_empty())
                {
                    inputs[shard.index] = last.into();
                    shards.push(shard);
                }
                circle.extend(reply.texts()?)?;
            }
        }
        Ok(Some(circle))
    }

    /// Comes before a list of a user's that lies in several shards, since only their own knows whether they exist. Says
    /// whether the actor may read them, and gives the circle of their profile. `None` with one shard.
    pub(super) async fn open_profile(&self, me: &Actor, user: &str) -> Result<Option<(bool, Circle)>> {
        if self.shards.is_single() {
            return Ok(None);
        }
        let (options, mut circle) = (json!({ "profile": user }), Circle::default());
        let call = Call::read(me, &lua::CIRCLE, &[]).with(&options);
        let mut reply = self.calls.ask(self.shards.of(user), call).await?;
        let (is_readable, _) = (reply.flag()?, reply.list()?);
        circle.extend(reply.texts()?)?;
        Ok(Some((is_readable, circle)))
    }

    /// The store's trusted view of an author's posts.
    pub async fn posts_by_author(&self, author: &str, page: &Page) -> Result<Vec<Post>> {
        let me = Actor { id: author.to_owned(), role: Role::Store };
        let options =
            json!({ "form": Form::Post, "list": Filter { author: Some(author), ..Filter::default() } });
        self.posts(Round::new(&me, &lua::TIMELINE, &options), vec![self.shards.of(author)], page).await
    }

    /// The store's feed, which holds what its reader may see.
    pub async fn feed(&self, user: &str, page: &Page, includes_own: bool) -> Result<Vec<Post>> {
        let me = Actor { id: user.to_owned(), role: Role::Viewer };
        let filter =
            Filter { author: includes_own.then_some(user), has_followees: true, ..Filter::default() };
        let options = json!({ "form": Form::Post, "list": filter });
        self.posts(Round::new(&me, &lua::TIMELINE, &options).about_followees(), self.all_shards(), page).await
    }

    /// Newest first.
    async fn posts<'a>(&'a self, round: Round<'a>, shards: Group<'a>, page: &Page) -> Result<Vec<Post>> {
        let entries = self.rounds.page(round, shards, Window::of(page), |reply, _| reply.post()).await?;
        let posts = entries.into_iter().map(|entry| entry.item);
        Ok(if page.after.is_some() { posts.rev().collect() } else { posts.collect() })
    }
}

impl Circle {
    /// Takes each user and their bound.
    fn extend(&mut self, rows: Vec<String>) -> Result<()> {
        let mut rows = rows.into_iter();
        while let (Some(user), Some(bound)) = (rows.next(), rows.next()) {
            self.users.push(user);
            self.bounds.push(time_of(&bound)?.min(MAX_BOUND));
        }
        Ok(())
    }
}
