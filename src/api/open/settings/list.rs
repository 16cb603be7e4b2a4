//! Reads the options that list servers, each as a URL or as an object.

use serde_json::{Value, json};

use super::place::Place;
use super::{DATABASES, peers, query, unwrapped, url};
use crate::error::{Error, Result};
use crate::options::Options;

/// The most addresses that `cluster` or `sentinels` may list. All are tried at once.
const MAX_LISTED: usize = 1_000;

/// Reads an option that lists servers. One string may hold several, as it comes from the environment.
pub fn read(options: &mut Options, name: &'static str) -> Result<Option<Vec<Place>>> {
    let items = match options.take(name) {
        None => return Ok(None),
        Some(Value::Array(items)) => items,
        Some(Value::String(text)) => {
            text.split(',').filter(|item| !item.trim().is_empty()).map(Value::from).collect()
        }
        Some(_) => Vec::new(),
    };
    if !(1..=MAX_LISTED).contains(&items.len()) {
        return Err(Error::invalid_option(format!(
            "{name} must list 1 to {MAX_LISTED} addresses, as in ['host:port'] or [{{ host, port }}]."
        )));
    }
    items.into_iter().map(read_item).collect::<Result<_>>().map(Some)
}

pub fn read_item(item: Value) -> Result<Place> {
    let mut item = match item {
        Value::String(url) => json!({ "url": url }),
        Value::Number(port) => json!({ "port": port }),
        other => other,
    };
    let has_query = query::lift(&mut item)?;
    let mut options = Options::discreet("a server's address", item)?;
    if has_query {
        options.screen(peers::CLIENT)?;
    }
    let from_url = options.text("url")?.map(|text| url::parse(unwrapped(&text))).transpose()?;
    let given = Place { database: options.integer("db", DATABASES)?, ..Place::read(&mut options)? };
    options.finish()?;
    let place = from_url.unwrap_or_default().or(given)?;
    if !place.has_address() {
        return Err(Error::invalid_option(
            "A server's address is empty. Give 'host:port' or { host, port }.",
        ));
    }
    Ok(place)
}
