//! Getters that take many ids, and answer in their order.

use foldhash::{HashMap, HashSet};

use super::names::Id;
use super::spelling::trim;
use crate::error::{Code, Error, Result};

/// The most ids in one call of `getUsers` or `getPosts`.
const MAX_IDS: usize = 1000;

/// Each of the well-formed ids once.
pub fn distinct(ids: &[String]) -> Result<Vec<Id>> {
    if ids.len() > MAX_IDS {
        return Err(Error::new(
            Code::TooLarge,
            format!("One call takes up to {MAX_IDS} ids. Split the list."),
        ));
    }
    Ok(ids.iter().filter_map(|id| Id::parse(id).ok()).collect::<HashSet<_>>().into_iter().collect())
}

pub fn in_order_of<T: Clone>(ids: &[String], found: Vec<T>, id_of: impl Fn(&T) -> &str) -> Vec<Option<T>> {
    let by_id: HashMap<&str, &T> = found.iter().map(|item| (id_of(item), item)).collect();
    ids.iter().map(|id| by_id.get(trim(id)).copied().cloned()).collect()
}
