//! Users as a viewer sees them, added up from the parts that `lua/lib/profiles.lua` writes.

use futures_util::future::try_join_all;
use serde_json::json;

use super::Reads;
use super::rounds::Round;
use super::views::PER_SCRIPT;
use crate::backend::redis::feed::reply::Reply;
use crate::backend::redis::lua::feed_reads as lua;
use crate::error::Result;
use crate::feed::viewer::{Actor, Relationship, UserView};
use crate::feed::{FollowCounts, Handle};

/// What some shards know of a user.
#[derive(Default)]
pub(super) struct Part {
    following: u64,
    follows_me: bool,
    /// The rest, if the user's own shard is among them.
    view: Option<UserView>,
}

impl Part {
    fn add(&mut self, other: Self) {
        self.following += other.following;
        self.follows_me |= other.follows_me;
        self.view = self.view.take().or(other.view);
    }

    /// For the parts of all shards together.
    pub fn whole(self) -> Option<UserView> {
        let mut view = self.view?;
        (view.counts.following, view.viewer.followed_by) = (self.following, self.follows_me);
        Some(view)
    }
}

impl Reply {
    pub(super) fn profile_part(&mut self) -> Result<Part> {
        let mut part = Part { following: self.number()?, follows_me: self.flag()?, view: None };
        if self.flag()? {
            part.view = Some(UserView {
                user: self.user()?,
                is_private: self.flag()?,
                counts: FollowCounts { following: 0, followers: self.number()? },
                viewer: Relationship {
                    following: self.flag()?,
                    followed_by: false,
                    requested: self.flag()?,
                    muted: self.flag()?,
                    blocked: self.flag()?,
                },
            });
        }
        Ok(part)
    }
}

impl Reads {
    /// One for each id.
    pub(super) async fn find_profiles(&self, me: &Actor, ids: &[&str]) -> Result<Vec<Option<UserView>>> {
        let rounds = ids.chunks(PER_SCRIPT).map(|ids| async move {
            let (options, inputs) =
                (json!({ "ids": ids }), self.inputs(ids.iter().map(|id| (*id, json!(id)))));
            let round = Round::new(me, &lua::GET_PROFILES, &options).with_inputs(&inputs);
            let mut sums: Vec<Part> = ids.iter().map(|_| Part::default()).collect();
            for (_, mut reply) in self.rounds.ask(round, self.all_shards()).await? {
                for sum in &mut sums {
                    sum.add(reply.profile_part()?);
                }
            }
            Ok(sums)
        });
        let sums: Result<Vec<_>> = try_join_all(rounds.collect::<Vec<_>>()).await;
        Ok(sums?.into_iter().flatten().map(Part::whole).collect())
    }

    pub(super) async fn find_profile_by_handle(
        &self,
        me: &Actor,
        handle: &Handle,
    ) -> Result<Option<UserView>> {
        let handle = handle.resolve(|key| self.find_handle(key)).await?;
        if self.shards.is_single() {
            let options = json!({ "handle": handle.key() });
            let round = Round::new(me, &lua::GET_PROFILES, &options);
            let Some((_, reply)) = self.rounds.ask(round, self.all_shards()).await?.pop() else {
                return Ok(None);
            };
            return Ok(reply.rest(Reply::profile_part)?.pop().and_then(Part::whole));
        }
        // An id that nobody has still shows whether the actor exists.
        let id = self.find_handle(handle.key()).await?.map(|user| user.id).unwrap_or_default();
        Ok(self.find_profiles(me, &[&id]).await?.pop().flatten())
    }
}
