//! The arguments of `loadRelated`.

use std::iter::{Skip, Take};
use std::ops::Bound;

use serde_json::Value;

use crate::error::{Error, Result, quoted};
use crate::options::Options;
use crate::shown::shown;

const MAX_FIELDS: usize = 1000;
const MAX_ROWS: u64 = u32::MAX as u64;

pub struct Query {
    pub key: String,
    pub hash: Pattern,
    pub fields: Option<Vec<String>>,
    pub sort_by: Option<String>,
    pub alpha: bool,
    pub descending: bool,
    pub scores: Option<Scores>,
    pub window: Window,
    pub strategy: Strategy,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strategy {
    Auto,
    Sort,
    Pipeline,
}

/// The text on each side of the `*` that stands for an id.
pub struct Pattern {
    pub before: String,
    pub after: String,
}

impl Pattern {
    pub fn key(&self, id: &[u8]) -> Vec<u8> {
        [self.before.as_bytes(), id, self.after.as_bytes()].concat()
    }
}

/// The lowest and the highest score.
pub type Scores = (Bound<f64>, Bound<f64>);

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Window {
    pub offset: usize,
    pub count: Option<usize>,
}

impl Window {
    pub const ALL: Self = Self { offset: 0, count: None };

    pub fn of<I: Iterator>(self, items: I) -> Take<Skip<I>> {
        items.skip(self.offset).take(self.count.unwrap_or(usize::MAX))
    }
}

impl Query {
    pub fn read(key: String, options: Value) -> Result<Self> {
        let mut options = Options::new("loadRelated", options)?;
        let (hash, sort_by) = (options.text("hash")?, options.name("sortBy")?);
        let fields = options.take("fields").map(read_fields).transpose()?;
        let alpha = options.boolean("alpha")?.unwrap_or(false);
        let descending = options.choice("order", &[("ASC", false), ("DESC", true)])?.unwrap_or(false);
        let scores = match (read_score(&mut options, "min")?, read_score(&mut options, "max")?) {
            (Bound::Unbounded, Bound::Unbounded) => None,
            scores => Some(scores),
        };
        let window = Window {
            offset: options.integer("offset", 0..=MAX_ROWS)?.unwrap_or(0) as usize,
            count: options.integer("count", 0..=MAX_ROWS)?.map(|count| count as usize),
        };
        let strategies =
            [("auto", Strategy::Auto), ("sort", Strategy::Sort), ("pipeline", Strategy::Pipeline)];
        let strategy = options.choice("strategy", &strategies)?.unwrap_or(Strategy::Auto);
        options.finish()?;

        if alpha && sort_by.is_none() {
            return Err(Error::invalid_option(
                "alpha says that sortBy holds text. Give sortBy, or leave alpha out.",
            ));
        }
        let hash = hash.unwrap_or_default();
        let sort_by = sort_by.map(|sort_by| read_sort_field(&sort_by, &hash)).transpose()?;
        let hash = read_pattern(&hash)?;
        if strategy == Strategy::Sort && scores.is_some() {
            return Err(Error::unsupported("SORT cannot bound scores. With min or max, leave strategy out."));
        }
        if strategy == Strategy::Sort && fields.is_none() {
            return Err(Error::invalid_option(
                "The strategy 'sort' needs fields. Name them, or leave it out.",
            ));
        }
        Ok(Self { key, hash, fields, sort_by, alpha, descending, scores, window, strategy })
    }
}

fn read_pattern(hash: &str) -> Result<Pattern> {
    match hash.split_once('*') {
        Some((before, after)) if !after.contains('*') => {
            Ok(Pattern { before: before.into(), after: after.into() })
        }
        _ => Err(Error::invalid_option(format!(
            "hash must have one * where the id goes, as in 'books:*', and is {}.",
            quoted(hash)
        ))),
    }
}

/// Also takes the field as SORT spells it, `books:*->year`.
fn read_sort_field(sort_by: &str, hash: &str) -> Result<String> {
    match sort_by.strip_prefix(hash).and_then(|rest| rest.strip_prefix("->")) {
        Some(field) => Ok(field.to_owned()),
        None if sort_by.contains('*') => Err(Error::invalid_option(format!(
            "sortBy must be a field of the hash, such as 'year', not the pattern {}.",
            quoted(sort_by)
        ))),
        None => Ok(sort_by.to_owned()),
    }
}

fn read_fields(fields: Value) -> Result<Vec<String>> {
    let fields = serde_json::from_value(fields).ok();
    fields.filter(|names: &Vec<String>| (1..=MAX_FIELDS).contains(&names.len())).ok_or_else(|| {
        Error::invalid_option(format!(
            "fields must be an array of 1 to {MAX_FIELDS} strings. Leave it out to load every field."
        ))
    })
}

fn read_score(options: &mut Options, name: &'static str) -> Result<Bound<f64>> {
    let Some(value) = options.take(name) else { return Ok(Bound::Unbounded) };
    let number = |text: &str| text.trim().parse().ok().filter(|number: &f64| !number.is_nan());
    let bound = match value.as_str().map(str::trim) {
        Some(text) if text.starts_with('(') => number(&text[1..]).map(Bound::Excluded),
        Some(text) => number(text).map(Bound::Included),
        None => value.as_f64().map(Bound::Included),
    };
    bound.ok_or_else(|| {
        Error::invalid_option(format!(
            "{name} must be a number, '-inf', '+inf', or a number to exclude such as '(5', not {}.",
            shown(&value)
        ))
    })
}
