//! Reads what `lua/lib/views.lua` writes, makes views of leads and ids, and fetches the users that a script could only
//! name.

use foldhash::{HashMap, HashSet};
use futures_util::future::try_join_all;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::Reads;
use super::rounds::Round;
use super::window::{Answers, time_of};
use crate::backend::redis::feed::reply::{Reply, Status, owner_of};
use crate::backend::redis::lua::feed_reads as lua;
use crate::backend::redis::reply;
use crate::backend::redis::script::Script;
use crate::error::Result;
use crate::feed::viewer::{Actor, Audience, Counts, Item, OwnReactions, PostView, Views};
use crate::feed::{Millis, User};

/// The `created_at` of a user who is yet to be fetched from their own shard.
const ELSEWHERE: Millis = Millis::MIN;
/// The most posts or users that one script reads by id. Each can be large.
pub(super) const PER_SCRIPT: usize = 100;

impl Reply {
    pub fn person(&mut self) -> Result<User> {
        let (id, handle) = (self.text()?, self.text()?);
        Ok(User { id, handle, created_at: self.optional_number()?.unwrap_or(ELSEWHERE), data: self.data()? })
    }

    pub fn people(&mut self) -> Result<Vec<User>> {
        (0..self.number::<u64>()?).map(|_| self.person()).collect()
    }

    /// All but `thread`.
    pub(super) fn counts(&mut self) -> Result<Counts> {
        let reactions = RawValue::from_string(self.text()?).map_err(|_| reply::unexpected("JSON"))?;
        Ok(Counts { reactions, replies: self.number()?, reposts: self.number()?, thread: 0 })
    }

    fn audience(&mut self) -> Result<Audience> {
        let text = self.text()?;
        Ok(match text.split_once('\t') {
            Some((id, _)) => Audience::Space(id.to_owned()),
            None if text == "followers" => Audience::Followers,
            None => Audience::Public,
        })
    }

    pub fn view(&mut self) -> Result<PostView> {
        let (post, author) = (self.post()?, self.person()?);
        let (expires_at, audience) = (self.optional_number()?, self.audience()?);
        let mut counts = self.counts()?;
        counts.thread = self.number()?;
        let (reposts, mut reactions): (Vec<_>, _) = self.list()?.into_iter().partition(String::is_empty);
        reactions.sort();
        let is_hidden = self.flag()?;
        let viewer = OwnReactions { reactions, reposted: !reposts.is_empty(), muted: self.flag()? };
        let (reposted_at, reposted_by) = match self.text()?.as_str() {
            "" => (None, Vec::new()),
            score => (Some(time_of(score)?), self.people()?),
        };
        Ok(PostView {
            post,
            author,
            audience,
            is_hidden,
            expires_at,
            reposted_at,
            reposted_by,
            counts,
            viewer,
        })
    }

    /// A lead, after its post's id.
    pub(super) fn trail(&mut self, id: &str) -> Result<String> {
        Ok(format!("{id}\t{}", self.text()?))
    }
}

pub fn people_in_view(view: &mut PostView) -> Vec<&mut User> {
    std::iter::once(&mut view.author).chain(&mut view.reposted_by).collect()
}

pub(super) fn people_in(item: &mut Item) -> Vec<&mut User> {
    match item {
        Item::Post(view) => people_in_view(view),
        Item::User(user) => vec![user],
        Item::Member(member) => vec![&mut member.subject],
        _ => Vec::new(),
    }
}

/// False for a user who was deleted before they could be fetched.
pub fn is_fetched(user: &User) -> bool {
    user.created_at != ELSEWHERE
}

/// Drops the reposters who could not be fetched, and says whether the view still stands.
pub fn drop_unfetched_of_view(view: &mut PostView) -> bool {
    view.reposted_by.retain(is_fetched);
    view.reposted_at = view.reposted_at.filter(|_| !view.reposted_by.is_empty());
    is_fetched(&view.author)
}

/// As [`drop_unfetched_of_view`].
pub(super) fn drop_unfetched(item: &mut Item) -> bool {
    match item {
        Item::Post(view) => drop_unfetched_of_view(view),
        Item::Lead(_) | Item::UserId => false,
        _ => people_in(item).into_iter().all(|user| is_fetched(user)),
    }
}

fn fill_in(users: Vec<&mut User>, found: &[User]) {
    let by_id: HashMap<&str, &User> = found.iter().map(|user| (&*user.id, user)).collect();
    for user in users {
        if let Some(found) = by_id.get(&*user.id) {
            user.clone_from(found);
        }
    }
}

impl Reads {
    /// Hands each value to `script` as part of the input of the shard of its name, in as many rounds at once as it takes.
    async fn ask_by_name(
        &self,
        me: &Actor,
        script: &'static Script,
        options: &Value,
        named: &[(&str, Value)],
    ) -> Result<Vec<Reply>> {
        let rounds = named.chunks(PER_SCRIPT).map(|some| async move {
            let (inputs, mut shards) = (self.inputs(some.iter().cloned()), self.all_shards());
            shards.retain(|shard| inputs[shard.index].get(0).is_some());
            self.rounds.ask(Round::new(me, script, options).with_inputs(&inputs), shards).await
        });
        let answers: Vec<Answers> = try_join_all(rounds.collect::<Vec<_>>()).await?;
        Ok(answers.into_iter().flatten().map(|(_, reply)| reply).collect())
    }

    /// For each shard, a list of the values whose names belong to it.
    pub(super) fn inputs<'a>(&self, named: impl Iterator<Item = (&'a str, Value)>) -> Vec<Value> {
        let mut inputs = vec![Vec::new(); self.shards.all().len()];
        for (name, value) in named {
            inputs[self.shards.of(name).index].push(value);
        }
        inputs.into_iter().map(Value::Array).collect()
    }

    /// The views of those leads that can still be seen, and those of the users who exist.
    async fn load_with(
        &self,
        me: &Actor,
        trails: &[&str],
        users: HashSet<&str>,
        applies_mutes: bool,
    ) -> Result<(Vec<PostView>, Vec<User>)> {
        let mut named: Vec<(&str, Value)> = users.into_iter().map(|user| (user, user.into())).collect();
        named.extend(
            trails.iter().map(|trail| (trail.split('\t').nth(1).unwrap_or_default(), (*trail).into())),
        );
        let (mut views, mut found) = (Vec::new(), Vec::new());
        let options = json!({ "appliesMutes": applies_mutes });
        for mut reply in self.ask_by_name(me, &lua::LOAD, &options, &named).await? {
            found.extend(reply.nested()?.rest(Reply::user)?);
            views.extend(reply.rest(Reply::view)?);
        }
        Ok((views, found))
    }

    /// The views of those leads that can still be seen. Their reposters are fetched in the same round.
    pub(super) async fn load(&self, me: &Actor, trails: &[&str], applies_mutes: bool) -> Result<Views> {
        let reposters = trails.iter().flat_map(|trail| trail.split('\t').skip(3));
        let remote = if self.shards.is_single() { HashSet::default() } else { reposters.collect() };
        let (mut views, users) = self.load_with(me, trails, remote, applies_mutes).await?;
        fill_in(views.iter_mut().flat_map(|view| &mut view.reposted_by).collect(), &users);
        views.retain_mut(drop_unfetched_of_view);
        Ok(views.into_iter().map(|view| (view.post.id.clone(), view)).collect())
    }

    /// Fills in those of `users` who live in another shard than the script that named them.
    pub async fn fetch_users(&self, mut users: Vec<&mut User>) -> Result<()> {
        users.retain(|user| !is_fetched(user));
        if !users.is_empty() {
            let wanted: HashSet<&str> = users.iter().map(|user| &*user.id).collect();
            let named: Vec<_> = wanted.into_iter().map(|id| (id, id.into())).collect();
            let (visitor, options, mut found) = (Actor::default(), json!({}), Vec::new());
            for reply in Box::pin(self.ask_by_name(&visitor, &lua::FETCH_USERS, &options, &named)).await? {
                found.extend(reply.rest(Reply::user)?);
            }
            fill_in(users, &found);
        }
        Ok(())
    }

    /// Fetches the users of these views, and keeps those that still stand.
    pub async fn complete_views(&self, views: &mut Vec<PostView>) -> Result<()> {
        self.fetch_users(views.iter_mut().flat_map(people_in_view).collect()).await?;
        views.retain_mut(drop_unfetched_of_view);
        Ok(())
    }

    /// The view in a reply about one post, if it has one.
    pub async fn view_in(&self, reply: Reply) -> Result<Option<PostView>> {
        if reply.status == Status::Missing {
            return Ok(None);
        }
        let mut views = reply.rest(Reply::view)?;
        self.complete_views(&mut views).await?;
        Ok(views.pop())
    }

    /// Those of the posts that the actor may see, in any order. One that lies outside the shard of its id takes a second round.
    pub(super) async fn find_views(&self, me: &Actor, ids: &[&str]) -> Result<Vec<PostView>> {
        let (mut views, mut elsewhere, options) = (Vec::new(), Vec::new(), json!({}));
        // No post has an empty id, but asking for it brings in the shard that knows whether the actor exists.
        let own = (me.id.as_str(), json!(["", ""]));
        let by_id: Vec<_> = ids.iter().map(|id| (*id, json!([id, ""]))).chain([own]).collect();
        for mut reply in self.ask_by_name(me, &lua::GET_VIEWS, &options, &by_id).await? {
            elsewhere.extend(reply.list()?);
            views.extend(reply.rest(Reply::view)?);
        }
        let by_owner: Vec<_> =
            elsewhere.chunks_exact(2).map(|pair| (owner_of(&pair[1]), json!(pair))).collect();
        for mut reply in self.ask_by_name(me, &lua::GET_VIEWS, &options, &by_owner).await? {
            reply.list()?;
            views.extend(reply.rest(Reply::view)?);
        }
        self.complete_views(&mut views).await?;
        Ok(views)
    }
}
