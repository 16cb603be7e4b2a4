//! Tells connection strings from other text, so that one which was pasted in the wrong place is never repeated.

/// What marks a secret in a query, a .NET connection string, JSON, a command line or a PEM file.
const MARKS: [&str; 9] = [
    "password=",
    "pass=",
    "pwd=",
    "token=",
    "secret=",
    "accesskey=",
    "\"password\"",
    "redis-cli ",
    "private key",
];
/// A token can be long, and the `@` that shows it to be one comes after it.
const MAX_SEARCHED: usize = 16 << 10;

pub fn may_hold_secret(text: &str) -> bool {
    let text: String = text.chars().take(MAX_SEARCHED).map(|c| c.to_ascii_lowercase()).collect();
    MARKS.iter().any(|mark| text.contains(mark)) || has_login(&text)
}

/// As in `scheme://login@host` or `user:password@host:port`, and not as in the key `user:someone@example.com`.
fn has_login(text: &str) -> bool {
    let Some((login, address)) = text.rsplit_once('@') else { return false };
    let has_port = address.split(':').skip(1).any(|port| port.starts_with(|c: char| c.is_ascii_digit()));
    login.contains("//") || (login.contains(':') && has_port)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_ordinary_names_alone() {
        for text in ["user:someone@example.com", "/run/redis@6379.sock", "redis://cache:6379/0", "password"] {
            assert!(!may_hold_secret(text), "{text}");
        }
        for text in ["redis://:a@b", ":a@b:1/0", "b:6380,Password=a", "https://b?_token=a"] {
            assert!(may_hold_secret(text), "{text}");
        }
    }
}
