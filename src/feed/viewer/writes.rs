//! Everything that a user can change, each as one [`Write`].

use std::time::Duration;

use async_trait::async_trait;
use serde_json::Value;
use serde_json::value::RawValue;

use super::model::{Actor, PostView};
use super::{Viewer, labels, post_id};
use crate::error::{Code, Error, Result};
use crate::feed::model::{Links, Millis, NewData, NewPost, Post, PostEdit, Space};
use crate::feed::names::{Id, user_id};
use crate::feed::port::refusal;
use crate::feed::rules::{given_time, switch};
use crate::options::Options;

/// Where `now` is `None`, the back end's clock gives the time. A user who is named is not the actor.
#[derive(Clone, Copy)]
pub enum Write<'a> {
    /// Leaves out the mentions of users who do not exist for the author.
    Publish {
        post: &'a NewPost,
        links: &'a Links,
        dates: Dates,
    },
    /// Keeps the post's place and expiry, and sets `edited_at` if anything changes. It is refused if that would leave no
    /// body, and no data but `null`.
    Edit {
        post: &'a str,
        edit: &'a PostEdit,
    },
    /// Takes all beneath the post too.
    Delete {
        post: &'a str,
    },
    React {
        post: &'a str,
        kind: &'a str,
        now: Option<Millis>,
    },
    Unreact {
        post: &'a str,
        kind: &'a str,
    },
    Repost {
        post: &'a str,
        now: Option<Millis>,
    },
    Unrepost {
        post: &'a str,
    },
    /// A viewer who follows a private user makes a request.
    Follow {
        user: &'a str,
        now: Option<Millis>,
    },
    /// A request to follow, whether or not the user is private.
    Request {
        user: &'a str,
        now: Option<Millis>,
    },
    /// Also withdraws a request.
    Unfollow {
        user: &'a str,
    },
    RemoveFollower {
        user: &'a str,
    },
    Accept {
        user: &'a str,
    },
    Reject {
        user: &'a str,
    },
    Block {
        user: &'a str,
    },
    Unblock {
        user: &'a str,
    },
    Mute {
        user: &'a str,
        end: MuteEnd,
    },
    Unmute {
        user: &'a str,
    },
    FollowTopic {
        name: &'a str,
    },
    UnfollowTopic {
        name: &'a str,
    },
    /// Switches a type of notification off, or back on.
    Silence {
        kind: &'a str,
        is_on: bool,
    },
    SetPrivate(bool),
    SetHidden {
        post: &'a str,
        is_hidden: bool,
    },
    /// This and the rest are only for a trusted actor.
    SetSuspended(bool),
    CreateSpace {
        id: &'a str,
        is_private: bool,
        data: Option<&'a RawValue>,
        now: Option<Millis>,
    },
    /// `data` is `None` to leave it as it is.
    UpdateSpace {
        id: &'a str,
        data: Option<&'a NewData>,
    },
    /// Takes its posts and memberships too. One that does not exist is no failure.
    DeleteSpace {
        id: &'a str,
    },
    /// One who is a member already gets this role, and keeps their time of joining.
    AddMember {
        space: &'a str,
        user: &'a str,
        is_admin: bool,
        now: Option<Millis>,
    },
    RemoveMember {
        space: &'a str,
        user: &'a str,
    },
}

/// Only an import gives more than the first.
#[derive(Clone, Copy, Default)]
pub struct Dates {
    pub created_at: Option<Millis>,
    pub edited_at: Option<Millis>,
    pub expires_at: Option<Millis>,
}

impl Dates {
    pub fn at(now: &Value) -> Result<Self> {
        Ok(Self { created_at: given_time(now)?, ..Self::default() })
    }
}

#[derive(Clone, Copy)]
pub enum MuteEnd {
    Never,
    After(Duration),
    At(Millis),
}

#[derive(Default)]
pub struct Outcome {
    pub has_changed: bool,
    /// A follow is waiting for consent.
    pub is_requested: bool,
    /// The post as a viewer then sees it, if they may.
    pub view: Option<PostView>,
    /// The post that the store has published or edited, if there is one.
    pub post: Option<Post>,
    /// The space that has been created or updated.
    pub space: Option<Space>,
}

/// The store's own writes come here too, from a trusted [`Actor`].
///
/// A write fails with `user_not_found` if its actor does not exist. It treats a post or a user whom the actor may not
/// see as one that does not exist, but for blocking and undoing. Undoing needs no post. A refusal changes nothing.
#[async_trait]
pub trait WritePort: Send + Sync {
    async fn write(&self, me: &Actor, write: Write<'_>) -> Result<Outcome>;
}

impl Viewer {
    /// `judge` makes the post, as the store does for its own.
    pub async fn publish(
        &self,
        judge: impl FnOnce() -> Result<(NewPost, Links)>,
        now: &Value,
    ) -> Result<PostView> {
        self.writer()?;
        let (post, links) = &judge()?;
        let view = self.write(Write::Publish { post, links, dates: Dates::at(now)? }).await?.view;
        view.ok_or_else(|| refusal::user_not_found(&post.author))
    }

    pub async fn edit(&self, post: &str, changes: Value) -> Result<PostView> {
        let post = &self.target(post)?;
        self.write_and_view(post, Write::Edit { post, edit: &PostEdit::read(changes, &self.rules)? }).await
    }

    pub async fn delete(&self, post: &str) -> Result<()> {
        let Some(post) = &self.target_to_undo(post)? else { return Ok(()) };
        self.apply(Write::Delete { post }).await
    }

    pub async fn react(&self, post: &str, kind: &Value, now: &Value) -> Result<PostView> {
        let post = &self.target(post)?;
        self.write_and_view(post, Write::React { post, kind: labels::new_kind(kind)?, now: given_time(now)? })
            .await
    }

    pub async fn unreact(&self, post: &str, kind: &Value) -> Result<Option<PostView>> {
        let Some(post) = &self.target_to_undo(post)? else { return Ok(None) };
        Ok(self.write(Write::Unreact { post, kind: labels::kind(kind)? }).await?.view)
    }

    pub async fn repost(&self, post: &str, now: &Value) -> Result<PostView> {
        let post = &self.target(post)?;
        self.write_and_view(post, Write::Repost { post, now: given_time(now)? }).await
    }

    pub async fn unrepost(&self, post: &str) -> Result<Option<PostView>> {
        let Some(post) = &self.target_to_undo(post)? else { return Ok(None) };
        Ok(self.write(Write::Unrepost { post }).await?.view)
    }

    /// Says whether it leaves a request waiting.
    pub async fn follow(&self, user: &str, now: &Value) -> Result<bool> {
        let oneself =
            || Error::new(Code::SelfFollow, "Users cannot follow themselves. Home has their posts.");
        let user = &self.other(user)?.ok_or_else(oneself)?;
        Ok(self.write(Write::Follow { user, now: given_time(now)? }).await?.is_requested)
    }

    pub async fn block(&self, user: &str) -> Result<()> {
        let oneself = || Error::new(Code::Forbidden, "Users cannot block themselves.");
        self.apply(Write::Block { user: &self.other(user)?.ok_or_else(oneself)? }).await
    }

    pub async fn mute(&self, user: &str, options: Value) -> Result<()> {
        let oneself = || Error::new(Code::Forbidden, "Users cannot mute themselves.");
        let user = &self.other(user)?.ok_or_else(oneself)?;
        let mut options = Options::new("mute", options)?;
        let end =
            options.duration_from("for", Duration::from_millis(1))?.map_or(MuteEnd::Never, MuteEnd::After);
        options.finish()?;
        self.apply(Write::Mute { user, end }).await
    }

    /// For a write that ends something between the viewer and a user, and so does nothing if the two are one.
    pub async fn end(&self, user: &str, write: fn(&str) -> Write<'_>) -> Result<()> {
        let Some(user) = self.other(user)? else { return Ok(()) };
        self.apply(write(&user)).await
    }

    pub async fn follow_topic(&self, topic: &Value) -> Result<()> {
        self.apply(Write::FollowTopic { name: labels::new_topic(topic)? }).await
    }

    pub async fn unfollow_topic(&self, topic: &Value) -> Result<()> {
        self.apply(Write::UnfollowTopic { name: labels::topic(topic)? }).await
    }

    pub async fn set_hidden(&self, post: &str, given: Value) -> Result<()> {
        let post = &self.target(post)?;
        self.apply(Write::SetHidden { post, is_hidden: switch("setHidden", "isHidden", given)? }).await
    }

    pub async fn set_private(&self, given: Value) -> Result<()> {
        self.apply(Write::SetPrivate(switch("setPrivate", "isPrivate", given)?)).await
    }

    async fn write(&self, write: Write<'_>) -> Result<Outcome> {
        self.ports.writes.write(self.writer()?, write).await
    }

    async fn apply(&self, write: Write<'_>) -> Result<()> {
        self.write(write).await.map(drop)
    }

    async fn write_and_view(&self, post: &str, write: Write<'_>) -> Result<PostView> {
        self.write(write).await?.view.ok_or_else(|| refusal::post_not_found(post))
    }

    fn target(&self, post: &str) -> Result<Id> {
        self.writer().and_then(|_| post_id(post))
    }

    /// `None` if there can be no such post, which is no failure.
    fn target_to_undo(&self, post: &str) -> Result<Option<Id>> {
        self.writer().map(|_| Id::parse(post).ok())
    }

    /// `None` for the viewer's own id.
    fn other(&self, user: &str) -> Result<Option<Id>> {
        let me = self.writer()?;
        Ok(Some(user_id(user)?).filter(|user| **user != me.id))
    }
}
