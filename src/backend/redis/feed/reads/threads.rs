//! A thread, which lies whole in one shard. `lua/thread.lua` reads it.

use serde_json::json;

use super::Reads;
use super::views::{drop_unfetched_of_view, people_in_view};
use super::window::{place_json, read_entry};
use crate::backend::redis::feed::calls::Call;
use crate::backend::redis::feed::reply::{Reply, Status};
use crate::backend::redis::lua::feed_reads as lua;
use crate::backend::redis::reply::unexpected;
use crate::error::Result;
use crate::feed::viewer::{Actor, FlatThread, ThreadQuery};

impl Reads {
    pub(super) async fn read_thread(
        &self,
        me: &Actor,
        id: &str,
        query: &ThreadQuery,
    ) -> Result<Option<FlatThread>> {
        let mut task = json!({ "id": id, "depth": query.depth, "wanted": query.limit });
        if let Some(start) = &query.start {
            task["start"] = place_json(start);
        }
        let progress = json!({ "queue": [task], "room": query.room });
        let mut options =
            json!({ "sort": query.sort, "limit": query.limit, "isFirst": true, "progress": progress });
        let mut thread = FlatThread::default();
        loop {
            let (mut reply, _) =
                self.calls.ask_post(id, Call::read(me, &lua::THREAD, &[]).with(&options)).await?;
            if reply.status == Status::Missing {
                return Ok(None);
            }
            let progress = reply.text()?;
            thread.with_more.extend(reply.list()?);
            thread.lineage.extend(reply.nested()?.rest(Reply::view)?);
            thread.replies.extend(reply.rest(|reply| read_entry(reply, |reply, _| reply.view()))?);
            if progress.is_empty() {
                break;
            }
            options["isFirst"] = false.into();
            options["progress"] =
                serde_json::from_str(&progress).map_err(|_| unexpected("a thread's progress"))?;
        }

        let views = thread.lineage.iter_mut().chain(thread.replies.iter_mut().map(|entry| &mut entry.item));
        self.fetch_users(views.flat_map(people_in_view).collect()).await?;
        thread.replies.retain_mut(|entry| drop_unfetched_of_view(&mut entry.item));
        Ok(thread.lineage.iter_mut().all(drop_unfetched_of_view).then_some(thread))
    }
}
