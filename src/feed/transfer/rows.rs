//! The rows of an export or an import.

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::acts::{Act, ActRow};
use super::notifications::NotificationRow;
use crate::error::quoted;
use crate::feed::model::{Audience, Hider, Links, Millis, NewUser, Post, Side, Space};
use crate::feed::names::Id;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Row {
    User(UserRow),
    Follow(FollowRow),
    Post(PostRow),
    Space(SpaceRow),
    Notification(NotificationRow),
    #[serde(untagged)]
    Act(ActRow),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UserRow {
    #[serde(flatten)]
    pub user: NewUser,
    pub created_at: Option<Millis>,
}

/// The two users differ.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FollowRow {
    pub follower_id: Id,
    pub followee_id: Id,
    /// `None` if it is not known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub created_at: Option<Millis>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PostRow {
    pub id: Id,
    pub author_id: Id,
    pub body: String,
    pub created_at: Option<Millis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edited_at: Option<Millis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_at: Option<Millis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Box<RawValue>>,
    #[serde(flatten, serialize_with = "with_visibility")]
    pub links: Links,
}

/// A post's own JSON leaves out who may see it, which a row must have.
fn with_visibility<S: Serializer>(links: &Links, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Whole<'a> {
        #[serde(flatten)]
        links: &'a Links,
        #[serde(skip_serializing_if = "Option::is_none")]
        audience: Option<&'a Audience>,
        #[serde(skip_serializing_if = "Option::is_none")]
        hidden_by: Option<&'a str>,
    }
    Whole { links, audience: links.audience.as_ref(), hidden_by: links.hidden_by.map(Hider::name) }
        .serialize(serializer)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SpaceRow {
    pub id: Id,
    pub is_private: bool,
    pub created_at: Option<Millis>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub data: Option<Box<RawValue>>,
}

impl Row {
    /// The users who must exist before the row can be stored.
    pub(super) fn users(&self) -> impl Iterator<Item = &Id> {
        let users = match self {
            Self::User(_) | Self::Space(_) => [None, None],
            Self::Follow(follow) => [Some(&follow.follower_id), Some(&follow.followee_id)],
            Self::Post(post) => [Some(&post.author_id), None],
            Self::Act(act) => [Some(&act.user), act.other_user()],
            Self::Notification(group) => [Some(&group.user_id), None],
        };
        users.into_iter().flatten()
    }

    /// A post's mentions and a notification's actors. They must exist too, but an export can do without them.
    pub(super) fn mentions(&self) -> impl Iterator<Item = Id> {
        let actors = if let Self::Notification(group) = self { &group.actors[..] } else { &[] };
        let mentions = self.as_post().into_iter().flat_map(|post| &post.links.mentions);
        mentions.cloned().map(Id::stored).chain(actors.iter().map(|actor| actor.id.clone()))
    }

    /// The post that must exist before the row can be stored.
    pub(super) fn needed_post(&self) -> Option<&str> {
        match self {
            Self::Post(post) => post.links.reply_to.as_deref(),
            Self::Act(ActRow { act: Act::Reaction | Act::Repost, subject, .. }) => Some(subject),
            Self::Notification(group) => group.post_id.as_deref(),
            _ => None,
        }
    }

    /// Likewise.
    pub(super) fn needed_space(&self) -> Option<&str> {
        match self {
            Self::Post(PostRow { links: Links { audience: Some(Audience::Space(id)), .. }, .. }) => Some(id),
            Self::Act(ActRow { act: Act::Member, subject, .. }) => Some(subject),
            _ => None,
        }
    }

    pub(super) fn as_user(&self) -> Option<&UserRow> {
        if let Self::User(user) = self { Some(user) } else { None }
    }

    pub(super) fn as_post(&self) -> Option<&PostRow> {
        if let Self::Post(post) = self { Some(post) } else { None }
    }

    /// For a person who reads which rows were skipped.
    pub(super) fn name(&self) -> String {
        let (kind, first, second) = match self {
            Self::User(row) => ("user", &row.user.id, None),
            Self::Follow(row) => ("follow", &row.follower_id, Some(&row.followee_id)),
            Self::Post(row) => ("post", &row.id, None),
            Self::Space(row) => ("space", &row.id, None),
            Self::Notification(row) => ("notification for", &row.user_id, None),
            Self::Act(row) => {
                (row.act.shape().name, &row.user, row.act.shape().subject.map(|_| &row.subject))
            }
        };
        match second {
            Some(second) => format!("{kind} of {} by {}", quoted(second), quoted(first)),
            None => format!("{kind} {}", quoted(first)),
        }
    }

    /// What the row would be the only one of its type to hold. The order of two rows that share any of it matters.
    pub(super) fn names(&self) -> impl Iterator<Item = [&str; 2]> {
        let names = match self {
            Self::User(UserRow { user, .. }) => {
                [Some([&user.id, ""]), (!user.handle.is_empty()).then(|| ["", user.handle.key()])]
            }
            Self::Follow(follow) => [Some([&*follow.follower_id, &follow.followee_id]), None],
            Self::Post(post) => [Some([&post.id, ""]), None],
            Self::Space(space) => [Some([&space.id, ""]), None],
            Self::Act(act) => [Some([&*act.user, &act.subject]), None],
            Self::Notification(group) => [Some([&*group.user_id, group.subject()]), None],
        };
        names.into_iter().flatten()
    }

    /// The name of a row of its own type that must be stored before it.
    pub(super) fn needs(&self) -> Option<[&str; 2]> {
        Some([self.as_post()?.links.reply_to.as_deref()?, ""])
    }

    /// A follow that a back end has read, with `other` on that side of `user`.
    pub fn follow(user: &str, side: Side, other: String, created_at: Option<Millis>) -> Self {
        let (user, other) = (Id::stored(user.to_owned()), Id::stored(other));
        let (follower_id, followee_id) = match side {
            Side::Followers => (other, user),
            Side::Following => (user, other),
        };
        Self::Follow(FollowRow { follower_id, followee_id, created_at })
    }

    /// A space that a back end has read.
    pub fn space(Space { id, is_private, created_at, data }: Space) -> Self {
        Self::Space(SpaceRow { id: Id::stored(id), is_private, created_at: Some(created_at), data })
    }

    /// A post that a back end has read.
    pub fn post(post: Post, expires_at: Option<Millis>) -> Self {
        Self::Post(PostRow {
            id: Id::stored(post.id),
            author_id: Id::stored(post.author_id),
            body: post.body,
            created_at: Some(post.created_at),
            edited_at: post.edited_at,
            expires_at,
            data: post.data,
            links: post.links,
        })
    }
}
