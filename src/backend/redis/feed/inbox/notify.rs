//! The application's own notifications. They lie in their user's shard, so that one group can have posts of any.

use futures_util::future::try_join_all;
use serde_json::json;

use super::{Inbox, lua};
use crate::backend::redis::feed::calls::Call;
use crate::backend::redis::feed::reply::{Status, data_text};
use crate::error::Result;
use crate::feed::viewer::{Actor, NewNotification, Role};
use crate::feed::{Id, refusal};

const USERS_PER_SCRIPT: usize = 50;

impl Inbox {
    pub(super) async fn add_notification(&self, users: &[Id], notification: &NewNotification) -> Result<()> {
        let NewNotification { kind, group, key, actor, post, data } = notification;
        let mut options = json!({ "type": kind, "group": format!("app:{group}") });
        let mut users: Vec<String> = users.iter().map(|id| id.to_string()).collect();
        if let Some(key) = key {
            options["key"] = format!("{kind}\t{key}").into();
        }
        if let Some(post) = post {
            let link;
            (link, users) = self.viewers_of(post, &users).await?;
            options["post"] = link.into();
        }

        let mut batches = Vec::new();
        for shard in self.shards.all() {
            let own: Vec<&str> =
                users.iter().map(|id| &**id).filter(|id| self.shards.of(id) == shard).collect();
            for batch in own.chunks(USERS_PER_SCRIPT) {
                options["users"] = batch.into();
                batches.push((shard, options.clone()));
            }
        }
        let me = Actor { id: actor.as_deref().unwrap_or_default().to_owned(), role: Role::Store };
        let args = [data_text(data.as_deref())];
        let call = Call::write(&me, &lua::NOTIFY, &args);
        let writes: Vec<_> =
            batches.iter().map(|(shard, options)| self.calls.ask(shard, call.with(options))).collect();
        try_join_all(writes).await.map(drop)
    }

    /// The post's link (`lua/lib/groups.lua`), and those of the users who see it.
    async fn viewers_of(&self, post: &str, users: &[String]) -> Result<(String, Vec<String>)> {
        let (visitor, mut link, mut viewers) = (Actor::default(), String::new(), Vec::new());
        for batch in users.chunks(USERS_PER_SCRIPT) {
            let options = json!({ "users": batch });
            let call = Call::read(&visitor, &lua::VIEWERS_OF, &[]).with(&options);
            let (mut reply, _) = self.calls.ask_post(post, call).await?;
            if reply.status == Status::Missing {
                return Err(refusal::post_not_found(post));
            }
            link = reply.text()?;
            viewers.extend(reply.list()?);
        }
        Ok((link, viewers))
    }
}
