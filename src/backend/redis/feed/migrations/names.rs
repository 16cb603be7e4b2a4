//! Version 6 keeps handles, topics and kinds of reaction under keys that have no sign and no invisible character.
//!
//! Topics that come to share a key are merged, and so are a post's kinds. Users cannot be merged: one whose new key
//! is taken stays under the old one, which `Handle::resolve` finds.

use futures_util::FutureExt;

use super::{Migration, Step, lua};
use crate::backend::redis::feed::calls::Call;
use crate::backend::redis::feed::reply::Status;
use crate::backend::redis::feed::writes::{HANDLE, Name};
use crate::error::Result;
use crate::feed::viewer::Actor;
use crate::feed::{handle_key, kind_key, kind_spelling, topic_key};

pub const MIGRATION: Migration = Migration {
    version: 6,
    first: None,
    kinds: &["account", "topic", "topics", "counts", "uncopied"],
    visit: |step, names| visit(step, names).boxed(),
};

async fn visit(step: &Step<'_>, mut names: Vec<String>) -> Result<()> {
    while !names.is_empty() {
        let mut reply = step.run(&lua::FIND_NAMES, &names).await?;
        if reply.status == Status::Unchanged {
            break;
        }
        names.drain(..reply.number::<usize>()?);
        let mut topics = Vec::new();
        for (what, owner, old) in reply.rest(|reply| Ok((reply.text()?, reply.text()?, reply.text()?)))? {
            match what.as_str() {
                "handle" => move_handle(step, &owner, &old).await?,
                "kind" => merge_kind(step, owner, old).await?,
                _ => {
                    let new = topic_key(&old);
                    if new != old {
                        topics.extend([what, owner, old, new]);
                    }
                }
            }
        }
        // Lua can unpack only some thousands of values.
        for batch in topics.chunks(4 * 250) {
            step.repeat(&lua::MERGE_TOPICS, batch.to_vec()).await?;
        }
    }
    Ok(())
}

async fn move_handle(step: &Step<'_>, user: &str, old: &str) -> Result<()> {
    let new = handle_key(old);
    if new != old {
        let (name, actor) = (Name { kind: HANDLE, text: &new, owner: user, parent: None }, Actor::import(""));
        let call = Call::write(&actor, &lua::MOVE_HANDLE, &[]).plain_if(true);
        let options = serde_json::json!({ "id": user, "oldKey": old, "key": new });
        let mut reply = step.writes.commit_named(&name, call, options).await?;
        if reply.status == Status::Ok && reply.has_more() {
            step.writes.release(HANDLE, &[(old, &reply.text()?)]).await?;
        }
    }
    Ok(())
}

async fn merge_kind(step: &Step<'_>, generation: String, old: String) -> Result<()> {
    let (key, spelling) = (kind_key(&old), kind_spelling(&old));
    if key == old {
        Ok(())
    } else {
        step.repeat(&lua::MERGE_KIND, vec![generation, old, key, spelling]).await
    }
}
