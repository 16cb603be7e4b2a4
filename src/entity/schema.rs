//! Reads a user's schema, and checks entities against it.

use std::collections::BTreeSet;

use serde_json::Value;

use super::date::Unit;
use super::field::{Field, Kind};
use super::path::{self, Step};
use super::text::Analysis;
use super::{invalid_entity, invalid_query, words};
use crate::error::{Error, Result, quoted};
use crate::options::{Options, nearest};
use crate::shown::shown;

const MAX_FIELDS: usize = 256;
const MAX_NAME_BYTES: usize = 256;

/// redis-om's options that can do nothing here, and why.
const FOREIGN_SCHEMA_OPTIONS: [(&str, &str); 2] = [
    ("indexName", "the index takes the schema's name"),
    ("indexHashName", "the index takes the schema's name"),
];
const FOREIGN_FIELD_OPTIONS: [(&str, &str); 5] = [
    ("alias", "a field is stored under its own name, or at its path"),
    ("field", "a field is stored under its own name, or at its path"),
    ("matcher", "there is no phonetic matching"),
    ("separator", "strings are stored and matched whole"),
    ("weight", "matches are not ranked"),
];

pub struct Schema {
    pub name: String,
    pub date_unit: Option<Unit>,
    fields: Vec<Declared>,
}

struct Declared {
    name: String,
    field: Field,
    is_indexed: bool,
}

/// The schema's options that shape its fields.
struct Defaults {
    is_indexed: bool,
    stop_words: Option<BTreeSet<String>>,
}

impl Schema {
    pub fn read(name: &Value, fields: Value, options: Value) -> Result<Self> {
        let Some(name) = name.as_str().filter(|name| !name.trim().is_empty() && name.len() <= MAX_NAME_BYTES)
        else {
            let message =
                format!("A schema needs a name of 1 to {MAX_NAME_BYTES} bytes, not {}.", shown(name));
            return Err(Error::invalid_option(message));
        };
        let mut options = Options::new("a schema", without(options, &FOREIGN_SCHEMA_OPTIONS)?)?;
        // JavaScript acts on these three.
        options.take("idStrategy");
        options.choice("dataStructure", &[("HASH", ()), ("JSON", ())])?;
        if options.text("prefix")?.is_some_and(|prefix| prefix != name) {
            let message = format!(
                "prefix is for the class style. This schema's name is {}. Remove prefix.",
                quoted(name)
            );
            return Err(Error::invalid_option(message));
        }
        let date_unit = read_date_unit(&mut options)?;
        let is_indexed = options.boolean("indexedDefault")?.unwrap_or(true);
        let defaults = Defaults { is_indexed, stop_words: read_stop_words(&mut options)? };
        options.finish()?;

        let fields = match fields {
            Value::Object(fields) if fields.len() <= MAX_FIELDS => fields,
            _ => {
                let message =
                    format!("A schema's fields must be an object with at most {MAX_FIELDS} entries.");
                return Err(Error::invalid_option(message));
            }
        };
        let fields = fields.into_iter().map(|(name, definition)| {
            read_field(&name, definition, &defaults)
                .map_err(|error| Error { message: format!("Field {}: {error}", quoted(&name)), ..error })
        });
        Ok(Self { name: name.to_owned(), date_unit, fields: fields.collect::<Result<_>>()? })
    }

    pub(super) fn indexed_fields(&self) -> impl Iterator<Item = &Field> {
        self.fields.iter().filter(|declared| declared.is_indexed).map(|declared| &declared.field)
    }

    /// Where JavaScript must turn stored numbers back into dates.
    pub fn date_paths(&self) -> Vec<Vec<Step>> {
        let fields = self.fields.iter().map(|declared| &declared.field);
        fields.filter(|field| matches!(field.kind, Kind::Date)).map(|field| field.path.clone()).collect()
    }

    /// The field that a search names.
    pub(super) fn searchable(&self, name: &str) -> Result<&Field> {
        let (field, schema) = (quoted(name), &self.name);
        match self.fields.iter().find(|declared| declared.name == name) {
            Some(declared) if declared.is_indexed => Ok(&declared.field),
            Some(_) => {
                Err(invalid_query(format!("{field} cannot be searched, since it has indexed: false.")))
            }
            None => {
                let hint = nearest(name, self.fields.iter().map(|declared| declared.name.as_str()))
                    .map_or_else(String::new, |name| format!(" Did you mean {name}?"));
                Err(invalid_query(format!("{field} is not a field of the schema {schema}.{hint}")))
            }
        }
    }

    /// An entity's data, or changes to it, in the stored form.
    pub(super) fn normalized(&self, mut data: Value) -> Result<Value> {
        if !data.is_object() {
            return Err(invalid_entity(format!("An entity must be an object, not {}.", shown(&data))));
        }
        for (position, Declared { name, field, .. }) in self.fields.iter().enumerate() {
            // A date that two fields share is converted by the first.
            let is_converted = |earlier: &Declared| {
                matches!(earlier.field.kind, Kind::Date) && earlier.field.tag == field.tag
            };
            if !self.fields[..position].iter().any(is_converted) {
                let refuse = |cause| invalid_entity(format!("{} {cause}.", quoted(name)));
                field.normalize(&mut data, self.date_unit).map_err(refuse)?;
            }
        }
        Ok(data)
    }
}

fn without(options: Value, foreign: &[(&str, &str)]) -> Result<Value> {
    match foreign.iter().find(|(name, _)| !options[name].is_null()) {
        Some((name, reason)) => {
            Err(Error::unsupported(format!("The option {name} is not supported, since {reason}. Remove it.")))
        }
        None => Ok(options),
    }
}

fn read_date_unit(options: &mut Options) -> Result<Option<Unit>> {
    let Some(unit) = options.text("dateUnit")? else { return Ok(None) };
    match unit.trim().to_lowercase().as_str() {
        "s" | "seconds" => Ok(Some(Unit::Seconds)),
        "ms" | "milliseconds" => Ok(Some(Unit::Milliseconds)),
        _ => Err(Error::invalid_option(format!(
            "dateUnit must be seconds or milliseconds, not {}.",
            quoted(&unit)
        ))),
    }
}

fn read_stop_words(options: &mut Options) -> Result<Option<BTreeSet<String>>> {
    let own = options.take("stopWords").map(serde_json::from_value::<Vec<String>>).transpose();
    let own = own.map_err(|_| Error::invalid_option("stopWords must be an array of strings."))?;
    let implied = if own.is_some() { "CUSTOM" } else { "DEFAULT" };
    let mode = options.text("useStopWords")?.unwrap_or_else(|| implied.to_owned());
    match mode.trim().to_uppercase().as_str() {
        "DEFAULT" | "OFF" if own.is_some() => Err(Error::invalid_option(
            "stopWords needs useStopWords: 'CUSTOM'. Set that, or remove stopWords.",
        )),
        "DEFAULT" => Ok(None),
        "OFF" => Ok(Some(BTreeSet::new())),
        "CUSTOM" => Ok(Some(own.iter().flatten().flat_map(|word| words::split(word)).collect())),
        _ => Err(Error::invalid_option(format!(
            "useStopWords must be DEFAULT, OFF or CUSTOM, not {}.",
            quoted(&mode)
        ))),
    }
}

fn read_field(name: &str, definition: Value, defaults: &Defaults) -> Result<Declared> {
    let mut options = Options::new("a field", without(definition, &FOREIGN_FIELD_OPTIONS)?)?;
    let type_name = options.text("type")?.unwrap_or_default().trim().to_lowercase();
    let is_indexed = options.boolean("indexed")?.unwrap_or(defaults.is_indexed);
    let case_sensitive = options.boolean("caseSensitive")?.unwrap_or(false);
    let sortable = options.boolean("sortable")?.unwrap_or(false);
    let stemming = options.boolean("stemming")?;
    let normalized = options.boolean("normalized")?;
    let path = options.text("path")?;
    options.finish()?;

    let kind = match type_name.as_str() {
        "string" | "string[]" => Kind::String { case_sensitive },
        "number" | "number[]" => Kind::Number,
        "boolean" => Kind::Boolean,
        "date" => Kind::Date,
        "point" => Kind::Point,
        "text" => Kind::Text {
            analysis: Analysis {
                stemming: stemming.unwrap_or(true),
                stop_words: defaults.stop_words.clone(),
            },
            sortable,
        },
        other => {
            return Err(Error::invalid_option(format!(
                "type must be string, string[], number, number[], boolean, date, point or text, not {}.",
                quoted(other)
            )));
        }
    };
    let (is_string, is_text) = (matches!(kind, Kind::String { .. }), matches!(kind, Kind::Text { .. }));
    let has_order = !type_name.ends_with("[]") && !matches!(kind, Kind::Point);
    let misfits = [
        (case_sensitive && !is_string, "caseSensitive is only for the types string and string[]"),
        (stemming.is_some() && !is_text, "stemming is only for the type text"),
        (sortable && !has_order, "sortable is not for arrays and points, which have no order"),
        (sortable && !is_indexed, "sortable needs a field that is indexed"),
        (normalized.is_some() && !is_string && !is_text, "normalized is only for strings and text"),
        (
            normalized == Some(case_sensitive),
            "normalized cannot be set apart from caseSensitive, which decides the order",
        ),
    ];
    if let Some((_, cause)) = misfits.iter().find(|(is_misfit, _)| *is_misfit) {
        return Err(Error::invalid_option(format!("{cause}. Remove it.")));
    }
    let mut path = match path {
        None => vec![Step::Key(name.to_owned())],
        Some(path) => path::parse(&path).ok_or_else(|| {
            Error::invalid_option(format!(
                "path must be like $.a.b, $.a[0] or $.a[*].b, not {}.",
                quoted(&path)
            ))
        })?,
    };
    match (type_name.ends_with("[]"), path.contains(&Step::Each)) {
        (true, false) => path.push(Step::Each),
        (false, true) => {
            return Err(Error::invalid_option("A path with [*] needs the type string[] or number[]."));
        }
        _ => {}
    }
    Ok(Declared { name: name.to_owned(), field: Field::new(path, kind), is_indexed })
}
