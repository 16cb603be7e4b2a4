//! Checks a search's conditions against the schema, and judges entities by them.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use super::field::{Field, Kind};
use super::geo::{Circle, Point};
use super::schema::Schema;
use super::term::{Range, Section};
use super::text::Analysis;
use super::wording::{Text, Wording};
use super::{date, invalid_query};
use crate::error::{Code, Error, Result, quoted};
use crate::shown::expected;

const MAX_VALUES: usize = 1_000;
/// Comparing more than this many with a step's entities takes milliseconds.
const FEW_VALUES: usize = 32;
const MAX_TEXT_BYTES: usize = 4_096;

/// As the fluent builder made it.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Condition {
    And(Vec<Condition>),
    Or(Vec<Condition>),
    Where { field: String, operator: Operator, values: Vec<Value>, negated: bool },
}

#[derive(Clone, Copy, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Operator {
    Equals,
    Gt,
    Gte,
    Lt,
    Lte,
    Between,
    StartsWith,
    Contains,
    Matches,
    MatchesExactly,
    MatchesFuzzily,
    /// Its values are a longitude, a latitude, a radius and the radius's unit.
    InRadius,
}

pub enum Filter<'a> {
    /// With no parts, every entity passes.
    All(Vec<Filter<'a>>),
    Any(Vec<Filter<'a>>),
    Not(Box<Filter<'a>>),
    Is(&'a Field, Test<'a>),
}

pub enum Test<'a> {
    Within(Range),
    Text(&'a Analysis, Wording),
    Near(Circle),
}

impl<'a> Filter<'a> {
    pub fn new(schema: &'a Schema, condition: &Condition) -> Result<Self> {
        if condition.size() > MAX_VALUES {
            let message = format!("A search may hold {MAX_VALUES} values. Split this one.");
            return Err(Error::new(Code::TooLarge, message));
        }
        Self::compile(schema, condition)
    }

    fn compile(schema: &'a Schema, condition: &Condition) -> Result<Self> {
        let each =
            |parts: &[Condition]| parts.iter().map(|part| Self::compile(schema, part)).collect::<Result<_>>();
        Ok(match condition {
            Condition::And(parts) => Self::all(each(parts)?),
            Condition::Or(parts) => Self::any(each(parts)?),
            Condition::Where { operator: Operator::MatchesFuzzily, .. } => {
                return Err(Error::unsupported(
                    "Fuzzy matching is not supported. Leave fuzzyMatching and levenshteinDistance out.",
                ));
            }
            Condition::Where { field: name, operator, values, negated } => {
                let filter = comparison(schema, schema.searchable(name)?, *operator, values)
                    .map_err(|cause| invalid_query(format!("In this search, {} {cause}.", quoted(name))))?;
                if *negated { Self::Not(Box::new(filter)) } else { filter }
            }
        })
    }

    /// Joins the bounds on one field, since two wide ranges may make a narrow one.
    fn all(parts: Vec<Self>) -> Self {
        let mut joined: Vec<Self> = Vec::new();
        for part in
            parts.into_iter().flat_map(|part| if let Self::All(inner) = part { inner } else { vec![part] })
        {
            if !joined.iter_mut().any(|earlier| earlier.absorb(&part)) {
                joined.push(part);
            }
        }
        if joined.len() == 1 { joined.remove(0) } else { Self::All(joined) }
    }

    fn any(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 { parts.remove(0) } else { Self::Any(parts) }
    }

    fn absorb(&mut self, other: &Self) -> bool {
        match (self, other) {
            (Self::Is(field, Test::Within(range)), Self::Is(same, Test::Within(bounds)))
                if field.tag == same.tag && !field.is_array() =>
            {
                *range = range.intersection(bounds);
                true
            }
            _ => false,
        }
    }

    pub fn add_tags(&self, tags: &mut Vec<&'a str>) {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.add_tags(tags)),
            Self::Not(inner) => inner.add_tags(tags),
            Self::Is(field, _) => tags.push(&field.tag),
        }
    }

    pub fn accepts(&self, data: &Value) -> bool {
        self.judge(data, &mut HashMap::new())
    }

    /// `texts` are those that have been analysed so far, by their field's tag.
    fn judge(&self, data: &Value, texts: &mut HashMap<&'a str, Vec<Text<'a>>>) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.judge(data, texts)),
            Self::Any(parts) => parts.iter().any(|part| part.judge(data, texts)),
            Self::Not(inner) => !inner.judge(data, texts),
            Self::Is(field, Test::Within(range)) => field.value_terms(data).any(|term| range.contains(&term)),
            Self::Is(field, Test::Text(analysis, wording)) => {
                let analyse = || field.values(data).filter_map(|value| Text::new(analysis, value)).collect();
                texts.entry(&field.tag).or_insert_with(analyse).iter().any(|text| wording.is_in(text))
            }
            Self::Is(field, Test::Near(circle)) => {
                field.values(data).any(|value| Point::read(value).is_ok_and(|point| circle.contains(point)))
            }
        }
    }
}

impl Condition {
    /// Whether judging entities by it may take long enough to hold up other work.
    pub fn is_costly(&self) -> bool {
        self.size() > FEW_VALUES || self.reads_text()
    }

    fn reads_text(&self) -> bool {
        match self {
            Self::And(parts) | Self::Or(parts) => parts.iter().any(Self::reads_text),
            Self::Where { operator, .. } => matches!(operator, Operator::Matches | Operator::MatchesExactly),
        }
    }

    fn size(&self) -> usize {
        match self {
            Self::And(parts) | Self::Or(parts) => parts.iter().map(Self::size).sum(),
            Self::Where { values, .. } => values.len().max(1),
        }
    }
}

/// The error is the rest of a sentence that starts with the field's name.
fn comparison<'a>(
    schema: &Schema,
    field: &'a Field,
    operator: Operator,
    values: &[Value],
) -> Result<Filter<'a>, String> {
    use Operator::*;
    let equal_to = |value| equal_range(schema, field, value);
    let whole = Range::of_section(&field.tag, Section::Value);
    let test = match (&field.kind, operator, values) {
        (Kind::Text { analysis, .. }, Matches | MatchesExactly, [value]) => {
            match wording(analysis, operator, value)? {
                Some(wording) => Test::Text(analysis, wording),
                // It may be whatever a visitor typed into a search box, which is no fault of the program.
                None => return Ok(Filter::Any(Vec::new())),
            }
        }
        (Kind::Text { .. }, ..) => return Err("is text. Use matches or matchesExactly".to_owned()),
        (Kind::Point, InRadius, [longitude, latitude, radius, unit]) => {
            let centre = Point::new(number(longitude)?, number(latitude)?)?;
            match number(radius)? * metres_in(unit)? {
                metres if metres >= 0.0 => Test::Near(Circle { centre, metres }),
                _ => return Err(expected("given a radius of 0 or more", radius)),
            }
        }
        (Kind::Point, ..) => return Err("is a point. Use inRadius".to_owned()),
        (_, Contains, _) if field.is_array() => {
            let options = values.iter().map(|value| Ok(Filter::Is(field, Test::Within(equal_to(value)?))));
            return options.collect::<Result<_, String>>().map(Filter::any);
        }
        (_, Equals, [value]) => Test::Within(equal_to(value)?),
        (Kind::String { .. }, StartsWith, [value]) => {
            Test::Within(Range::starting_with(&operand(field, value)?))
        }
        (Kind::String { .. }, ..) if field.is_array() => {
            return Err("is a string[]. Use contains or containsOneOf".to_owned());
        }
        (Kind::String { .. }, ..) => {
            return Err(
                "is a string, which matches whole. Use equals or startsWith, or the type text".to_owned()
            );
        }
        (Kind::Boolean, ..) => return Err("is a boolean. Use true, false or equals".to_owned()),
        (_, Gt, [value]) => Test::Within(Range { from: equal_to(value)?.to, ..whole }),
        (_, Gte, [value]) => Test::Within(Range { from: equal_to(value)?.from, ..whole }),
        (_, Lt, [value]) => Test::Within(Range { to: equal_to(value)?.from, ..whole }),
        (_, Lte, [value]) => Test::Within(Range { to: equal_to(value)?.to, ..whole }),
        (_, Between, [low, high]) => {
            Test::Within(Range { from: equal_to(low)?.from, to: equal_to(high)?.to })
        }
        _ => return Err("is a number or a date. Use equals, gt, gte, lt, lte or between".to_owned()),
    };
    Ok(Filter::Is(field, test))
}

/// The entries that equal a search value.
fn equal_range(schema: &Schema, field: &Field, value: &Value) -> Result<Range, String> {
    let range_of = |value: &Value| operand(field, value).map(|term| Range::of_term(&term));
    if !matches!(field.kind, Kind::Date) {
        return range_of(value);
    }
    let (first, last) = date::span(value, schema.date_unit)?;
    Ok(Range { from: range_of(&first.into())?.from, to: range_of(&last.into())?.to })
}

/// A search value's term. Numbers and booleans may come as text, as they do from a URL.
fn operand(field: &Field, value: &Value) -> Result<String, String> {
    let (term, wanted) = match field.kind {
        Kind::Number => {
            // JSON has no infinities, and no stored number lies beyond these.
            (field.value_term(&number(value)?.clamp(f64::MIN, f64::MAX).into()), "a number")
        }
        Kind::Date => (field.value_term(value), "a date"),
        Kind::Boolean => {
            let flag = value.as_bool().or_else(|| value.as_str()?.trim().to_lowercase().parse().ok());
            (field.value_term(&flag.into()), "true or false")
        }
        _ => (field.value_term(value), "a string"),
    };
    term.ok_or_else(|| expected(wanted, value))
}

fn number(value: &Value) -> Result<f64, String> {
    let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
    number.filter(|number| !number.is_nan()).ok_or_else(|| expected("a number", value))
}

fn metres_in(unit: &Value) -> Result<f64, String> {
    match unit.as_str() {
        Some("m") => Ok(1.0),
        Some("km") => Ok(1000.0),
        Some("ft") => Ok(0.3048),
        Some("mi") => Ok(1609.344),
        _ => Err(expected("given a radius in m, km, ft or mi", unit)),
    }
}

fn wording(analysis: &Analysis, operator: Operator, value: &Value) -> Result<Option<Wording>, String> {
    let text = value.as_str().filter(|text| text.len() <= MAX_TEXT_BYTES);
    let text = text.ok_or_else(|| expected(&format!("a string of at most {MAX_TEXT_BYTES} bytes"), value))?;
    let read = if matches!(operator, Operator::Matches) { Wording::any_order } else { Wording::phrase };
    Ok(read(analysis, text))
}
