//! Runs a search in steps. It either *walks* the index in the order asked for until the page is full, or
//! *gathers* every match from the narrowest ranges and sorts them.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::Value;

use super::field::{Field, Kind};
use super::filter::{Condition, Filter};
use super::index::parse_stored;
use super::invalid_query;
use super::model::Entity;
use super::plan::{self, Cover, Sizes, Walk};
use super::port::{Port, Row, STEP_ENTITIES, Scan};
use super::schema::Schema;
use super::term::{self, EVERY, Range};
use crate::clock::give_way;
use crate::error::{Result, quoted};
use crate::options::Options;
use crate::shown::shown;

/// To choose between ranges, it is enough to know that one reaches this far past the page.
const BROAD: u64 = 10_000;
const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Query {
    condition: Condition,
    /// A field and a direction.
    sort: Option<(String, Value)>,
    /// An offset and a count.
    page: Option<(Value, Value)>,
    /// Leaves out the entities that have no value to sort by.
    sorted_only: bool,
    ids_only: bool,
    /// Those of `all`.
    options: Value,
}

impl Query {
    pub fn is_costly(&self) -> bool {
        self.condition.is_costly()
    }
}

pub struct Search<'a> {
    port: &'a dyn Port,
    query: &'a Query,
    filter: Filter<'a>,
    is_costly: bool,
    tags: Vec<&'a str>,
    sort: Option<&'a Field>,
    descending: bool,
    offset: u64,
    count: u64,
    /// The most entities that one step reads.
    step_size: u64,
}

/// A match with what it is sorted by.
struct Found {
    key: Option<String>,
    id: String,
    data: Option<String>,
}

impl<'a> Search<'a> {
    pub fn new(schema: &'a Schema, port: &'a dyn Port, query: &'a Query) -> Result<Self> {
        let filter = Filter::new(schema, &query.condition)?;
        let (sort, descending) = match &query.sort {
            Some((name, direction)) => (Some(sortable(schema, name)?), is_descending(direction)?),
            None => (None, false),
        };
        let (offset, count) = match &query.page {
            Some((offset, count)) => (whole_number("offset", offset)?, whole_number("count", count)?),
            None => (0, MAX_SAFE_INTEGER),
        };
        let mut tags = vec![EVERY];
        tags.extend(sort.map(|field| field.tag.as_str()));
        filter.add_tags(&mut tags);
        tags.sort_unstable();
        tags.dedup();
        let mut options = Options::new("a search", query.options.clone())?;
        let step_size = options.integer("pageSize", 1..=MAX_SAFE_INTEGER)?.unwrap_or(u64::MAX);
        options.finish()?;
        let (is_costly, step_size) = (query.is_costly(), step_size.min(STEP_ENTITIES as u64));
        Ok(Self { port, query, filter, is_costly, tags, sort, descending, offset, count, step_size })
    }

    /// The tags that must be built for it.
    pub fn tags(&self) -> &[&'a str] {
        &self.tags
    }

    pub async fn count(&self) -> Result<u64> {
        if let Some(ranges) = plan::exact_ranges(&self.filter) {
            return Ok(self.port.count(&self.tags, &ranges, u64::MAX).await?.iter().sum());
        }
        let (ranges, _) = self.narrowest(Vec::new()).await?;
        let mut count = 0;
        self.each_match(ranges, |_, _| count += 1).await?;
        Ok(count)
    }

    pub async fn find(&self) -> Result<Vec<Entity>> {
        let mut walk = match self.sort {
            Some(field) => field.is_ordered().then(|| Walk::by_field(&self.filter, field)),
            None => Some(Walk::by_id(&self.filter)),
        };
        if let Some(walk) = &mut walk {
            if self.query.sorted_only {
                walk.ranges.truncate(1);
            }
            if walk.is_exact {
                return Ok(self.walk(walk, u64::MAX).await?.unwrap_or_default());
            }
        }
        let (ranges, sizes) =
            self.narrowest(walk.iter().flat_map(|walk| walk.ranges.clone()).collect()).await?;
        let candidates = plan::total(&ranges, &sizes);
        if self.sort.is_none() && matches!(&ranges[..], [range] if range.is_one_term()) {
            return Ok(self.walk(&Walk { ranges, is_exact: false }, u64::MAX).await?.unwrap_or_default());
        }
        if let Some(walk) = walk {
            // Matches that are spread evenly fill the page after this many entries. They may not be, so the
            // walk gives up once it has cost as much as gathering would.
            let length = plan::total(&walk.ranges, &sizes);
            let expected = (self.offset + self.count).saturating_mul(length) / candidates.max(1);
            let budget = if length < candidates { u64::MAX } else { candidates };
            if expected.min(length) < candidates
                && let Some(page) = self.walk(&walk, budget).await?
            {
                return Ok(page);
            }
        }
        self.gather(ranges).await
    }

    /// The fewest entries that hold every match, and the sizes of those ranges and of `measured`.
    async fn narrowest(&self, mut measured: Vec<Range>) -> Result<(Vec<Range>, Sizes)> {
        let cover = Cover::of(&self.filter);
        cover.add_ranges(&mut measured);
        measured.sort_unstable();
        measured.dedup();
        let enough = self.offset + self.count.min(BROAD) + BROAD;
        let mut sizes = Sizes::new();
        for step in measured.chunks(STEP_ENTITIES) {
            sizes.extend(step.iter().cloned().zip(self.port.count(&self.tags, step, enough).await?));
        }
        Ok((cover.narrowest(&sizes), sizes))
    }

    /// The page, or `None` if it is not full after `budget` entries.
    async fn walk(&self, walk: &Walk, mut budget: u64) -> Result<Option<Vec<Entity>>> {
        let (mut page, mut seen, mut to_skip) = (Vec::new(), HashSet::new(), self.offset);
        let mut limit = if walk.is_exact { self.count } else { self.offset + self.count };
        for (position, range) in walk.ranges.iter().enumerate() {
            let mut scan = self.scan(range.clone(), !(walk.is_exact && self.query.ids_only));
            if walk.is_exact && to_skip > 0 {
                scan.skip = match position + 1 < walk.ranges.len() {
                    true => self.port.count(&self.tags, std::slice::from_ref(range), to_skip).await?[0]
                        .min(to_skip),
                    false => to_skip,
                };
                to_skip -= scan.skip;
            }
            let mut scan = Some(scan);
            while let Some(rows) = self.step(&mut scan, limit).await? {
                limit = limit.saturating_mul(2);
                for Row { entry, data } in rows {
                    if page.len() as u64 == self.count {
                        break;
                    }
                    let Some(rest) = budget.checked_sub(1) else { return Ok(None) };
                    budget = rest;
                    let is_match = match &data {
                        Some(data) => walk.is_exact || self.accepts(&parse_stored(data)?).await,
                        None => walk.is_exact && self.query.ids_only,
                    };
                    // An entity that changes between two steps may come by twice.
                    let id = term::id_of(&entry);
                    if !is_match || !seen.insert(id.to_owned()) {
                        continue;
                    }
                    match to_skip.checked_sub(1) {
                        Some(rest) => to_skip = rest,
                        None => page.push(Entity::new(id.to_owned(), data.filter(|_| !self.query.ids_only))?),
                    }
                }
                if page.len() as u64 == self.count {
                    return Ok(Some(page));
                }
            }
        }
        Ok(Some(page))
    }

    async fn gather(&self, ranges: Vec<Range>) -> Result<Vec<Entity>> {
        let wanted = usize::try_from(self.offset + self.count).unwrap_or(usize::MAX);
        let keep_best = |found: &mut Vec<Found>| {
            found.sort_unstable_by(|a, b| {
                let ascending = (&a.key, &a.id).cmp(&(&b.key, &b.id));
                let absent_last = a.key.is_none().cmp(&b.key.is_none());
                absent_last.then(if self.descending { ascending.reverse() } else { ascending })
            });
            found.truncate(wanted);
        };
        let mut found = Vec::new();
        self.each_match(ranges, |Row { entry, data }, parsed| {
            let key = self.sort.and_then(|field| field.value_terms(parsed).next());
            if key.is_none() && self.query.sorted_only {
                return;
            }
            let key = key.map(|key| term::clipped(&key).to_owned());
            found.push(Found {
                key,
                id: term::id_of(&entry).to_owned(),
                data: data.filter(|_| !self.query.ids_only),
            });
            if found.len() / 2 > wanted.max(STEP_ENTITIES) {
                keep_best(&mut found);
            }
        })
        .await?;
        keep_best(&mut found);
        let page = found.into_iter().skip(usize::try_from(self.offset).unwrap_or(usize::MAX));
        page.map(|found| Entity::new(found.id, found.data)).collect()
    }

    /// Visits each match in the ranges once.
    async fn each_match(&self, ranges: Vec<Range>, mut visit: impl FnMut(Row, &Value)) -> Result<()> {
        let mut seen = HashSet::new();
        for range in ranges {
            let mut scan = Some(self.scan(range, true));
            while let Some(rows) = self.step(&mut scan, u64::MAX).await? {
                for row in rows {
                    // An entity can be in several of the ranges, and is judged only in the first.
                    let is_new = |_: &&str| seen.insert(term::id_of(&row.entry).to_owned());
                    let Some(parsed) = row.data.as_deref().filter(is_new).map(parse_stored).transpose()?
                    else {
                        continue;
                    };
                    if self.accepts(&parsed).await {
                        visit(row, &parsed);
                    }
                }
            }
        }
        Ok(())
    }

    async fn accepts(&self, data: &Value) -> bool {
        if self.is_costly {
            give_way().await;
        }
        self.filter.accepts(data)
    }

    fn scan(&self, range: Range, with_data: bool) -> Scan {
        Scan { range, descending: self.descending, skip: 0, limit: STEP_ENTITIES, with_data }
    }

    /// Reads up to `limit` rows, and leaves in `remaining` what is still to be read.
    async fn step(&self, remaining: &mut Option<Scan>, limit: u64) -> Result<Option<Vec<Row>>> {
        let Some(mut scan) = remaining.take() else { return Ok(None) };
        scan.limit = limit.clamp(1, self.step_size) as usize;
        let page = self.port.scan(&self.tags, &scan).await?;
        if let Some(last) = page.rows.last().filter(|_| !page.is_last) {
            scan.range.resume_after(&last.entry, scan.descending);
            *remaining = Some(Scan { skip: 0, ..scan });
        }
        Ok(Some(page.rows))
    }
}

fn sortable<'a>(schema: &'a Schema, name: &str) -> Result<&'a Field> {
    let field = schema.searchable(name)?;
    if field.is_array() || matches!(field.kind, Kind::Point) {
        return Err(invalid_query(format!(
            "{} cannot be sorted by, since arrays and points have no order.",
            quoted(name)
        )));
    }
    Ok(field)
}

fn is_descending(direction: &Value) -> Result<bool> {
    match direction.as_str().map(|text| text.trim().to_uppercase()).as_deref() {
        Some("ASC") => Ok(false),
        Some("DESC") => Ok(true),
        _ => Err(invalid_query(format!("The direction must be ASC or DESC, not {}.", shown(direction)))),
    }
}

fn whole_number(name: &str, value: &Value) -> Result<u64> {
    let number = value.as_u64().or_else(|| value.as_str()?.trim().parse().ok());
    number.filter(|number| *number <= MAX_SAFE_INTEGER).ok_or_else(|| {
        invalid_query(format!("A page's {name} must be a whole number from 0, not {}.", shown(value)))
    })
}
