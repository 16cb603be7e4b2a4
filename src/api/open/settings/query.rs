//! A URL's query takes what the options take, so its parameters are moved there and judged with them.
//!
//! One URL often serves programs in several languages, so the parameters of redis-py and go-redis are known too.

use serde_json::{Map, Value};
use url::form_urlencoded;

use super::url::bad_url;
use super::{split_scheme, unwrapped};
use crate::backend::tls;
use crate::error::{Error, Result, quoted};

/// Other clients' times, in which a bare number is seconds, each with the option that it stands for.
const TIMES: &[(&str, &str)] = &[
    ("dial_timeout", "connectTimeout"),
    ("health_check_interval", "pingInterval"),
    ("read_timeout", "commandTimeout"),
    ("socket_connect_timeout", "connectTimeout"),
    ("socket_timeout", "commandTimeout"),
];

const NO_POOL: &str = "Leave it out: a client shares one connection, and has no pool.";

const REFUSED: &[(&str, &str)] = &[
    ("abortConnect", "Leave it out, or make it false: the client goes on trying to connect."),
    ("decode_responses", "Leave it out, or make it true. For bytes, use getBuffer and its kin."),
    ("max_connections", NO_POOL),
    ("min_idle_conns", NO_POOL),
    ("pool_size", NO_POOL),
    ("pool_timeout", NO_POOL),
    ("retry_on_timeout", "Leave it out, or make it false: a command that has timed out is not sent again."),
    ("ssl_check_hostname", "Leave it out, and set servername to the name in the certificate."),
    ("timeout", "Use commandTimeout or connectTimeout."),
    ("write_timeout", "Use commandTimeout, which covers the write too."),
    ("logger", "Give it beside the URL."),
    ("socket", "Give its members as parameters of their own."),
    ("ssl_ca_certs", "Give the file's contents as the TLS option ca."),
    ("ssl_certfile", "Give the file's contents as the TLS option cert."),
    ("ssl_keyfile", "Give the file's contents as the TLS option key."),
    ("url", "Leave it out."),
];

/// Moves the parameters of the option `url` among the other options, over which they win. Says if there were any.
pub fn lift(options: &mut Value) -> Result<bool> {
    let Some(options) = options.as_object_mut() else { return Ok(false) };
    let url = unwrapped(options.get("url").and_then(Value::as_str).unwrap_or_default()).to_owned();
    // An engine's name is all that follows its scheme, and a # is for the URL's reader to refuse.
    let is_exempt = split_scheme(&url).is_some_and(|(scheme, _)| scheme == "memory") || url.contains('#');
    let Some((target, query)) = url.split_once('?').filter(|_| !is_exempt) else { return Ok(false) };
    check_for_spilt_password(query)?;
    options.insert("url".to_owned(), target.into());
    // A parameter with no value is most often a variable that was not set.
    let mut parameters: Vec<_> =
        form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !value.is_empty()).collect();
    // What this one may say depends on the others.
    parameters.sort_by_key(|(name, _)| name == "ssl_check_hostname");
    for (name, value) in parameters {
        add(options, &name, &value)?;
    }
    Ok(true)
}

/// A `?` or `&` in a password that is not encoded makes the rest of it look like parameters, which must not be named.
fn check_for_spilt_password(query: &str) -> Result<()> {
    let mut follows_password = false;
    for parameter in query.split('&').filter(|parameter| !parameter.is_empty()) {
        let name = parameter.split('=').next().unwrap_or_default();
        let is_password = matches!(name, "password" | "sentinelPassword");
        let is_login = is_password || matches!(name, "username" | "sentinelUsername");
        if parameter.contains('@') && !is_login {
            return Err(bad_url("an @ follows its ?"));
        }
        if name == parameter && !is_login {
            let which = if follows_password { "what follows the password".to_owned() } else { quoted(name) };
            return Err(bad_url(format!("in its query, {which} is not of the form name=value")));
        }
        follows_password |= is_password;
    }
    Ok(())
}

fn add(options: &mut Map<String, Value>, name: &str, value: &str) -> Result<()> {
    let word = value.trim().to_lowercase();
    let word = word.trim_start_matches("ssl.").trim_start_matches("cert_");
    let is_unverified = options.get("socket").is_some_and(|socket| socket["rejectUnauthorized"] == "false");
    if let Some((_, option)) = TIMES.iter().find(|(time, _)| *time == name) {
        let unit = if word.parse::<f64>().is_ok() { "s" } else { "" };
        // It is meant for another client first, so feedwire's own name for it wins.
        if options.get(*option).is_none_or(Value::is_null) {
            options.insert((*option).to_owned(), format!("{word}{unit}").into());
        }
        return Ok(());
    }
    match (name, word) {
        ("abortConnect" | "retry_on_timeout", "false")
        | ("decode_responses" | "ssl_check_hostname", "true") => {}
        ("ssl_check_hostname", "false") if is_unverified => {}
        ("max_retries", _) => add(options, "maxRetriesPerRequest", value)?,
        ("socket_keepalive", _) => add(options, "keepAlive", value)?,
        ("ssl_cert_reqs", "required" | "optional") | ("skip_verify", "false") => {}
        ("ssl_cert_reqs", "none") | ("skip_verify", "true") => {
            add_to_socket(options, "rejectUnauthorized", "false")
        }
        ("ssl_cert_reqs", _) => {
            return Err(Error::invalid_option("ssl_cert_reqs must be required, optional or none."));
        }
        ("skip_verify", _) => return Err(Error::invalid_option("skip_verify must be true or false.")),
        // Set beside what the options say, so that a contradiction is noticed.
        ("tls" | "ssl", "true" | "false") if options.get("tls").is_none_or(Value::is_null) => {
            options.insert("tls".to_owned(), word.into());
        }
        ("tls" | "ssl", "true" | "false") => add_to_socket(options, "tls", word),
        ("tls" | "ssl", _) => {
            return Err(Error::invalid_option(format!("{name} in a URL must be true or false.")));
        }
        _ if tls::is_option(name) && !matches!(name, "keepAlive" | "socket" | "timeout") => {
            add_to_socket(options, name, value)
        }
        _ => {
            if let Some((_, remedy)) = REFUSED.iter().find(|(refused, _)| *refused == name) {
                return Err(Error::invalid_option(format!("{name} cannot be given in a URL. {remedy}")));
            }
            if matches!(name, "db" | "database") {
                options.remove("database");
                options.remove("db");
            }
            // Digits are no duration among the options, but here they are the only way to write a number.
            let is_time = name.ends_with("Timeout") || matches!(name, "keepAlive" | "pingInterval");
            let millis = value.trim().parse::<u64>().ok().filter(|_| is_time);
            options.insert(name.to_owned(), millis.map_or_else(|| value.into(), Value::from));
        }
    }
    Ok(())
}

/// A TLS setting there does not turn TLS on. One that the program gives itself stands.
fn add_to_socket(options: &mut Map<String, Value>, name: &str, value: &str) {
    let socket = options.entry("socket").or_insert(Value::Null);
    if (socket.is_null() || socket.is_object()) && socket[name].is_null() {
        socket[name] = value.into();
    }
}
