//! A whole conversation on one page: a post, all above it, and a tree of the replies beneath it.

use foldhash::HashMap;
use serde::Serialize;
use serde_json::Value;

use super::Viewer;
use super::cursor::Paging;
use super::lists::Entry;
use super::model::PostView;
use crate::error::{Error, Result};
use crate::feed::model::number_of;
use crate::feed::names::Id;
use crate::feed::page::Cursor;
use crate::options::Options;
use crate::shown::shown;

const SORTS: [&str; 3] = ["oldest", "newest", "best"];
const DEFAULT_LIMIT: usize = 100;
const DEFAULT_DEPTH: usize = 3;
/// No reply lies deeper.
const MAX_DEPTH: usize = 32;
const MAX_REPLIES: usize = 1000;

pub struct ThreadQuery {
    /// One of [`SORTS`].
    pub sort: &'static str,
    /// How many levels of replies.
    pub depth: usize,
    /// How many replies to each post.
    pub limit: usize,
    /// How many in all. The upper levels come first.
    pub room: usize,
    /// Among the direct replies.
    pub start: Option<Cursor>,
}

#[derive(Default)]
pub struct FlatThread {
    /// The post, its parent, and so on.
    pub lineage: Vec<PostView>,
    /// Each comes after its parent, and after the siblings that precede it.
    pub replies: Vec<Entry<PostView>>,
    /// The ids of the posts that have replies for the viewer besides those.
    pub with_more: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Thread {
    ancestors: Vec<PostView>,
    post: PostView,
    items: Vec<ThreadReply>,
    next: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ThreadReply {
    #[serde(flatten)]
    view: PostView,
    replies: Vec<ThreadReply>,
    has_more: bool,
}

impl Viewer {
    pub async fn thread(&self, id: &str, given: Value) -> Result<Option<Thread>> {
        let mut options = Options::new("thread", given)?;
        let (sort, depth) = (sort_in(&mut options)?, depth_in(&mut options)?);
        let mut paging = Paging::read_with(&mut options, format!("thread {sort} {id}"), DEFAULT_LIMIT)?;
        options.finish()?;
        let Ok(id) = Id::parse(id) else { return Ok(None) };

        let query =
            ThreadQuery { sort, depth, limit: paging.limit, room: MAX_REPLIES, start: paging.start.take() };
        let Some(flat) = self.ports.reads.thread(&self.actor, &id, &query).await? else { return Ok(None) };
        let is_direct = |entry: &&Entry<PostView>| entry.item.post.links.reply_to.as_deref() == Some(&*id);
        let last =
            flat.replies.iter().rfind(is_direct).filter(|_| flat.with_more.iter().any(|more| more == &*id));
        let next = last.map(|last| paging.cursor_at(last.time, &last.id));

        let items = tree_under(&id, flat.replies, &flat.with_more);
        let mut ancestors = flat.lineage;
        ancestors.reverse();
        Ok(ancestors.pop().map(|post| Thread { ancestors, post, items, next }))
    }
}

/// It goes from the last reply back, so that all beneath a reply are ready when its turn comes.
fn tree_under(id: &str, replies: Vec<Entry<PostView>>, with_more: &[String]) -> Vec<ThreadReply> {
    let mut by_parent: HashMap<String, Vec<ThreadReply>> = HashMap::default();
    for Entry { id, item: view, .. } in replies.into_iter().rev() {
        let replies = by_parent.remove(&id).unwrap_or_default();
        let siblings = by_parent.entry(view.post.links.reply_to.clone().unwrap_or_default()).or_default();
        siblings.insert(0, ThreadReply { view, replies, has_more: with_more.contains(&id) });
    }
    by_parent.remove(id).unwrap_or_default()
}

fn sort_in(options: &mut Options) -> Result<&'static str> {
    let Some(given) = options.take("sort").filter(|sort| sort != "") else { return Ok(SORTS[0]) };
    let text = given.as_str().unwrap_or_default().trim();
    SORTS.into_iter().find(|sort| text.eq_ignore_ascii_case(sort)).ok_or_else(|| {
        Error::invalid_option(format!("sort must be 'oldest', 'newest' or 'best', not {}.", shown(&given)))
    })
}

fn depth_in(options: &mut Options) -> Result<usize> {
    let Some(given) = options.take("depth").filter(|depth| depth != "") else { return Ok(DEFAULT_DEPTH) };
    let depth =
        number_of(&given).filter(|depth| depth.fract() == 0.0 && (1.0..=MAX_DEPTH as f64).contains(depth));
    depth.map(|depth| depth as usize).ok_or_else(|| {
        let given = shown(&given);
        Error::invalid_option(format!("depth must be a whole number from 1 to {MAX_DEPTH}, not {given}."))
    })
}
