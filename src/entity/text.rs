//! Turns text into the stems that are indexed and searched. Stored indexes depend on every rule here.

use std::collections::BTreeSet;

use frostem::{Algorithm, Stemmer};
use serde::{Deserialize, Serialize};

use super::words;

/// RediSearch's default list.
const STOP_WORDS: [&str; 33] = [
    "a", "an", "and", "are", "as", "at", "be", "but", "by", "for", "if", "in", "into", "is", "it", "no",
    "not", "of", "on", "or", "such", "that", "the", "their", "then", "there", "these", "they", "this", "to",
    "was", "will", "with",
];

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Analysis {
    pub stemming: bool,
    /// `None` stands for the default list.
    pub stop_words: Option<BTreeSet<String>>,
}

pub struct Word {
    /// Case-folded, and without accents.
    pub text: String,
    /// Judged with its accents, so that "thé" is not "the".
    pub is_stop_word: bool,
}

impl Analysis {
    pub fn words(&self, text: &str) -> Vec<Word> {
        let word =
            |text: String| Word { is_stop_word: self.is_stop_word(&text), text: words::unaccented(text) };
        words::split(text).into_iter().map(word).collect()
    }

    pub fn stems(&self, text: &str) -> BTreeSet<String> {
        self.stems_of(&self.words(text))
    }

    /// The distinct stems of the words that are not stop words. A run of an unspaced script gives each of its
    /// characters, since a search may ask for any part of it.
    pub fn stems_of(&self, words: &[Word]) -> BTreeSet<String> {
        let stemmer = Stemmer::new(Algorithm::English);
        let mut stems = BTreeSet::new();
        for Word { text, is_stop_word } in words {
            if words::is_unspaced(text) {
                stems.extend(text.chars().map(String::from));
            } else if !is_stop_word {
                stems.insert(if self.stemming { stemmer.stem(text).into_owned() } else { text.clone() });
            }
        }
        stems
    }

    fn is_stop_word(&self, word: &str) -> bool {
        self.stop_words
            .as_ref()
            .map_or_else(|| STOP_WORDS.binary_search(&word).is_ok(), |own| own.contains(word))
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_stop_words_are_sorted() {
        assert!(super::STOP_WORDS.is_sorted());
    }
}
