//! The requests of `client.group()`.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::GroupOf;
use crate::api::gateway::Gateway;
use crate::api::router::Router;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::packed::Packer;
use crate::stream::message::EntryPacker;
use crate::stream::operating::{self, EntryStatus, Facts, Marks, OperatorPort, Page, Position, State};
use crate::stream::port::Start;
use crate::stream::upkeep::{DEFAULT_PAGE, MAX_OFFSET, MAX_PAGE};
use crate::stream::{EntryId, check_name};

const LISTED_STATES: [(&str, State); 5] = [
    ("unread", State::Unread),
    ("running", State::Running),
    ("retrying", State::Retrying),
    ("held", State::Held),
    ("dead", State::Dead),
];

/// Beside it, packed: the entries that still have a body.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
struct EntryStatuses {
    /// Each with its id.
    facts: Vec<(String, Facts)>,
    /// The id to go on after and how many more are wanted, if the page has stopped early.
    rest: Option<(String, usize)>,
}

pub fn routes(router: &mut Router) {
    router.call_packed("stream.listEntries", list);
    router.call_packed("stream.explain", |gateway, (of, id): (GroupOf, String), _| async move {
        Ok(pack(vec![operating::explain(&*port(&gateway, &of)?, EntryId::from_user(&id)?).await?], None))
    });
    router.call("stream.retryNow", |gateway, (of, ids): (GroupOf, Option<Vec<String>>)| async move {
        operating::retry_now(&*port(&gateway, &of)?, ids.map(read_ids).transpose()?.as_deref()).await
    });
    router.call("stream.removeEntries", |gateway, (of, ids): (GroupOf, Vec<String>)| async move {
        operating::remove(&*port(&gateway, &of)?, &read_ids(ids)?).await
    });
    router.call("stream.setPaused", |gateway, (of, is_paused): (GroupOf, bool)| async move {
        port(&gateway, &of)?.set_paused(is_paused).await
    });
    router.call("stream.seek", |gateway, (of, to): (GroupOf, String)| async move {
        port(&gateway, &of)?.seek(Position::Id(Start::from_user(&to)?)).await
    });
    router.call("stream.seekTime", |gateway, (of, ms): (GroupOf, u64)| async move {
        port(&gateway, &of)?.seek(Position::Time(ms)).await
    });
    router.call(
        "stream.destroyGroup",
        |gateway, of: GroupOf| async move { port(&gateway, &of)?.destroy().await },
    );
    router.call("stream.markRunning", |gateway, (of, marks): (GroupOf, Marks)| async move {
        port(&gateway, &of)?.mark_running(&marks).await
    });
}

fn port(gateway: &Gateway, of: &GroupOf) -> Result<Box<dyn OperatorPort>> {
    check_name(&of.stream)?;
    Ok(gateway.backend()?.upkeep().operator(&of.stream, &of.group))
}

/// An id that is given twice counts once.
pub(super) fn read_ids(ids: Vec<String>) -> Result<Vec<EntryId>> {
    let ids =
        ids.iter().map(|id| EntryId::from_user(id)).collect::<Result<std::collections::BTreeSet<_>>>()?;
    Ok(ids.into_iter().collect())
}

async fn list(
    gateway: Arc<Gateway>,
    (of, page): (GroupOf, Value),
    _: Vec<u8>,
) -> Result<(EntryStatuses, Option<Packer>)> {
    let mut page = Options::new("a group's list", page)?;
    let state = page.choice("state", &LISTED_STATES)?;
    let limit = page.integer("limit", 1..=MAX_PAGE)?.unwrap_or(DEFAULT_PAGE) as usize;
    let after = page.text("after")?.map(|id| EntryId::from_user(&id)).transpose()?;
    let offset = page.integer("offset", 0..=MAX_OFFSET)?.unwrap_or(0);
    page.finish()?;
    let state = state.ok_or_else(|| {
        Error::invalid_option("list needs a state: unread, running, retrying, held or dead.")
    })?;

    let page = Page { state, after: after.unwrap_or(EntryId::ZERO), offset, limit };
    let listed = operating::list(&*port(&gateway, &of)?, page).await?;
    let wanted = limit - listed.entries.len();
    Ok(pack(listed.entries, listed.rest_after.filter(|_| wanted > 0).map(|id| (id.to_string(), wanted))))
}

fn pack(listed: Vec<EntryStatus>, rest: Option<(String, usize)>) -> (EntryStatuses, Option<Packer>) {
    let packed =
        EntryPacker::pack(listed.iter().map(|one| &one.entry).filter(|entry| !entry.fields.is_empty()));
    let facts = listed.into_iter().map(|one| (one.entry.id.to_string(), one.facts)).collect();
    (EntryStatuses { facts, rest }, Some(packed))
}
