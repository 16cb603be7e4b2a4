//! Every write, whether a viewer, the store or an import makes it. Each commits in one script, and with one shard that
//! is the whole write. `docs/internals/storage-feeds.md` has the keys and the order of steps.

mod cleanup;
mod clearing;
mod posts;
mod reservations;
mod spaces;
mod users;

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::value::RawValue;
use serde_json::{Value, json};

pub use self::clearing::Clearing;
pub use self::reservations::{HANDLE, Name};
use super::calls::{Call, Calls};
use super::reads::Reads;
use super::reply::{Reply, Status, data_text, optional};
use super::shards::{Shard, Shards};
use crate::backend::redis::lua::feed_writes as lua;
use crate::backend::redis::script::Script;
use crate::duration::millis;
use crate::error::{Code, Error, Result};
use crate::feed::viewer::{Actor, MuteEnd, Outcome, Role, Write, WritePort};
use crate::feed::{Millis, kind_key, kind_spelling, refusal, topic_key};

pub struct Writes {
    shards: Shards,
    calls: Calls,
    reads: Arc<Reads>,
}

/// Where the script of a write runs.
#[derive(Clone, Copy)]
enum Target<'a> {
    /// In the post's shard. The post must be there.
    Post(&'a str),
    /// The same, for undoing, which needs no post.
    AnyPost(&'a str),
    /// In the shard of the one who is followed.
    Followee(&'a str),
    /// In the shard of this id, from where the change is copied to all others (`lua/lib/copies.lua`).
    Everywhere(&'a str),
}

#[async_trait]
impl WritePort for Writes {
    async fn write(&self, me: &Actor, write: Write<'_>) -> Result<Outcome> {
        use Target::{AnyPost, Everywhere, Followee, Post};
        let own = &*me.id;
        let topic = |name, is_on| json!({ "key": topic_key(name), "name": name, "isOn": is_on });
        let (script, target, options) = match write {
            Write::Publish { post, links, dates } => return self.publish(me, post, links, dates).await,
            Write::Edit { post, edit } => return self.edit(me, post, edit).await,
            Write::Delete { post } => return self.delete(me, post).await,
            Write::React { post, kind, now } => (
                &lua::REACT,
                Post(post),
                json!({ "key": kind_key(kind), "spelling": kind_spelling(kind), "now": now }),
            ),
            Write::Unreact { post, kind } => (&lua::UNREACT, AnyPost(post), json!({ "key": kind_key(kind) })),
            Write::Repost { post, now } => {
                (&lua::REPOST, Post(post), json!({ "now": self.enrol(own, now).await? }))
            }
            Write::Unrepost { post } => (&lua::UNREACT, AnyPost(post), json!({ "key": "" })),
            Write::Follow { user, now } => (
                &lua::FOLLOW,
                Followee(user),
                json!({ "user": user, "now": now, "isUndated": me.role == Role::Import }),
            ),
            Write::Request { user, now } => {
                (&lua::FOLLOW, Followee(user), json!({ "user": user, "now": now, "isRequest": true }))
            }
            Write::Unfollow { user } => (&lua::UNFOLLOW, Followee(user), json!({ "user": user })),
            Write::RemoveFollower { user } => {
                (&lua::UNFOLLOW, Followee(own), json!({ "user": user, "isFollower": true }))
            }
            Write::Accept { user } => {
                (&lua::DECIDE_REQUEST, Followee(own), json!({ "user": user, "isAccepted": true }))
            }
            Write::Reject { user } => (&lua::DECIDE_REQUEST, Followee(own), json!({ "user": user })),
            Write::Block { user } => (&lua::BLOCK, Everywhere(own), json!({ "user": user, "isOn": true })),
            Write::Unblock { user } => (&lua::BLOCK, Everywhere(own), json!({ "user": user })),
            Write::Mute { user, end } => {
                let (length, ends_at) = match end {
                    MuteEnd::Never => (None, None),
                    MuteEnd::After(length) => (Some(millis(length)), None),
                    MuteEnd::At(time) => (None, Some(time)),
                };
                (
                    &lua::MUTE,
                    Everywhere(own),
                    json!({ "user": user, "isOn": true, "length": length, "endsAt": ends_at }),
                )
            }
            Write::Unmute { user } => (&lua::MUTE, Everywhere(own), json!({ "user": user })),
            Write::FollowTopic { name } => (&lua::FOLLOW_TOPIC, Everywhere(own), topic(name, true)),
            Write::UnfollowTopic { name } => (&lua::FOLLOW_TOPIC, Everywhere(own), topic(name, false)),
            Write::Silence { kind, is_on } => {
                (&lua::SILENCE, Everywhere(own), json!({ "type": kind, "isOn": is_on }))
            }
            Write::SetHidden { post, is_hidden } => (&lua::HIDE, Post(post), json!({ "isOn": is_hidden })),
            Write::SetSuspended(is_on) => (&lua::SUSPEND, Everywhere(own), json!({ "isOn": is_on })),
            Write::CreateSpace { id, is_private, data, now } => {
                let options = json!({ "isPrivate": is_private, "data": data.map(RawValue::get), "now": now });
                return self.write_space(me, &lua::CREATE_SPACE, id, options).await;
            }
            Write::UpdateSpace { id, data } => {
                let options = json!({ "data": data.map(|data| data_text(data.as_deref())) });
                return self.write_space(me, &lua::UPDATE_SPACE, id, options).await;
            }
            Write::DeleteSpace { id } => return self.delete_space(me, id).await,
            Write::AddMember { space, user, is_admin, now } => {
                let options =
                    json!({ "user": user, "role": if is_admin { "admin" } else { "member" }, "now": now });
                return self.write_space(me, &lua::SET_MEMBER, space, options).await;
            }
            Write::RemoveMember { space, user } => {
                return self.write_space(me, &lua::SET_MEMBER, space, json!({ "user": user })).await;
            }
            Write::SetPrivate(is_on) => (&lua::SET_PRIVATE, Everywhere(own), json!({ "isOn": is_on })),
        };
        let is_plain = matches!(write, Write::Follow { .. } | Write::Unfollow { .. });
        self.run(Call::write(me, script, &[]).with(&options).plain_if(is_plain), target).await
    }
}

impl Writes {
    pub fn new(calls: &Calls, reads: &Arc<Reads>) -> Self {
        Self { shards: calls.shards.clone(), calls: calls.clone(), reads: reads.clone() }
    }

    async fn run(&self, call: Call<'_>, target: Target<'_>) -> Result<Outcome> {
        let mut reply = match target {
            Target::Post(id) | Target::AnyPost(id) => {
                let (reply, _) = self.calls.ask_post(id, call).await?;
                return match (reply.status, target) {
                    (Status::Missing, Target::Post(_)) => Err(refusal::post_not_found(id)),
                    _ if call.me.role == Role::Viewer => self.with_post(call.me, reply).await,
                    _ => Ok(outcome_of(&reply)),
                };
            }
            Target::Followee(id) => self.calls.ask(self.shards.of(id), call).await?,
            Target::Everywhere(id) => self.commit_and_copy(id, call).await?,
        };
        Ok(Outcome { is_requested: reply.has_more() && reply.flag()?, ..outcome_of(&reply) })
    }

    /// The copying follows even if nothing has changed, so a repeat finishes what a failure left.
    async fn commit_and_copy(&self, id: &str, call: Call<'_>) -> Result<Reply> {
        let reply = self.calls.ask(self.shards.of(id), call).await?;
        let state = "The change is stored, but may not hold everywhere yet. It will shortly, or when the call is repeated.";
        self.copy_changes(self.shards.of(id), call.me.role)
            .await
            .map_err(|cause| unfinished(state, cause))?;
        Ok(reply)
    }

    /// For a reply that has the view for a viewer, or else the post.
    async fn with_post(&self, me: &Actor, mut reply: Reply) -> Result<Outcome> {
        let outcome = outcome_of(&reply);
        Ok(match me.role {
            Role::Viewer => Outcome { view: self.reads.view_in(reply).await?, ..outcome },
            _ => Outcome { post: reply.has_more().then(|| reply.post()).transpose()?, ..outcome },
        })
    }

    /// Comes before a repost, and gives the time that this must have.
    async fn enrol(&self, reposter: &str, now: Option<Millis>) -> Result<Option<Millis>> {
        if self.shards.is_single() {
            return Ok(now);
        }
        self.calls.open_to_viewers().await?;
        self.shards
            .of(reposter)
            .run(&lua::ENROL_REPOSTER, (reposter, optional(now)))
            .await?
            .number()
            .map(Some)
    }

    /// Runs a script of the store's own upkeep, which may append events.
    async fn maintain(&self, shard: &Shard, script: &'static Script, options: &Value) -> Result<Reply> {
        self.calls.ask(shard, Call::write(&Actor::store(""), script, &[]).with(options).plain_if(true)).await
    }
}

fn outcome_of(reply: &Reply) -> Outcome {
    Outcome { has_changed: reply.status == Status::Ok, ..Outcome::default() }
}

/// For a failure after a write has committed.
fn unfinished(state: &str, cause: Error) -> Error {
    Error::new(Code::OutcomeUnknown, format!("{state} The cause: {cause}")).retryable(true)
}
