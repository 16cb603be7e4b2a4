//! Tests of a text's words, and an entity's texts as those tests see them.

use std::cell::OnceCell;
use std::collections::BTreeSet;

use serde_json::Value;

use super::field::Field;
use super::term::{self, Range};
use super::text::{Analysis, Word};
use super::words::is_unspaced;

/// What the stemmer can put in place of the ending that it takes off: `happy` is `happi`, `dying` is `die`, and
/// `visibility` is `visibl`.
const STEM_ENDINGS: [&str; 7] = ["", "e", "i", "l", "y", "ie", "le"];
/// More letters than the stemmer ever takes off.
const LONGEST_ENDING: usize = 20;
/// Each takes dozens of ranges, and one is enough to find the candidates.
const PREFIXES_MEASURED: usize = 3;

/// What a text must have: every stem, a word that starts with each prefix, and each phrase.
#[derive(Default)]
pub struct Wording {
    stems: BTreeSet<String>,
    prefixes: BTreeSet<String>,
    /// Words in a row. The index has only their stems, so a phrase is judged on the text itself.
    phrases: Vec<Vec<String>>,
}

impl Wording {
    /// `None` if the query leaves nothing to look for. A word that ends in `*` is a prefix.
    pub fn any_order(analysis: &Analysis, query: &str) -> Option<Self> {
        let (mut wording, mut previous) = (Self::default(), None);
        let mut parts = query.split_whitespace().peekable();
        while let Some(part) = parts.next() {
            let mut words = analysis.words(part);
            let prefix = words.pop_if(|last| part.ends_with('*') && !is_unspaced(&last.text));
            wording.prefixes.extend(prefix.map(|word| word.text));
            // In "vitamin A" and "plan a", the letter is no article but part of a name.
            if let [Word { text: letter, is_stop_word: true }] = &words[..]
                && letter.len() == 1
                && (part.contains(char::is_uppercase) || parts.peek().is_none())
                && let Some(name) = previous.take()
            {
                wording.phrases.push(vec![name, letter.clone()]);
            }
            previous = words.last().filter(|word| !word.is_stop_word).map(|word| word.text.clone());
            words.retain(|word| !word.is_stop_word);
            wording.stems.extend(analysis.stems_of(&words));
            let runs = words.into_iter().filter(|word| is_unspaced(&word.text));
            wording.phrases.extend(runs.map(|run| vec![run.text]));
        }
        (!wording.stems.is_empty() || !wording.prefixes.is_empty()).then_some(wording)
    }

    /// `None` if the query has no words.
    pub fn phrase(analysis: &Analysis, query: &str) -> Option<Self> {
        let words = analysis.words(query);
        (!words.is_empty()).then(|| Self {
            stems: analysis.stems_of(&words),
            phrases: vec![words.into_iter().map(|word| word.text).collect()],
            ..Self::default()
        })
    }

    /// The stem, if to have it is all that a text needs.
    pub fn only_stem(&self) -> Option<&str> {
        let is_all = self.stems.len() == 1 && self.prefixes.is_empty() && self.phrases.is_empty();
        self.stems.first().filter(|_| is_all).map(String::as_str)
    }

    pub fn is_in(&self, text: &Text<'_>) -> bool {
        self.phrases.iter().all(|phrase| text.has_phrase(phrase))
            && self.prefixes.iter().all(|prefix| text.has_prefix(prefix))
            && (self.stems.is_empty() || self.stems.is_subset(text.stems()))
    }

    /// For each thing that a match must have, the ranges of the index of which it is in at least one.
    pub fn requirements(&self, field: &Field) -> Vec<Vec<Range>> {
        let of_stem = |stem: &str| Range::of_term(term::clipped(&field.word_term(stem)));
        let mut requirements: Vec<_> = self.stems.iter().map(|stem| vec![of_stem(stem)]).collect();
        // The index has only stems, and the stem of a word that starts with `runn` may be just `run`.
        requirements.extend(self.prefixes.iter().take(PREFIXES_MEASURED).map(|prefix| {
            let roots = prefix.char_indices().rev().take(LONGEST_ENDING).map(|(end, _)| &prefix[..end]);
            let stems = roots
                .filter(|root| !root.is_empty())
                .flat_map(|root| STEM_ENDINGS.map(|ending| [root, ending].concat()));
            let longer = Range::starting_with(term::clipped(&field.word_term(prefix)));
            stems.map(|stem| of_stem(&stem)).chain([longer]).collect()
        }));
        requirements
    }
}

/// One value of a text field. However many conditions look at it, it is analysed once.
pub struct Text<'a> {
    analysis: &'a Analysis,
    words: Vec<Word>,
    stems: OnceCell<BTreeSet<String>>,
}

impl<'a> Text<'a> {
    /// `None` for a value that another schema left, and that is no text.
    pub fn new(analysis: &'a Analysis, value: &Value) -> Option<Self> {
        Some(Self { analysis, words: analysis.words(value.as_str()?), stems: OnceCell::new() })
    }

    fn has_prefix(&self, prefix: &str) -> bool {
        self.words.iter().any(|word| !word.is_stop_word && word.text.starts_with(prefix))
    }

    /// A phrase may begin or end in the middle of a run of an unspaced script.
    fn has_phrase(&self, phrase: &[String]) -> bool {
        let fits = |position: usize, found: &str| {
            let wanted = phrase[position].as_str();
            match (position == 0, position + 1 == phrase.len()) {
                _ if !is_unspaced(wanted) => found == wanted,
                (true, true) => found.contains(wanted),
                (true, false) => found.ends_with(wanted),
                (false, true) => found.starts_with(wanted),
                (false, false) => found == wanted,
            }
        };
        let mut rows = self.words.windows(phrase.len());
        rows.any(|row| row.iter().enumerate().all(|(position, word)| fits(position, &word.text)))
    }

    fn stems(&self) -> &BTreeSet<String> {
        self.stems.get_or_init(|| self.analysis.stems_of(&self.words))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::entity::field::Kind;

    #[test]
    fn every_prefix_of_a_word_leads_to_its_stem() {
        let analysis = Analysis { stemming: true, stop_words: Some(BTreeSet::new()) };
        let field = Field::new(Vec::new(), Kind::Text { analysis: analysis.clone(), sortable: false });
        let roots =
            ["run", "runn", "hop", "happ", "d", "l", "sk", "poss", "rel", "gener", "analog", "caf\u{e9}"];
        let endings = "y ying ies ied ing ed ingly ily iness ational ibility ably ization ivities ousness ically 's ists";
        for word in
            roots.iter().flat_map(|root| endings.split(' ').map(move |ending| format!("{root}{ending}")))
        {
            let term = field.word_term(analysis.stems(&word).first().unwrap());
            for (end, last) in word.char_indices() {
                let query = format!("{}*", &word[..end + last.len_utf8()]);
                let ranges = Wording::any_order(&analysis, &query).unwrap().requirements(&field).concat();
                assert!(ranges.iter().any(|range| range.contains(&term)), "{query} for {word}");
            }
        }
    }
}
