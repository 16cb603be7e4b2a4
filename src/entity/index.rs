//! An index's definition, and the rebuild that brings stored entities in line with it.

use serde_json::Value;

use super::field::{Field, Kind};
use super::port::{Port, Progress, Record, STEP_BYTES, STEP_ENTITIES, STEP_TERMS, Scan};
use super::schema::Schema;
use super::term::{self, EVERY, Range};
use crate::error::{Code, Error, Result};

/// The default is no index at all.
#[derive(Default)]
pub struct Definition {
    /// As stored.
    pub json: String,
    fields: Vec<Field>,
}

impl Definition {
    pub fn of(schema: &Schema) -> Self {
        Self::new(schema.indexed_fields().cloned().collect())
    }

    fn new(mut fields: Vec<Field>) -> Self {
        // The order and the names of a schema's fields are no reason to rebuild.
        fields.sort_by(|a, b| a.tag.cmp(&b.tag));
        fields.dedup_by(|a, b| a.tag == b.tag);
        Self { json: serde_json::json!(fields).to_string(), fields }
    }

    pub fn parse(json: String) -> Result<Self> {
        let fields = serde_json::from_str(&json).map_err(|_| {
            Error::unsupported(
                "This schema's index was made by a later release of feedwire. Upgrade this one.",
            )
        })?;
        Ok(Self { json, fields })
    }

    /// The same index under today's rules, if any of its fields follows earlier ones. Those rules also shaped
    /// the stored stop words, so a text field that `schema` has is taken from there.
    pub fn renewed(&self, schema: &Schema) -> Option<Self> {
        self.fields.iter().find_map(Field::renewed)?;
        let mut fields = Vec::new();
        for stored in &self.fields {
            let Some(renewed) = stored.renewed() else {
                fields.push(stored.clone());
                continue;
            };
            let is_same =
                |field: &&Field| field.path == stored.path && matches!(field.kind, Kind::Text { .. });
            let declared: Vec<Field> = schema.indexed_fields().filter(is_same).cloned().collect();
            fields.extend(if declared.is_empty() { vec![renewed] } else { declared });
        }
        Some(Self::new(fields))
    }

    pub fn terms(&self, data: &Value) -> Vec<String> {
        let mut terms = Vec::with_capacity(self.fields.len());
        self.fields.iter().for_each(|field| field.add_terms(data, &mut terms));
        terms.iter_mut().for_each(|term| term.truncate(term::clipped(term).len()));
        terms.sort_unstable();
        terms.dedup();
        terms
    }

    pub fn analyses_text(&self) -> bool {
        self.fields.iter().any(|field| matches!(field.kind, Kind::Text { .. }))
    }

    pub fn tags(&self) -> Vec<&str> {
        let every = (!self.json.is_empty()).then_some(EVERY);
        self.fields.iter().map(|field| field.tag.as_str()).chain(every).collect()
    }

    /// Makes this the index. Writers follow it from the first step on, so one pass over the ids is enough.
    /// With `replacing`, it does nothing if the index has become a third one.
    pub async fn build(&self, port: &dyn Port, replacing: Option<&str>) -> Result<()> {
        let tags = self.tags();
        let Some(mut build) = port.define(&self.json, &tags, replacing).await? else { return Ok(()) };
        let range = Range::of_term(EVERY);
        let mut scan = Scan { range, descending: false, skip: 0, limit: STEP_ENTITIES, with_data: true };
        loop {
            if !build.cursor.is_empty() {
                scan.range.resume_after(&build.cursor, false);
            }
            let page = port.scan(&[], &scan).await?;
            let last = page.rows.last().map(|row| row.entry.clone());
            let mut records = Vec::with_capacity(page.rows.len());
            for row in page.rows {
                let Some(data) = row.data else { continue };
                let terms = self.terms(&parse_stored(&data)?);
                records.push(Record { id: term::id_of(&row.entry).to_owned(), data, terms });
            }
            let mut rest = records.as_slice();
            while !rest.is_empty() {
                let step = take_step(&mut rest);
                build.cursor = term::entry(EVERY, &step[step.len() - 1].id);
                match port.reindex(&build, step).await? {
                    Progress::Continues => {}
                    ended => return outcome(ended),
                }
            }
            match last {
                Some(last) if !page.is_last => build.cursor = last,
                _ => return outcome(port.finish(&build, &tags).await?),
            }
        }
    }
}

fn outcome(progress: Progress) -> Result<()> {
    match progress {
        Progress::Replaced => Err(Error::new(
            Code::IndexMissing,
            "Another call dropped this index or began one for a different schema, so this rebuild stopped.",
        )),
        _ => Ok(()),
    }
}

/// Takes as many records off the front as fit in a step.
pub fn take_step<'a>(records: &mut &'a [Record]) -> &'a [Record] {
    let (mut terms, mut bytes) = (0, 0);
    let has_room = |record: &&Record| {
        let had_room = terms < STEP_TERMS && bytes < STEP_BYTES;
        terms += record.terms.len();
        bytes += record.data.len();
        had_room
    };
    let (step, rest) = records.split_at(records.iter().take(STEP_ENTITIES).take_while(has_room).count());
    *records = rest;
    step
}

pub fn parse_stored(data: &str) -> Result<Value> {
    serde_json::from_str(data).ok().filter(Value::is_object).ok_or_else(corrupt)
}

pub fn corrupt() -> Error {
    Error::server(
        "A stored entity is not a JSON object. Check that no other program writes to feedwire's keys.",
    )
}
