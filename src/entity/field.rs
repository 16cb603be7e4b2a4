//! A field: where its values lie in an entity, which are valid, and the terms that they become.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::date::{self, Unit};
use super::geo::Point;
use super::path::{self, Step};
use super::term::{self, Section};
use super::text::Analysis;
use crate::shown::expected;
use crate::unicode::folded;

/// The type of each value. A field of an array type has several values.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Kind {
    String {
        case_sensitive: bool,
    },
    Number,
    Boolean,
    Date,
    Point,
    /// The number counts changes to the rules of `words.rs` and `text.rs`. A new one changes the field's tag,
    /// and stops a release with other rules from writing to the index, since it cannot read the definition.
    #[serde(rename = "text/2", alias = "text")]
    Text {
        analysis: Analysis,
        sortable: bool,
    },
}

/// All that decides a field's terms. It is stored with the index, so that every writer can make them.
#[derive(Clone, Serialize, Deserialize)]
pub struct Field {
    /// Starts each term. It is a hash of the rest, so an unchanged field keeps its terms in a rebuild.
    pub tag: String,
    pub path: Vec<Step>,
    pub kind: Kind,
}

impl Field {
    pub fn new(path: Vec<Step>, kind: Kind) -> Self {
        let description = serde_json::json!([path, kind]).to_string();
        let fnv1a = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        let hash = description.bytes().fold(0xcbf2_9ce4_8422_2325, fnv1a);
        Self { tag: format!("{:010x}", (hash ^ hash >> 40) & 0xff_ffff_ffff), path, kind }
    }

    /// This field under today's rules, if its stored terms follow earlier ones.
    pub fn renewed(&self) -> Option<Self> {
        Some(Self::new(self.path.clone(), self.kind.clone())).filter(|renewed| renewed.tag != self.tag)
    }

    pub fn is_array(&self) -> bool {
        self.path.contains(&Step::Each)
    }

    /// Whether the index lists every entity once in this field's order.
    pub fn is_ordered(&self) -> bool {
        !self.is_array() && !matches!(self.kind, Kind::Point | Kind::Text { sortable: false, .. })
    }

    /// Refuses values of the wrong type, and turns dates into their stored form.
    pub fn normalize(&self, data: &mut Value, unit: Option<Unit>) -> Result<(), String> {
        path::edit(&self.path, data, &|value| match self.kind {
            Kind::Date => date::millis(value, unit).map(|millis| *value = millis.into()),
            Kind::Point => Point::read(value).map(drop),
            Kind::String { .. } | Kind::Text { .. } if !value.is_string() => Err(expected("a string", value)),
            Kind::Number if !value.is_number() => Err(expected("a number", value)),
            Kind::Boolean if !value.is_boolean() => Err(expected("true or false", value)),
            _ => Ok(()),
        })
    }

    pub fn values<'a>(&self, data: &'a Value) -> impl Iterator<Item = &'a Value> + use<'a> {
        let mut found = Vec::new();
        path::select(&self.path, data, &mut found);
        found.into_iter()
    }

    /// A stored value's term. Data written under another schema may have the wrong type, and then has none.
    pub fn value_term(&self, value: &Value) -> Option<String> {
        let encoded = match self.kind {
            Kind::String { case_sensitive: true } => value.as_str()?.to_owned(),
            Kind::String { .. } | Kind::Text { .. } => folded(value.as_str()?),
            Kind::Number => term::number(value.as_f64()?),
            Kind::Boolean => u8::from(value.as_bool()?).to_string(),
            Kind::Date => term::number(date::millis(value, Some(Unit::Milliseconds)).ok()? as f64),
            Kind::Point => return Some(self.cell_term(Point::read(value).ok()?.cell())),
        };
        Some(term::term(&self.tag, Section::Value, &encoded))
    }

    pub fn cell_term(&self, cell: u64) -> String {
        term::term(&self.tag, Section::Value, &format!("{cell:013x}"))
    }

    pub fn word_term(&self, stem: &str) -> String {
        term::term(&self.tag, Section::Word, stem)
    }

    pub fn value_terms<'a>(&'a self, data: &'a Value) -> impl Iterator<Item = String> + 'a {
        self.values(data).filter_map(|value| self.value_term(value))
    }

    /// Adds every term that an entity has in this field.
    pub fn add_terms(&self, data: &Value, terms: &mut Vec<String>) {
        if self.is_ordered() {
            let absent = || term::term(&self.tag, Section::Absent, "");
            terms.push(self.value_terms(data).next().unwrap_or_else(absent));
        }
        if let Kind::Text { analysis, .. } = &self.kind {
            let stems = self.values(data).filter_map(Value::as_str).flat_map(|text| analysis.stems(text));
            terms.extend(stems.map(|stem| self.word_term(&stem)));
        } else if !self.is_ordered() {
            terms.extend(self.value_terms(data));
        }
    }
}
