//! Unicode normalisation and case folding. The former's tables would be an eighth of the WebAssembly module, which borrows JavaScript's.

#[cfg(not(target_family = "wasm"))]
mod forms {
    use unicode_normalization::UnicodeNormalization;

    pub fn nfc(text: &str) -> String {
        text.nfc().collect()
    }

    pub fn nfd(text: &str) -> String {
        text.nfd().collect()
    }

    pub fn nfkc(text: &str) -> String {
        text.nfkc().collect()
    }
}

#[cfg(target_family = "wasm")]
mod forms {
    use std::sync::OnceLock;

    /// `String.prototype.normalize`, which the binding supplies before the first request.
    pub static NORMALIZE: OnceLock<fn(text: &str, form: &str) -> String> = OnceLock::new();

    fn normalize(text: &str, form: &str) -> String {
        NORMALIZE.get().expect("the binding supplies it")(text, form)
    }

    pub fn nfc(text: &str) -> String {
        normalize(text, "NFC")
    }

    pub fn nfd(text: &str) -> String {
        normalize(text, "NFD")
    }

    pub fn nfkc(text: &str) -> String {
        normalize(text, "NFKC")
    }
}

pub use forms::*;

/// A string as it is compared when letter case does not count.
pub fn folded(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    // The way through upper case joins ß with ss, and the two lower-case sigmas.
    nfc(&text.to_lowercase().to_uppercase().chars().flat_map(char::to_lowercase).collect::<String>())
}

/// Whether a character is a Default_Ignorable_Code_Point, which has no shape of its own. These ranges include the
/// code points that Unicode has set aside for more of them.
pub fn is_invisible(c: char) -> bool {
    matches!(
        u32::from(c),
        0xad | 0x34f
            | 0x61c
            | 0x115f..=0x1160
            | 0x17b4..=0x17b5
            | 0x180b..=0x180f
            | 0x200b..=0x200f
            | 0x202a..=0x202e
            | 0x2060..=0x206f
            | 0x3164
            | 0xfe00..=0xfe0f
            | 0xfeff
            | 0xffa0
            | 0xfff0..=0xfff8
            | 0x1bca0..=0x1bca3
            | 0x1d173..=0x1d17a
            | 0xe0000..=0xe0fff
    )
}

/// Whether a character embeds, overrides or isolates a direction, and so can show text in another order than it has.
pub fn reorders_text(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
