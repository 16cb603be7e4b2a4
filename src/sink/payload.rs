//! Judges a payload against the sink's `payloadFormat`.

use serde::de::IgnoredAny;

use super::settings::Format;
use crate::stream::long_numbers;
use crate::stream::message::{EXACT_JSON, Kind};

pub struct Payload<'a> {
    pub bytes: &'a [u8],
    /// `None` for text, which needs no type.
    pub stored_type: Option<&'static str>,
}

/// The error is why the payload is invalid.
pub fn judge(given: &[u8], format: Format) -> Result<Payload<'_>, String> {
    if format == Format::Raw {
        return Ok(Payload { bytes: given, stored_type: Some(Kind::Bytes.name()) });
    }
    let text = str::from_utf8(given)
        .map_err(|_| "The payload is not UTF-8. For binary payloads, set payloadFormat to 'raw'.")?;
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let stored_type = match (format != Format::Text).then(|| serde_json::from_str::<IgnoredAny>(text)) {
        Some(Ok(_)) if long_numbers::find(text).is_empty() => Some(Kind::Json.name()),
        Some(Ok(_)) => Some(EXACT_JSON),
        Some(Err(flaw)) if format == Format::Json || opens_as_json(text) => {
            return Err(format!("The payload is not valid JSON: {flaw}."));
        }
        _ => None,
    };
    Ok(Payload { bytes: text.as_bytes(), stored_type })
}

/// Tells JSON that was cut short or damaged from text such as `[INFO] started` or `{name} joined`.
fn opens_as_json(text: &str) -> bool {
    let mut marks = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some(b'{'), None | Some(b'"')) | (Some(b'['), None | Some(b'"' | b'{' | b'['))
    )
}
