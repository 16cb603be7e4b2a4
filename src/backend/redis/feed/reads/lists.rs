//! A viewer's lists: which script reads each, in which shards, and how its entries are completed from the others.

use serde_json::{Value, json};

use super::Reads;
use super::rounds::Round;
use super::timelines::{Form, Timeline};
use super::views::{drop_unfetched, people_in};
use super::window::{Group, ReadItem, Window};
use crate::backend::redis::feed::reply::Reply;
use crate::backend::redis::lua::feed_reads as lua;
use crate::backend::redis::script::Script;
use crate::error::Result;
use crate::feed::viewer::{Actor, Entry, Item, List, WithRole};
use crate::feed::{Cursor, Side, refusal};

/// How a list is read.
enum Plan<'a> {
    Timeline(Timeline<'a>),
    Shards(&'static Script, Value, Group<'a>),
    /// Wherever the post with this id lies.
    Post(&'static Script, Value, &'a str),
}

const VIEW: ReadItem<Item> = |reply, _| Ok(Item::Post(Box::new(reply.view()?)));
const LEAD: ReadItem<Item> = |reply, id| Ok(Item::Lead(reply.trail(id)?));
const PERSON: ReadItem<Item> = |reply, _| Ok(Item::User(reply.person()?));
const PROFILE: ReadItem<Item> =
    |reply, _| Ok(reply.profile_part()?.whole().map_or(Item::UserId, |user| Item::Profile(Box::new(user))));
const USER_ID: ReadItem<Item> = |_, _| Ok(Item::UserId);
const TOPIC: ReadItem<Item> = |_, id| Ok(Item::Topic(id.split_once('\t').unwrap_or_default().1.to_owned()));
const MEMBER: ReadItem<Item> = |reply, _| Ok(Item::Member(with_role(reply, Reply::person)?));
const SPACE: ReadItem<Item> = |reply, _| Ok(Item::Space(with_role(reply, Reply::space)?));

fn with_role<T>(reply: &mut Reply, read: fn(&mut Reply) -> Result<T>) -> Result<WithRole<T>> {
    let role = if reply.flag()? { "admin" } else { "member" };
    Ok(WithRole { subject: read(reply)?, role })
}

impl Reads {
    async fn plan<'a>(&'a self, me: &'a Actor, list: &'a List) -> Result<(Plan<'a>, ReadItem<Item>)> {
        let (is_single, all) = (self.shards.is_single(), self.all_shards());
        let own_list =
            |kind| Plan::Shards(&lua::OWN_LIST, json!({ "kind": kind }), vec![self.shards.of(&me.id)]);
        Ok(match list {
            List::Home | List::Posts(_) | List::Topic(_) | List::Space(_) => {
                let (form, read) = if is_single { (Form::View, VIEW) } else { (Form::Lead, LEAD) };
                (Plan::Timeline(self.timeline(me, list, form).await?), read)
            }
            List::Replies(post) => (Plan::Post(&lua::DIRECT_REPLIES, json!({}), post), VIEW),
            List::Reactors(post, kind) => {
                let options = if kind.is_empty() { json!({}) } else { json!({ "kind": kind }) };
                (Plan::Post(&lua::REACTORS, options, post), PERSON)
            }
            List::Follows(user, side) => {
                let shards = match (self.open_profile(me, user).await?, side) {
                    (Some((false, _)), _) => Vec::new(),
                    (_, Side::Followers) => vec![self.shards.of(user)],
                    (_, Side::Following) => all,
                };
                let options = json!({ "profile": &**user, "side": side.name() });
                (Plan::Shards(&lua::FOLLOWS, options, shards), if is_single { PROFILE } else { USER_ID })
            }
            List::RepliesBy(user) => {
                self.open_profile(me, user).await?;
                (Plan::Shards(&lua::REPLIES_BY, json!({ "profile": &**user }), all), VIEW)
            }
            List::ReactedBy => (Plan::Shards(&lua::REACTED_BY, json!({}), all), VIEW),
            List::Members(space) => {
                let options = json!({ "space": &**space });
                (Plan::Shards(&lua::MEMBERS, options, vec![self.shards.of(&me.id)]), MEMBER)
            }
            List::Spaces => (Plan::Shards(&lua::SPACES, json!({}), all), SPACE),
            List::Requests => (own_list("requests"), PERSON),
            List::Blocked => (own_list("blocking"), PERSON),
            List::Muted => (own_list("muting"), PERSON),
            List::Topics => (own_list("topics"), TOPIC),
        })
    }

    async fn entries(
        &self,
        me: &Actor,
        plan: &Plan<'_>,
        window: Window,
        read: ReadItem<Item>,
    ) -> Result<Vec<Entry>> {
        match plan {
            Plan::Timeline(timeline) => self.read_timeline(timeline, window, read).await,
            Plan::Shards(script, options, shards) => {
                let no_space = || refusal::space_not_found(options["space"].as_str().unwrap_or_default());
                let round = Round::new(me, script, options).or_fail(&no_space);
                self.rounds.page(round, shards.clone(), window, read).await
            }
            Plan::Post(script, options, post) => {
                let no_post = || refusal::post_not_found(post);
                let round = Round::new(me, script, options).or_fail(&no_post);
                self.rounds.page_of_post(round, post, window, read).await
            }
        }
    }

    /// Fetches what the scripts could only name, and drops the entries that have gone meanwhile.
    async fn complete(&self, me: &Actor, list: &List, entries: &mut Vec<Entry>) -> Result<()> {
        let (mut trails, mut ids) = (Vec::new(), Vec::new());
        for entry in entries.iter() {
            match &entry.item {
                Item::Lead(trail) => trails.push(trail.as_str()),
                Item::UserId => ids.push(entry.id.as_str()),
                _ => {}
            }
        }
        let mut views = self.load(me, &trails, !matches!(list, List::Posts(_))).await?;
        let mut profiles = self.find_profiles(me, &ids).await?.into_iter();
        for entry in entries.iter_mut() {
            if let Some(view) = views.remove(&entry.id) {
                entry.item = Item::Post(Box::new(view));
            } else if let Some(profile) = profiles.next().flatten() {
                entry.item = Item::Profile(Box::new(profile));
            }
        }
        self.fetch_users(entries.iter_mut().flat_map(|entry| people_in(&mut entry.item)).collect()).await?;
        entries.retain_mut(|entry| drop_unfetched(&mut entry.item));
        Ok(())
    }

    pub(super) async fn read_list(
        &self,
        me: &Actor,
        list: &List,
        mut start: Option<Cursor>,
        count: usize,
    ) -> Result<Vec<Entry>> {
        let ((plan, read), mut found) = (self.plan(me, list).await?, Vec::new());
        loop {
            let wanted = count - found.len();
            let window =
                if list.is_upwards() { Window::up(start, wanted) } else { Window::down(start, wanted) };
            let mut entries = self.entries(me, &plan, window, read).await?;
            start = entries.get(wanted - 1).map(Entry::cursor);
            if !self.shards.is_single() {
                self.complete(me, list, &mut entries).await?;
            }
            found.extend(entries);
            if start.is_none() || found.len() == count {
                return Ok(found);
            }
        }
    }

    pub(super) async fn count_in_home(&self, me: &Actor, head: Cursor, max: usize) -> Result<usize> {
        let home = self.timeline(me, &List::Home, Form::Lead).await?;
        Ok(self.read_timeline(&home, Window::down(None, max).until(Some(head)), LEAD).await?.len())
    }
}
