//! An export: the users of its [`Roster`], and then one [`Section`] after another, each for all of those users.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::quality::RandomState;
use foldhash::{HashMap, HashSet};
use futures_util::future::{BoxFuture, try_join_all};
use serde_json::Value;

use super::port::{Part, Section, TransferPort, ViewerSection};
use super::roster::Roster;
use super::rows::{Row, UserRow};
use crate::clock::Clock;
use crate::error::Result;
use crate::feed::model::{NewUser, User};
use crate::feed::names::{Handle, Id, user_id};
use crate::feed::port::refusal;
use crate::options::Options;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Store(Section),
    Viewers(ViewerSection),
}

/// In an order that imports. Relations come before posts, so that a private user's are never open to all.
const WHOLE_STORE: &[Stage] = &[
    Stage::Store(Section::Followers),
    Stage::Viewers(ViewerSection::Spaces),
    Stage::Viewers(ViewerSection::Relations),
    Stage::Store(Section::Posts),
    Stage::Viewers(ViewerSection::AllReplies),
    Stage::Viewers(ViewerSection::Reactions),
    Stage::Viewers(ViewerSection::Inbox),
];
/// It has no inbox, which holds what others did, and may hold some of that which the user must not see.
const ONE_USER: &[Stage] = &[
    Stage::Store(Section::Following),
    Stage::Viewers(ViewerSection::Relations),
    Stage::Store(Section::Posts),
    Stage::Viewers(ViewerSection::Replies),
    Stage::Viewers(ViewerSection::Reactions),
];

const USERS_PER_BATCH: usize = 200;
/// How many users' lists are opened at once. Most end within their first part.
const READ_AHEAD: usize = 32;

pub enum Scope {
    /// Only the rows of the users themselves.
    Users,
    Everything,
    OneUser(Id),
}

impl Scope {
    pub fn read(options: Value) -> Result<Self> {
        let mut options = Options::new("export", options)?;
        let user = options.text("userId")?;
        options.finish()?;
        Ok(user.as_deref().map(user_id).transpose()?.map_or(Self::Everything, Self::OneUser))
    }
}

pub struct Export {
    port: Arc<dyn TransferPort>,
    scope: Scope,
    roster: Roster,
    /// `None` while the users themselves are given.
    section: Option<Stage>,
    later_sections: &'static [Stage],
    /// The place in the roster of the first user whom this section has not begun.
    place: usize,
    /// The parts that have been read and not given, with their users.
    ahead: VecDeque<(Id, Part<Row>)>,
    /// Kept only where viewers' rows may need them.
    posts: Option<GivenPosts>,
    /// The ids of those that have been given.
    spaces: HashSet<String>,
}

/// The hashes of the ids of the posts so far. A post that came after its author's were read has no row, so its replies
/// and reactions must have none either, or they would stop an import.
#[derive(Default)]
struct GivenPosts {
    hasher: RandomState,
    hashes: HashSet<u64>,
}

impl GivenPosts {
    fn has(&self, id: &str) -> bool {
        self.hashes.contains(&self.hasher.hash_one(id))
    }

    fn add(&mut self, id: &str) {
        self.hashes.insert(self.hasher.hash_one(id));
    }
}

impl Export {
    pub async fn start(port: Arc<dyn TransferPort>, scope: Scope, clock: &Clock) -> Result<Self> {
        let (roster, later_sections) = match &scope {
            Scope::Users => (Roster::of_all(&*port, clock).await?, &[][..]),
            Scope::Everything => {
                let roster = Roster::of_all(&*port, clock).await?;
                (roster.with_unique_handles(&*port, clock).await?, WHOLE_STORE)
            }
            Scope::OneUser(id) => {
                let user = port.user(id).await?.ok_or_else(|| refusal::user_not_found(id))?;
                (Roster::of_one(id, &user.handle), ONE_USER)
            }
        };
        let has_viewers = matches!(scope, Scope::Everything) && port.has_viewers().await?;
        let posts = has_viewers.then(GivenPosts::default);
        Ok(Self {
            port,
            scope,
            roster,
            posts,
            spaces: HashSet::default(),
            section: None,
            later_sections,
            place: 0,
            ahead: VecDeque::new(),
        })
    }

    /// The next rows, which may be none, or `None` at the end. After a failure the export cannot go on.
    pub async fn next(&mut self) -> Result<Option<Vec<Row>>> {
        if self.place == self.roster.len() && self.ahead.is_empty() {
            let Some((section, later)) = self.later_sections.split_first() else { return Ok(None) };
            (self.section, self.later_sections, self.place) = (Some(*section), later, 0);
            if matches!(section, Stage::Viewers(_)) && !self.port.has_viewers().await? {
                self.place = self.roster.len();
            } else if matches!(section, Stage::Viewers(ViewerSection::Spaces | ViewerSection::AllReplies)) {
                self.place = self.roster.len();
                let everybody = Id::stored(String::new());
                let first = self.rows_of(&everybody, *section, None).await?;
                self.ahead.push_back((everybody, first));
            }
        }
        match self.section {
            None => self.next_users().await.map(Some),
            Some(section) => self.next_of(section).await.map(Some),
        }
    }

    /// The places and ids of up to `count` more users.
    fn begin_users(&mut self, count: usize) -> (Vec<usize>, Vec<Id>) {
        let places = self.place..self.roster.len().min(self.place + count);
        self.place = places.end;
        places
            .filter(|place| !self.roster.is_gone(*place))
            .map(|place| (place, self.roster.id(place)))
            .unzip()
    }

    async fn next_users(&mut self) -> Result<Vec<Row>> {
        let (places, ids) = self.begin_users(USERS_PER_BATCH);
        let users = self.port.users(&ids).await?;
        let mut users: HashMap<String, User> =
            users.into_iter().map(|user| (user.id.clone(), user)).collect();
        let mut rows = Vec::new();
        for (place, id) in places.into_iter().zip(ids) {
            let Some(User { handle, created_at, data, .. }) = users.remove(&*id) else {
                self.roster.drop_member(place);
                continue;
            };
            // Only the roster's handles are known to differ.
            let is_whole = matches!(self.scope, Scope::Everything);
            let handle = Handle::stored(if is_whole { self.roster.handle(place).to_owned() } else { handle });
            rows.push(Row::User(UserRow {
                user: NewUser { id, handle, data },
                created_at: Some(created_at),
            }));
        }
        Ok(rows)
    }

    fn rows_of<'a>(
        &'a self,
        user: &'a Id,
        stage: Stage,
        from: Option<&'a str>,
    ) -> BoxFuture<'a, Result<Part<Row>>> {
        match stage {
            Stage::Store(section) => self.port.rows_of(user, section, from),
            Stage::Viewers(section) => self.port.viewer_rows(user, section, from),
        }
    }

    async fn next_of(&mut self, section: Stage) -> Result<Vec<Row>> {
        if self.ahead.is_empty() {
            let (_, ids) = self.begin_users(READ_AHEAD);
            let parts = try_join_all(ids.iter().map(|id| self.rows_of(id, section, None))).await?;
            self.ahead.extend(ids.into_iter().zip(parts));
        }
        let mut rows = Vec::new();
        while let Some((user, part)) = self.ahead.pop_front() {
            rows.extend(part.items);
            if let Some(from) = part.next {
                let rest = self.rows_of(&user, section, Some(&from)).await?;
                self.ahead.push_front((user, rest));
                break;
            }
        }
        if matches!(self.scope, Scope::Everything) {
            rows.retain_mut(|row| self.admit(row));
        }
        Ok(rows)
    }

    /// Whether all that the row needs has been given before it. Other users are taken out of its mentions and actors.
    fn admit(&mut self, row: &mut Row) -> bool {
        let has_post = |id| self.posts.as_ref().is_some_and(|posts| posts.has(id));
        if !row.users().all(|user| self.roster.has(user))
            || !row.needed_post().is_none_or(has_post)
            || !row.needed_space().is_none_or(|id| self.spaces.contains(id))
        {
            return false;
        }
        if let Row::Notification(group) = row {
            group.actors.retain(|actor| self.roster.has(&actor.id));
            return group.shows_without_actors || !group.actors.is_empty();
        } else if let Row::Space(space) = row {
            self.spaces.insert(space.id.to_string());
        } else if let Row::Post(post) = row {
            post.links.mentions.retain(|user| self.roster.has(user));
            if let Some(posts) = &mut self.posts {
                posts.add(&post.id);
            }
        }
        true
    }
}
