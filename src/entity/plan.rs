//! Finds the ranges of the index that hold a filter's matches.

use std::collections::BTreeMap;

use super::field::Field;
use super::filter::{Filter, Test};
use super::term::{self, EVERY, Range, Section};

/// The number of entries in each range.
pub type Sizes = BTreeMap<Range, u64>;

/// Where a filter's matches are. Other entities may be there too.
pub enum Cover {
    Range(Range),
    Smallest(Vec<Cover>),
    Union(Vec<Cover>),
}

impl Cover {
    pub fn of(filter: &Filter) -> Self {
        let union = |ranges: Vec<Range>| Self::Union(ranges.into_iter().map(Self::Range).collect());
        if let Some(ranges) = exact_ranges(filter) {
            return union(ranges);
        }
        match filter {
            Filter::All(parts) => Self::Smallest(parts.iter().map(Self::of).collect()),
            Filter::Any(parts) => Self::Smallest(vec![
                Self::Union(parts.iter().map(Self::of).collect()),
                Self::Range(everything()),
            ]),
            Filter::Not(_) => Self::Range(everything()),
            // Only strings make long terms, and whatever equals or starts with one is clipped as it is.
            Filter::Is(_, Test::Within(range)) if term::is_long(&range.from) => Self::term(&range.from),
            Filter::Is(_, Test::Within(range)) => Self::Range(range.clone()),
            Filter::Is(field, Test::Text(_, wording)) => match wording.requirements(field) {
                // A phrase of nothing but stop words.
                none if none.is_empty() => Self::Range(everything()),
                requirements => Self::Smallest(requirements.into_iter().map(union).collect()),
            },
            Filter::Is(field, Test::Near(circle)) => {
                let runs = circle.cells().into_iter().map(|run| Range {
                    from: field.cell_term(*run.start()),
                    to: Range::of_term(&field.cell_term(*run.end())).to,
                });
                union(runs.collect())
            }
        }
    }

    fn term(term: &str) -> Self {
        Self::Range(Range::of_term(term::clipped(term)))
    }

    /// Adds every range that `narrowest` may choose.
    pub fn add_ranges(&self, ranges: &mut Vec<Range>) {
        match self {
            Self::Range(range) => ranges.push(range.clone()),
            Self::Smallest(parts) | Self::Union(parts) => {
                parts.iter().for_each(|part| part.add_ranges(ranges))
            }
        }
    }

    pub fn narrowest(&self, sizes: &Sizes) -> Vec<Range> {
        match self {
            Self::Range(range) => Vec::from_iter((sizes[range] > 0).then(|| range.clone())),
            Self::Union(parts) => parts.iter().flat_map(|part| part.narrowest(sizes)).collect(),
            Self::Smallest(parts) => {
                let options = parts.iter().map(|part| part.narrowest(sizes));
                options.min_by_key(|ranges| total(ranges, sizes)).unwrap_or_default()
            }
        }
    }
}

pub fn total(ranges: &[Range], sizes: &Sizes) -> u64 {
    ranges.iter().map(|range| sizes[range]).sum()
}

pub fn everything() -> Range {
    Range::of_term(EVERY)
}

/// Ranges that hold each match once and nothing else, if there are such.
pub fn exact_ranges(filter: &Filter) -> Option<Vec<Range>> {
    match filter {
        Filter::All(parts) if parts.is_empty() => Some(vec![everything()]),
        Filter::Is(field, Test::Within(range)) if !term::is_long(&range.from) => {
            (!field.is_array() || range.is_one_term()).then(|| vec![range.clone()])
        }
        Filter::Is(field, Test::Text(_, wording)) => {
            let term = field.word_term(wording.only_stem()?);
            (!term::is_long(&term)).then(|| vec![Range::of_term(&term)])
        }
        Filter::Not(inner) => match &**inner {
            Filter::Is(field, Test::Within(range))
                if field.is_ordered() && !range.is_empty() && !term::is_long(&range.from) =>
            {
                let below = Range { to: range.from.clone(), ..Range::of_section(&field.tag, Section::Value) };
                let above_or_absent =
                    Range { from: range.to.clone(), ..Range::of_section(&field.tag, Section::Absent) };
                Some(vec![below, above_or_absent])
            }
            _ => None,
        },
        _ => None,
    }
}

/// Ranges that, read one after the other, give every match in the order that was asked for.
pub struct Walk {
    pub ranges: Vec<Range>,
    /// Whether they hold nothing but matches.
    pub is_exact: bool,
}

impl Walk {
    pub fn by_id(filter: &Filter) -> Self {
        match exact_ranges(filter) {
            Some(ranges) if matches!(&ranges[..], [range] if range.is_one_term()) => {
                Self { ranges, is_exact: true }
            }
            _ => Self { ranges: vec![everything()], is_exact: false },
        }
    }

    pub fn by_field(filter: &Filter, field: &Field) -> Self {
        let parts = if let Filter::All(parts) = filter { parts } else { std::slice::from_ref(filter) };
        let bounds = parts.iter().find_map(|part| match part {
            Filter::Is(same, Test::Within(range)) if same.tag == field.tag && !term::is_long(&range.from) => {
                Some(range)
            }
            _ => None,
        });
        match bounds {
            Some(range) => Self { ranges: vec![range.clone()], is_exact: parts.len() == 1 },
            None => {
                let ranges =
                    [Section::Value, Section::Absent].map(|section| Range::of_section(&field.tag, section));
                Self { ranges: ranges.into(), is_exact: parts.is_empty() }
            }
        }
    }
}
