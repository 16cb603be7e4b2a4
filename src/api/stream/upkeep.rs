//! The requests about dead letters, statistics and trimming.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::GroupOf;
use crate::api::gateway::Gateway;
use crate::api::router::Router;
use crate::error::Result;
use crate::options::Options;
use crate::packed::Packer;
use crate::stream::message::EntryPacker;
use crate::stream::upkeep::{self, DEFAULT_PAGE, Fate, Keep, LetterPort, MAX_PAGE};
use crate::stream::{EntryId, check_name};

/// Beside it, packed: the letters' entries.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Letters {
    deaths: Vec<Death>,
    /// What to ask for next, if the page may have stopped early.
    rest: Option<RestOfPage>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Death {
    error: String,
    attempts: u32,
    failed_at: u64,
    details: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct RestOfPage {
    after: String,
    limit: usize,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct Removal {
    of: GroupOf,
    /// `None` for all.
    ids: Option<Vec<String>>,
    replays: bool,
}

pub fn routes(router: &mut Router) {
    router.call("stream.stats", |gateway, stream: String| async move {
        check_name(&stream)?;
        gateway.backend()?.upkeep().stats(&stream).await
    });

    router.call("stream.trimAcknowledged", |gateway, stream: String| async move {
        check_name(&stream)?;
        upkeep::trim_acknowledged(&*gateway.backend()?.upkeep(), &stream, Keep::Nothing).await
    });

    router.call("stream.countLetters", |gateway, of: GroupOf| async move {
        letters(&gateway, &of)?.count().await
    });

    router.call_packed("stream.listLetters", list);

    router.call("stream.removeLetters", |gateway, Removal { of, ids, replays }| async move {
        let ids = ids.map(super::operating::read_ids).transpose()?;
        let fate = if replays { Fate::Replay } else { Fate::Purge };
        upkeep::remove_letters(&*letters(&gateway, &of)?, ids.as_deref(), fate).await
    });
}

fn letters(gateway: &Gateway, of: &GroupOf) -> Result<Box<dyn LetterPort>> {
    check_name(&of.stream)?;
    Ok(gateway.backend()?.upkeep().letters(&of.stream, &of.group))
}

async fn list(
    gateway: Arc<Gateway>,
    (of, page): (GroupOf, Value),
    _: Vec<u8>,
) -> Result<(Letters, Option<Packer>)> {
    let mut page = Options::new("a list of dead letters", page)?;
    let limit = page.integer("limit", 1..=MAX_PAGE)?.unwrap_or(DEFAULT_PAGE) as usize;
    let after = page.text("after")?.map(|id| EntryId::from_user(&id)).transpose()?;
    page.finish()?;

    let listed = letters(&gateway, &of)?.list(after.unwrap_or(EntryId::ZERO), limit).await?;
    let rest = listed
        .last()
        .filter(|_| listed.len() < limit)
        .map(|last| RestOfPage { after: last.entry.id.to_string(), limit: limit - listed.len() });
    let packed = EntryPacker::pack(listed.iter().map(|letter| &letter.entry));
    let deaths = listed.into_iter().map(|letter| Death {
        error: letter.error,
        attempts: letter.attempts,
        failed_at: letter.failed_at,
        details: letter.details,
    });
    Ok((Letters { deaths: deaths.collect(), rest }, Some(packed)))
}
