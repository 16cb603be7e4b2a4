//! Tells whether matching a Lua pattern would backtrack for too long.
//!
//! The interpreter's hook cannot stop a library function, and a pattern such as `a*a*a*a*b` takes exponential
//! time. So a match that could is first rehearsed here, with a count of steps. The rehearsal follows Lua's order
//! of attempts, but takes captures, frontiers and back-references to match nothing.

/// Several seconds' worth.
const MAX_STEPS: u64 = 100_000_000;
/// The library refuses a match that goes deeper.
const DEEPEST: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Matches {
    First,
    All,
}

pub fn is_too_slow(text: &[u8], pattern: &[u8], wanted: Matches) -> bool {
    let (starts, pattern) = pattern.strip_prefix(b"^").map_or((text.len() + 1, pattern), |rest| (1, rest));
    let repeats = pattern.iter().filter(|byte| b"*+-?".contains(byte)).count();
    if (text.len() as f64 + 1.0).powi(repeats as i32) * starts as f64 <= MAX_STEPS as f64 || repeats == 0 {
        return false;
    }
    let mut rehearsal = Rehearsal { text, steps: 0 };
    let mut start = 0;
    while start < starts && rehearsal.steps <= MAX_STEPS {
        match rehearsal.end_of_match(start, pattern, 0) {
            Some(_) if wanted == Matches::First => break,
            end => start = end.unwrap_or(start).max(start + 1),
        }
    }
    rehearsal.steps > MAX_STEPS
}

struct Rehearsal<'a> {
    text: &'a [u8],
    steps: u64,
}

impl Rehearsal<'_> {
    /// Running out of steps or of depth counts as a match, which ends the search.
    fn end_of_match(&mut self, at: usize, pattern: &[u8], depth: usize) -> Option<usize> {
        self.steps += 1;
        let (class, rest) = match pattern {
            _ if self.steps > MAX_STEPS || depth > DEEPEST => return Some(at),
            [] => return Some(at),
            [b'$'] => return (at == self.text.len()).then_some(at),
            [b'(' | b')', rest @ ..] | [b'%', b'0'..=b'9', rest @ ..] => {
                return self.end_of_match(at, rest, depth + 1);
            }
            [b'%', b'f', set @ ..] => return self.end_of_match(at, split_class(set).1, depth + 1),
            [b'%', b'b', open, _, rest @ ..] => (std::slice::from_ref(open), rest),
            _ => split_class(pattern),
        };
        let (least, most) = match rest.first() {
            Some(b'*' | b'-') => (0, usize::MAX),
            Some(b'+') => (1, usize::MAX),
            Some(b'?') => (0, 1),
            _ if holds(class, *self.text.get(at)?) => return self.end_of_match(at + 1, rest, depth + 1),
            _ => return None,
        };
        let mut run = self.text[at..].iter().take(most).take_while(|byte| holds(class, **byte));
        if rest[0] == b'-' {
            let mut lengths = (0..).take_while(|length| *length == 0 || run.next().is_some());
            return lengths.find_map(|length| self.end_of_match(at + length, &rest[1..], depth + 1));
        }
        let longest = run.count();
        self.steps += longest as u64;
        (least..=longest).rev().find_map(|length| self.end_of_match(at + length, &rest[1..], depth + 1))
    }
}

/// What matches one byte, such as `a`, `%d` or `[^,]`, and the rest of the pattern.
fn split_class(pattern: &[u8]) -> (&[u8], &[u8]) {
    let length = match pattern {
        [b'%', ..] => 2,
        [b'[', ..] => {
            (2..pattern.len()).find(|&at| pattern[at] == b']' && pattern[at - 1] != b'%').unwrap_or(0) + 1
        }
        _ => 1,
    };
    pattern.split_at(length.min(pattern.len()))
}

fn holds(class: &[u8], byte: u8) -> bool {
    match class {
        [b'.'] => true,
        [b'[', b'^', set @ .., b']'] => !set_holds(set, byte),
        [b'[', set @ .., b']'] => set_holds(set, byte),
        _ => set_holds(class, byte),
    }
}

fn set_holds(mut set: &[u8], byte: u8) -> bool {
    loop {
        let is_held;
        (is_held, set) = match set {
            [] => return false,
            [b'%', name, rest @ ..] => (named_class_holds(*name, byte), rest),
            [low, b'-', high, rest @ ..] => ((*low..=*high).contains(&byte), rest),
            [only, rest @ ..] => (*only == byte, rest),
        };
        if is_held {
            return true;
        }
    }
}

fn named_class_holds(name: u8, byte: u8) -> bool {
    let is_member = match name.to_ascii_lowercase() {
        b'a' => byte.is_ascii_alphabetic(),
        b'c' => byte.is_ascii_control(),
        b'd' => byte.is_ascii_digit(),
        b'l' => byte.is_ascii_lowercase(),
        b'p' => byte.is_ascii_punctuation(),
        b's' => byte.is_ascii_whitespace(),
        b'u' => byte.is_ascii_uppercase(),
        b'w' => byte.is_ascii_alphanumeric(),
        b'x' => byte.is_ascii_hexdigit(),
        b'z' => byte == 0,
        _ => return name == byte,
    };
    is_member != name.is_ascii_uppercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ordinary_patterns_pass_on_long_texts() {
        let line = "alpha,beta 12,".repeat(5_000);
        for pattern in
            ["^(.*),(.*),(.*),(.*),(.*)$", "(%a+),(%a+) (%d+)", "^%s*(.-)%s*$", "[^,]+,[%w ]*", "[", "%"]
        {
            assert!(!is_too_slow(line.as_bytes(), pattern.as_bytes(), Matches::All), "{pattern}");
        }
    }
}
