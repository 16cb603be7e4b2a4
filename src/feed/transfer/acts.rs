//! The rows of what a user has done as a viewer, or has been made. Replies, topics and mentions are part of a post's row.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::feed::model::Millis;
use crate::feed::names::Id;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Act {
    Reaction,
    Repost,
    /// To follow a private user.
    Request,
    Block,
    Mute,
    /// The following of one.
    Topic,
    Private,
    Suspended,
    /// Of a space.
    Member,
    /// A type of notification is switched off.
    NotificationsOff,
    /// `notify` has used a key.
    NotificationKey,
}

/// The names in an act's row.
pub struct Shape {
    pub name: &'static str,
    pub subject: Option<&'static str>,
    pub kind: Option<&'static str>,
    pub time: Option<&'static str>,
}

impl Act {
    const ALL: [Self; 11] = {
        use Act::*;
        [
            Reaction,
            Repost,
            Request,
            Block,
            Mute,
            Topic,
            Private,
            Suspended,
            Member,
            NotificationsOff,
            NotificationKey,
        ]
    };

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|act| act.shape().name == name)
    }

    pub fn shape(self) -> Shape {
        let (name, subject, kind, time) = match self {
            Self::Reaction => ("reaction", Some("postId"), Some("kind"), Some("createdAt")),
            Self::Repost => ("repost", Some("postId"), None, Some("createdAt")),
            Self::Request => ("request", Some("otherId"), None, Some("createdAt")),
            Self::Block => ("block", Some("otherId"), None, None),
            Self::Mute => ("mute", Some("otherId"), None, Some("until")),
            Self::Topic => ("topic", Some("topic"), None, None),
            Self::Private => ("private", None, None, None),
            Self::Suspended => ("suspended", None, None, None),
            Self::Member => ("member", Some("spaceId"), Some("role"), Some("createdAt")),
            Self::NotificationsOff => ("notificationsOff", None, Some("notificationType"), None),
            Self::NotificationKey => {
                ("notificationKey", Some("key"), Some("notificationType"), Some("createdAt"))
            }
        };
        Shape { name, subject, kind, time }
    }
}

pub struct ActRow {
    pub act: Act,
    pub user: Id,
    /// What [`Shape::subject`] names, or else empty.
    pub subject: Id,
    /// Likewise.
    pub kind: String,
    pub time: Option<Millis>,
}

impl ActRow {
    pub fn other_user(&self) -> Option<&Id> {
        matches!(self.act, Act::Request | Act::Block | Act::Mute).then_some(&self.subject)
    }
}

impl Serialize for ActRow {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (shape, mut row) = (self.act.shape(), serializer.serialize_map(None)?);
        let texts = [
            (Some("type"), shape.name),
            (Some("userId"), &self.user),
            (shape.subject, &self.subject),
            (shape.kind, &self.kind),
        ];
        for (name, text) in texts {
            name.map(|name| row.serialize_entry(name, text)).transpose()?;
        }
        shape.time.zip(self.time).map(|(name, time)| row.serialize_entry(name, &time)).transpose()?;
        row.end()
    }
}
