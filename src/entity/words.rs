//! Splits text into words, and folds their spelling. Stored indexes depend on every rule here.

use unicode_segmentation::UnicodeSegmentation;

use crate::unicode::{folded, is_invisible, nfc, nfd, nfkc};

/// What follows the apostrophe in "dog's", "don't" and "we'll". Such a word stays whole.
const ENGLISH_CONTRACTIONS: [&str; 7] = ["s", "t", "d", "m", "ll", "re", "ve"];

/// The words in order, case-folded and without punctuation. A run of an unspaced script counts as one word.
pub fn split(text: &str) -> Vec<String> {
    let plain = match text.is_ascii() {
        true => text.to_ascii_lowercase(),
        false => folded(&nfkc(&text.replace(['’', 'ʼ', '´'], "'").replace(is_invisible, ""))),
    };
    let (mut words, mut rest) = (Vec::new(), plain.as_str());
    while !rest.is_empty() {
        let (spaced, after) = rest.split_at(rest.find(is_unspaced_letter).unwrap_or(rest.len()));
        let (run, after) = after.split_at(after.find(|c| !is_unspaced_letter(c)).unwrap_or(after.len()));
        spaced.unicode_words().for_each(|word| add_parts(word, &mut words));
        words.extend((!run.is_empty()).then(|| run.to_owned()));
        rest = after;
    }
    words
}

/// Unicode keeps "rain.The" and "l'hôtel" together, as it does "3.14".
fn add_parts(word: &str, words: &mut Vec<String>) {
    if word.starts_with(char::is_numeric) {
        return words.push(word.to_owned());
    }
    for mut rest in word.split(['.', ':']) {
        while let Some((head, tail)) = rest.split_once('\'')
            && !ENGLISH_CONTRACTIONS.contains(&tail)
        {
            // The d of "d'orange" keeps its apostrophe, since it is not the D of "vitamin D".
            words.push(if head.chars().count() == 1 { format!("{head}'") } else { head.to_owned() });
            rest = tail;
        }
        words.push(rest.to_owned());
    }
}

/// Whether it is a run of a script in which spaces do not mark where a word ends.
pub fn is_unspaced(word: &str) -> bool {
    word.starts_with(is_unspaced_letter)
}

/// Korean has spaces, but joins particles and compounds without them.
fn is_unspaced_letter(letter: char) -> bool {
    matches!(letter,
        '\u{0e01}'..='\u{0e3a}' | '\u{0e40}'..='\u{0e4e}' // Thai
        | '\u{0e81}'..='\u{0ece}' // Lao
        | '\u{1000}'..='\u{103f}' // Myanmar
        | '\u{1780}'..='\u{17d3}' // Khmer
        | '\u{3041}'..='\u{309f}' | '\u{30a1}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' // Kana
        | '\u{3005}'..='\u{3007}' | '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' // Han
        | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}' // rarer Han
        | '\u{ac00}'..='\u{d7a3}' // Hangul
    )
}

/// A word as it is typed without accents. Marks that make another letter, as in й, が and Indic vowels, stay.
pub fn unaccented(word: String) -> String {
    if word.is_ascii() || is_unspaced(&word) {
        return word;
    }
    let mut plain = String::with_capacity(word.len());
    for character in nfd(&word).chars() {
        match character {
            // Of Cyrillic, only the dots of ё and the marks of stress are optional.
            '\u{308}' if plain.ends_with('е') => {}
            '\u{302}'..='\u{36f}' if plain.ends_with(|c| matches!(c, '\u{400}'..='\u{52f}')) => {
                plain.push(character)
            }
            '\u{300}'..='\u{36f}' => {}
            // The vowel points of Hebrew and Arabic, and the stroke that stretches Arabic.
            '\u{591}'..='\u{5c7}' | '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{670}' => {}
            // Unicode does not take these apart.
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'þ' => plain.push_str("th"),
            'đ' | 'ð' => plain.push('d'),
            'ħ' => plain.push('h'),
            'ł' => plain.push('l'),
            'ø' => plain.push('o'),
            other => plain.push(other),
        }
    }
    nfc(&plain)
}
