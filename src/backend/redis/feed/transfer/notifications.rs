//! The rows of an inbox. `inbox/lua/lib/groups.lua` says what is stored.

use serde_json::json;

use super::Transfer;
use crate::backend::redis::feed::calls::Call;
use crate::backend::redis::feed::reads::time_of;
use crate::backend::redis::feed::reply::{Reply, Status, data_text, optional};
use crate::backend::redis::lua::feed_transfer as lua;
use crate::error::Result;
use crate::feed::Id;
use crate::feed::transfer::{ActRow, ActorRow, Fate, NotificationRow};
use crate::feed::viewer::Actor;

impl Transfer {
    pub async fn store_group(&self, row: &NotificationRow) -> Result<Fate> {
        let stamp =
            |actor: &ActorRow| format!("{}{}", if actor.is_withdrawn { "-" } else { "" }, actor.order);
        let mut options = json!({
            "type": if row.is_the_applications() { "app" } else { &row.notification_type },
            "subject": row.subject(),
            "at": row.at.to_string(),
            "stamp": row.order.to_string(),
            "isUnread": row.is_unread,
            "showsWithoutActors": row.shows_without_actors,
            "actors": Vec::from_iter(row.actors.iter().map(|actor| &*actor.id)),
            "stamps": Vec::from_iter(row.actors.iter().map(stamp)),
        });
        if let Some(id) = row.post_id.as_ref().filter(|_| row.is_the_applications()) {
            let Some(post) = self.reads.find_post(id).await? else { return Ok(Fate::expired()) };
            options["link"] = format!("{}\t{}\t{}", post.id, post.author_id, post.created_at).into();
        }
        let (me, args) =
            (Actor::import(&row.user_id), [&row.notification_type, data_text(row.data.as_deref())]);
        let call = Call::write(&me, &lua::IMPORT_GROUP, &args).with(&options);
        let reply = if row.is_about_a_post() {
            self.calls.ask_post(row.subject(), call).await?.0
        } else {
            let followee = if row.notification_type == "follow_accepted" { row.subject() } else { &me.id };
            self.calls.ask(self.shards.of(followee), call).await?
        };
        Ok(match reply.status {
            Status::Ok => Fate::Added,
            Status::Unchanged => Fate::Existing,
            Status::Again => Fate::Skipped("Its order lies in the future.".to_owned()),
            _ => Fate::Skipped("Its post is gone, or could not have caused it.".to_owned()),
        })
    }

    pub async fn store_key(&self, row: &ActRow) -> Result<Fate> {
        let (me, key) = (Actor::import(&row.user), format!("{}\t{}", row.kind, &*row.subject));
        let args = [&*key, &optional(row.time)];
        let reply = self.calls.ask(self.shards.of(&me.id), Call::write(&me, &lua::IMPORT_KEY, &args)).await?;
        Self::fate_of(Ok(reply.status == Status::Ok))
    }
}

/// What `export-inbox.lua` wrote.
pub fn read_group(reply: &mut Reply, user: &str) -> Result<NotificationRow> {
    let actor = |[id, score]: &[String; 2]| {
        let stamp = time_of(score)?;
        Ok(ActorRow { id: Id::stored(id.clone()), order: stamp.unsigned_abs(), is_withdrawn: stamp < 0 })
    };
    let if_any = |text: String| Some(text).filter(|text| !text.is_empty());
    Ok(NotificationRow {
        user_id: Id::stored(user.to_owned()),
        notification_type: reply.text()?,
        data: reply.data()?,
        post_id: if_any(reply.text()?).map(Id::stored),
        group: if_any(reply.text()?),
        at: reply.number()?,
        order: time_of(&reply.text()?)?.unsigned_abs(),
        is_unread: reply.flag()?,
        shows_without_actors: reply.flag()?,
        actors: reply.list()?.as_chunks().0.iter().map(actor).collect::<Result<_>>()?,
    })
}
