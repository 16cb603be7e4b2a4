//! What the feed store needs from storage, besides the writes that viewers make too.

use std::time::Duration;

use async_trait::async_trait;

use super::model::{FollowCounts, Millis, NewUser, Post, Side, User, UserEdit};
use super::names::{Handle, Id};
use super::page::{IdPage, Page};
use crate::error::Result;

/// Each method is a whole business step, so a back end is free in how it makes that step atomic.
///
/// A method that names a user who does not exist fails with [`refusal::user_not_found`], unless its result can
/// say so. A refusal changes nothing. Where `now` is `None`, the back end's own clock gives the time.
#[async_trait]
pub trait Port: Send + Sync {
    /// Refuses with `user_exists` before `handle_taken`. Gives the user's time of creation.
    async fn create_user(&self, user: &NewUser, now: Option<Millis>) -> Result<Millis>;
    /// As [`Self::create_user`], with no moment at which the user is public.
    async fn create_private_user(&self, _user: &NewUser, _now: Option<Millis>) -> Result<Millis> {
        Err(refusal::not_social())
    }
    async fn user(&self, id: &Id) -> Result<Option<User>>;
    /// The handle is not empty.
    async fn user_by_handle(&self, handle: &Handle) -> Result<Option<User>>;
    /// Those of the users who exist, in any order. The ids differ, and there are at most 1,000.
    async fn users(&self, ids: &[Id]) -> Result<Vec<User>>;
    /// Takes the new handle, frees the old and replaces the data, all in one step. Refuses with `handle_taken` if
    /// another user has the handle's key. Gives the user as they then are.
    async fn update_user(&self, id: &Id, edit: &UserEdit) -> Result<User>;
    /// Removes the user's posts and edges too. A later user with the same id inherits nothing.
    async fn delete_user(&self, id: &Id) -> Result<bool>;

    async fn is_following(&self, follower: &Id, followee: &Id) -> Result<bool>;
    /// Ascending by bytes.
    async fn edges(&self, user: &Id, side: Side, page: &IdPage) -> Result<Vec<String>>;
    async fn follow_counts(&self, user: &Id) -> Result<FollowCounts>;

    async fn post(&self, id: &Id) -> Result<Option<Post>>;
    /// As [`Self::users`].
    async fn posts(&self, ids: &[Id]) -> Result<Vec<Post>>;
    /// `ttl` is at least a millisecond, and replaces any earlier one.
    async fn expire_post(&self, id: &Id, ttl: Duration) -> Result<bool>;

    /// Newest first, and short only when nothing is left.
    async fn posts_by_author(&self, author: &Id, page: &Page) -> Result<Vec<Post>>;
    /// The same, over all of the user's followees.
    async fn feed(&self, user: &Id, page: &Page, include_own: bool) -> Result<Vec<Post>>;
}

/// The refusals that back ends give, so that all use the same words.
pub mod refusal {
    use crate::error::{Code, Error, quoted};

    pub fn user_not_found(id: &str) -> Error {
        Error::new(Code::UserNotFound, format!("No user has the id {}. Create the user first.", quoted(id)))
    }

    pub fn user_exists(id: &str) -> Error {
        Error::new(Code::UserExists, format!("A user has the id {} already. Choose another.", quoted(id)))
    }

    pub fn handle_taken(handle: &str) -> Error {
        Error::new(Code::HandleTaken, format!("The handle {} is taken. Choose another.", quoted(handle)))
    }

    pub fn no_events() -> Error {
        Error::unsupported("This store has no events. Open it with the option events, on Redis or memory://.")
    }

    pub fn not_social() -> Error {
        Error::unsupported(
            "A store on this back end has only plain users, follows and posts. Replies, topics, mentions, audiences, \
             privacy, spaces and viewers need Redis or memory://.",
        )
    }

    pub fn empty_post() -> Error {
        Error::new(Code::InvalidBody, "A post must have some text in its body, or data.")
    }

    pub fn post_not_found(id: &str) -> Error {
        Error::new(
            Code::PostNotFound,
            format!("No post has the id {}. It may have been deleted.", quoted(id)),
        )
    }

    pub fn space_exists(id: &str) -> Error {
        Error::new(Code::SpaceExists, format!("A space has the id {} already. Choose another.", quoted(id)))
    }

    pub fn space_not_found(id: &str) -> Error {
        Error::new(Code::SpaceNotFound, format!("No space has the id {}, or it is private.", quoted(id)))
    }

    /// A breach of one of the viewer's rules that only stored data can show.
    pub fn by_rule(rule: &str) -> Error {
        let (code, message) = match rule {
            "blocked" => (Code::Forbidden, "One of the two users has blocked the other."),
            "not_own" => (Code::Forbidden, "Only its author may edit or delete a post."),
            "repost_reply" => (Code::Forbidden, "A reply cannot be reposted."),
            "repost_closed" => (Code::Forbidden, "Only a post that everyone can see can be reposted."),
            "not_member" => (Code::Forbidden, "Only a space's members may post, reply and edit in it."),
            "not_moderator" => (
                Code::Forbidden,
                "A viewer may hide only replies under their own post, and posts in a space of which they are an admin. \
                 What the store has hidden, only it can bring back.",
            ),
            "public_of_private" => {
                (Code::Forbidden, "A private user's post cannot be public. Leave audience out.")
            }
            "spaces" => {
                (Code::TooLarge, "A user is a member of at most 1,000 spaces. Remove them from one first.")
            }
            "reply_ttl" => (Code::InvalidOption, "A reply has no ttl: it lasts as long as its parent."),
            "kinds" => {
                (Code::TooLarge, "A post has at most 64 kinds of reaction. Use one of those that it has.")
            }
            "depth" => (Code::TooLarge, "Replies go at most 32 deep. Reply further up the thread."),
            "topics" => (Code::TooLarge, "A user follows at most 1,000 topics. Unfollow one first."),
            "suspended" => (Code::Forbidden, "The user is suspended."),
            "empty" => return empty_post(),
            _ => return Error::internal(rule),
        };
        Error::new(code, message)
    }

    pub fn post_exists(id: &str) -> Error {
        let message = format!("A post has the id {} already. Choose another, or leave it out.", quoted(id));
        Error::new(Code::PostExists, message)
    }
}
