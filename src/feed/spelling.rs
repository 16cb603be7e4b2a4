//! When two spellings are the same handle, topic or kind of reaction. Each name has a *key*, which all its spellings
//! share. Keys are stored, so a change here needs a migration.

use unicode_segmentation::UnicodeSegmentation;

use crate::unicode::{folded, is_invisible, nfkc, reorders_text};

/// What people type before a name, in its usual and its full-width form.
pub const HANDLE_SIGNS: [&str; 2] = ["@", "\u{ff20}"];
pub const TOPIC_SIGNS: [&str; 2] = ["#", "\u{ff03}"];

/// JavaScript's `trim`, which differs from Rust's in two characters.
pub fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

pub fn is_space(c: char) -> bool {
    c == '\u{feff}' || (c.is_whitespace() && c != '\u{85}')
}

/// A sign that is part of a character, as in the keycap emoji, stays. So does one that is all there is.
pub fn without_sign<'a>(name: &'a str, signs: [&str; 2]) -> &'a str {
    let mut rest = name;
    while let Some(sign) = rest.graphemes(true).next().filter(|first| signs.contains(first)) {
        rest = trim(&rest[sign.len()..]);
    }
    if rest.is_empty() { name } else { rest }
}

/// Ignores letter case and Unicode form, but no character.
pub fn verbatim_key(name: &str) -> String {
    if name.is_ascii() { name.to_ascii_lowercase() } else { nfkc(&folded(&nfkc(name))) }
}

pub fn handle_key(handle: &str) -> String {
    caseless_key(handle, HANDLE_SIGNS)
}

pub fn topic_key(topic: &str) -> String {
    caseless_key(topic, TOPIC_SIGNS)
}

/// Unicode's NFKC_Casefold, without the sign. A stored name of nothing but invisible characters keeps them.
fn caseless_key(name: &str, signs: [&str; 2]) -> String {
    let mut key = verbatim_key(name);
    if key.contains(is_invisible) && !is_blank(&key) {
        key = verbatim_key(&key.replace(is_invisible, ""));
    }
    without_sign(trim(&key), signs).to_owned()
}

/// As a topic's, but letter case and signs count.
pub fn kind_key(kind: &str) -> String {
    if kind.is_ascii() || is_blank(kind) {
        return kind.to_owned();
    }
    // The flags of England, Scotland and Wales are a black flag and invisible tags, which alone tell them apart.
    let is_flag_tag = |c| ('\u{e0020}'..='\u{e007f}').contains(&c) && kind.starts_with('\u{1f3f4}');
    trim(&nfkc(&kind.replace(|c| is_invisible(c) && !is_flag_tag(c), ""))).to_owned()
}

/// How a post shows a kind that is new to it. Invisible characters shape an emoji, so they stay. A plain word is
/// shown as its key, so that nobody can move a post's likes out of `counts.reactions.like`.
pub fn kind_spelling(kind: &str) -> String {
    let key = kind_key(kind);
    if key.is_ascii() && kind.graphemes(true).nth(1).is_some() { key } else { kind.to_owned() }
}

fn is_blank(name: &str) -> bool {
    name.chars().all(|c| is_invisible(c) || is_space(c))
}

/// Why a name that can be looked up cannot be a new one, as the end of a sentence. `signs` are not part of it.
pub fn flaw(name: &str, signs: &[&str]) -> Option<&'static str> {
    if is_blank(signs.iter().fold(name, |rest, sign| rest.trim_start_matches(sign))) {
        Some("needs a visible character")
    } else {
        name.contains(reorders_text).then_some("must not hold characters that change the direction of text")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A migration has only the stored key to go by, and may meet a key that it has made.
    #[test]
    fn a_key_follows_from_the_verbatim_key_and_from_itself() {
        let pieces =
            ["#", "@", "\u{ff03}", " ", "\u{200b}", "\u{301}", "E", "ß", "\u{3164}", "\u{a8}", "\u{20e3}"];
        for first in pieces {
            for second in pieces {
                for third in pieces {
                    let name = [first, second, third].concat();
                    let name = trim(&name);
                    let key = topic_key(name);
                    assert_eq!(key.is_empty(), name.is_empty(), "{name:?}");
                    assert_eq!(topic_key(&verbatim_key(name)), key, "{name:?}");
                    assert_eq!(topic_key(&key), key, "{name:?}");
                    assert_eq!(kind_key(&kind_spelling(name)), kind_key(name), "{name:?}");
                }
            }
        }
    }
}
