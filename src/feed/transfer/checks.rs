//! Finds the first row of a run that must stop an import, before any of the run is stored.

use foldhash::{HashMap, HashSet};
use futures_util::future::try_join_all;

use super::port::TransferPort;
use super::rows::{PostRow, Row, UserRow};
use crate::error::{Code, Error, Result, quoted};
use crate::feed::model::{Millis, Post, User};
use crate::feed::names::{Handle, Id};
use crate::feed::port::refusal;

/// The most ids that the port reads in one call.
const IDS_PER_READ: usize = 1000;
const MAX_KNOWN_USERS: usize = 50_000;
const DAY: Millis = 86_400_000;

/// A row's place in its run, and why it cannot be stored.
pub type Obstacle = Option<(usize, Error)>;

#[derive(Default)]
pub struct Checks {
    /// Users who were seen to exist. The back end still refuses a row of one who has gone since.
    known_users: HashSet<Id>,
}

impl Checks {
    pub async fn first_obstacle(&mut self, port: &dyn TransferPort, run: &[Row]) -> Result<Obstacle> {
        let found = [
            self.first_unknown_user(port, run).await?,
            first_user_clash(port, run).await?,
            first_post_clash(port, run).await?,
            first_unknown_post(port, run).await?,
        ];
        Ok(found.into_iter().flatten().min_by_key(|(place, _)| *place))
    }

    async fn first_unknown_user(&mut self, port: &dyn TransferPort, run: &[Row]) -> Result<Obstacle> {
        let known = &mut self.known_users;
        if known.len() > MAX_KNOWN_USERS {
            known.clear();
        }
        let unseen: HashSet<&Id> =
            run.iter().flat_map(Row::users).filter(|id| !known.contains(*id)).collect();
        let mut unseen: HashSet<Id> = unseen.into_iter().cloned().collect();
        unseen.extend(run.iter().flat_map(Row::mentions).filter(|id| !known.contains(id)));
        if unseen.is_empty() {
            return Ok(None);
        }
        known.extend(users_by_id(port, Vec::from_iter(unseen)).await?.into_keys().map(Id::stored));
        Ok(first(run, |row| {
            let missing = row.users().cloned().chain(row.mentions()).find(|id| !known.contains(id))?;
            Some(refusal::user_not_found(&missing))
        }))
    }
}

/// An id that is another user's, or a new user's handle that is.
async fn first_user_clash(port: &dyn TransferPort, run: &[Row]) -> Result<Obstacle> {
    let rows: Vec<_> = run.iter().filter_map(Row::as_user).collect();
    let stored = users_by_id(port, rows.iter().map(|row| row.user.id.clone()).collect()).await?;
    let clash_of = async |row: &UserRow| {
        let (id, handle) = (&*row.user.id, &row.user.handle);
        if let Some(user) = stored.get(id) {
            return Ok((!is_same_user(row, user)).then(|| another_user(user)));
        }
        let holder = if handle.is_empty() { None } else { port.user_by_handle(handle).await? };
        Ok::<_, Error>(holder.filter(|holder| holder.id != id).map(|_| refusal::handle_taken(handle.text())))
    };
    let clashes = try_join_all(rows.into_iter().map(clash_of).collect::<Vec<_>>()).await?;
    Ok(clashes.into_iter().enumerate().find_map(|(place, clash)| Some((place, clash?))))
}

async fn first_post_clash(port: &dyn TransferPort, run: &[Row]) -> Result<Obstacle> {
    let ids: Vec<Id> = run.iter().filter_map(Row::as_post).map(|post| post.id.clone()).collect();
    if ids.is_empty() || port.surely_lacks_posts(&ids).await? {
        return Ok(None);
    }
    let stored = posts_by_id(port, ids).await?;
    Ok(first(run, |row| {
        let row = row.as_post()?;
        stored.get(&*row.id).filter(|post| !is_same_post(row, post)).map(another_post)
    }))
}

async fn first_unknown_post(port: &dyn TransferPort, run: &[Row]) -> Result<Obstacle> {
    let needed: HashSet<&str> = run.iter().filter_map(Row::needed_post).collect();
    let stored = posts_by_id(port, needed.into_iter().map(|id| Id::stored(id.to_owned())).collect()).await?;
    Ok(first(run, |row| {
        let id = quoted(row.needed_post().filter(|id| !stored.contains_key(*id))?);
        let message =
            format!("No post has the id {id}. Put a post's row before its replies, reactions and reposts.");
        Some(Error::new(Code::PostNotFound, message))
    }))
}

/// A user may have been renamed since an earlier run, and is then known by the time of their creation.
fn is_same_user(row: &UserRow, stored: &User) -> bool {
    let (handle, stored_handle) = (&row.user.handle, Handle::stored(stored.handle.clone()));
    if handle.is_empty() && stored_handle.is_empty() {
        return row.created_at.is_none_or(|time| time == stored.created_at);
    }
    handle.key() == stored_handle.key() || is_same_moment(row.created_at, stored.created_at)
}

/// Likewise for a post that has been edited.
fn is_same_post(row: &PostRow, stored: &Post) -> bool {
    let is_same_text = row.body == stored.body && row.created_at.is_none_or(|time| time == stored.created_at);
    *row.author_id == stored.author_id
        && row.links.reply_to == stored.links.reply_to
        && (is_same_text || is_same_moment(row.created_at, stored.created_at))
}

/// Strangers may well share a date that has no time of day.
fn is_same_moment(given: Option<Millis>, stored: Millis) -> bool {
    given == Some(stored) && stored % DAY != 0
}

fn another_user(stored: &User) -> Error {
    let (id, handle) = (quoted(&stored.id), quoted(&stored.handle));
    let message = format!(
        "The id {id} belongs to another user, with the handle {handle} and createdAt {}. Give the imported users ids \
         of their own or, if this is the same user, give the row that handle and time.",
        stored.created_at
    );
    Error::new(Code::UserExists, message)
}

fn another_post(stored: &Post) -> Error {
    let (id, author) = (quoted(&stored.id), quoted(&stored.author_id));
    let message = format!(
        "The id {id} belongs to another post, by {author} and with createdAt {}. Give the imported posts ids of their own.",
        stored.created_at
    );
    Error::new(Code::PostExists, message)
}

fn first(run: &[Row], fault_of: impl Fn(&Row) -> Option<Error>) -> Obstacle {
    run.iter().enumerate().find_map(|(place, row)| Some((place, fault_of(row)?)))
}

async fn users_by_id(port: &dyn TransferPort, ids: Vec<Id>) -> Result<HashMap<String, User>> {
    let mut users = HashMap::default();
    for ids in ids.chunks(IDS_PER_READ) {
        users.extend(port.users(ids).await?.into_iter().map(|user| (user.id.clone(), user)));
    }
    Ok(users)
}

async fn posts_by_id(port: &dyn TransferPort, ids: Vec<Id>) -> Result<HashMap<String, Post>> {
    let mut posts = HashMap::default();
    for ids in ids.chunks(IDS_PER_READ) {
        posts.extend(port.posts(ids).await?.into_iter().map(|post| (post.id.clone(), post)));
    }
    Ok(posts)
}
