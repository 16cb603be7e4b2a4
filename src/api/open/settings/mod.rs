//! Reads a client's options, in node-redis's shape or ioredis's, into a back end's settings.

#[cfg(feature = "network")]
mod list;
mod peers;
#[cfg(feature = "network")]
mod place;
#[cfg(feature = "network")]
mod query;
#[cfg(feature = "network")]
mod server;
#[cfg(feature = "network")]
mod url;

use std::ops::RangeInclusive;
use std::time::Duration;

use serde_json::Value;

use crate::backend::Callbacks;
use crate::backend::redis::connection::MemorySettings;
#[cfg(feature = "network")]
use crate::backend::redis::connection::network;
use crate::error::{Error, Result, quoted};
use crate::options::Options;

const DATABASES: RangeInclusive<u64> = 0..=u32::MAX as u64;
const SERVER_SCHEMES: [&str; 5] = ["redis", "rediss", "unix", "valkey", "valkeys"];

/// What only a server needs. Memory accepts these, so that a test need change nothing but `url`.
const SERVER_OPTIONS: &[&str] = &[
    "allowEviction",
    "cluster",
    "connectTimeout",
    "connectionName",
    "enableTLSForSentinelMode",
    "family",
    "host",
    "keepAlive",
    "name",
    "natMap",
    "nodeAddressMap",
    "password",
    "path",
    "port",
    "sentinelPassword",
    "sentinelTLS",
    "sentinelUsername",
    "sentinels",
    "socket",
    "tls",
    "updateSentinels",
    "username",
];

pub enum Target {
    Memory(MemorySettings),
    #[cfg(feature = "network")]
    Network(Box<network::Settings>),
}

/// The options that are judged alike for every back end.
#[cfg_attr(not(feature = "network"), allow(dead_code))]
struct Common {
    url: Option<String>,
    database: Option<u64>,
    key_prefix: String,
    timeout: Duration,
    queued_commands: usize,
    queued_bytes: usize,
    reply_bytes: usize,
    retries: u32,
    ping_interval: Option<Duration>,
    waits_for_loading: bool,
    callbacks: Callbacks,
}

/// A client's options, with those that its URL holds.
pub fn client_options(#[allow(unused_mut)] mut given: Value) -> Result<Options> {
    #[cfg(feature = "network")]
    if query::lift(&mut given)? {
        return Options::discreet("the client or its URL", given);
    }
    Options::discreet("the client", given)
}

pub fn read(mut options: Options, callbacks: Callbacks) -> Result<Target> {
    options.screen(peers::CLIENT)?;
    let queued_commands = options.integer("maxQueuedCommands", 1..=1 << 24)?;
    // In node-redis 0 means no bound, which here is the default one.
    let queue_length = options.integer("commandsQueueMaxLength", 0..=1 << 24)?.filter(|length| *length > 0);
    let queues_offline = either(
        ("enableOfflineQueue", options.boolean("enableOfflineQueue")?),
        ("disableOfflineQueue", options.boolean("disableOfflineQueue")?.map(|is_off| !is_off)),
    )?;
    let retries =
        options.integer("maxRetriesPerRequest", 0..=u32::MAX.into())?.map_or(u32::MAX, |most| most as u32);
    let common = Common {
        url: options.text("url")?.map(|url| unwrapped(&url).to_owned()),
        database: either(
            ("database", options.integer("database", DATABASES)?),
            ("db", options.integer("db", DATABASES)?),
        )?,
        key_prefix: options.text("keyPrefix")?.unwrap_or_default(),
        timeout: options
            .duration_from("commandTimeout", Duration::from_millis(1))?
            .unwrap_or(Duration::from_secs(5)),
        queued_commands: either(
            ("maxQueuedCommands", queued_commands),
            ("commandsQueueMaxLength", queue_length),
        )?
        .unwrap_or(100_000) as usize,
        queued_bytes: options.integer("maxQueuedBytes", 1..=1 << 40)?.unwrap_or(256 << 20) as usize,
        reply_bytes: options.integer("maxReplyBytes", 1 << 16..=1 << 40)?.unwrap_or(512 << 20) as usize,
        retries: if queues_offline == Some(false) { 0 } else { retries },
        ping_interval: options.duration("pingInterval")?.filter(|interval| !interval.is_zero()),
        waits_for_loading: options.boolean("enableReadyCheck")?.unwrap_or(true),
        callbacks,
    };

    match common.url.as_deref().and_then(split_scheme) {
        Some((scheme, rest)) if scheme == "memory" => {
            options.ignore(SERVER_OPTIONS);
            options.finish()?;
            Ok(Target::Memory(MemorySettings {
                name: Some(rest.trim_end_matches('/').to_owned()).filter(|name| !name.is_empty()),
                database: common.database.unwrap_or(0),
                key_prefix: common.key_prefix,
            }))
        }
        Some((scheme, _)) if !SERVER_SCHEMES.contains(&scheme.as_str()) => Err(Error::invalid_option(
            format!("{} is not a known kind of URL. Use redis://, rediss:// or memory://.", quoted(&scheme)),
        )),
        #[cfg(feature = "network")]
        _ => Ok(Target::Network(Box::new(server::read(options, common)?))),
        #[cfg(target_family = "wasm")]
        _ => Err(Error::unsupported(
            "The WebAssembly build cannot reach a server. Use memory://, or run on Node.",
        )),
        #[cfg(not(any(feature = "network", target_family = "wasm")))]
        _ => Err(Error::unsupported(
            "This addon was built for the example in memory, and cannot reach a server. Run `npm run build`.",
        )),
    }
}

/// The value of a setting that has two names.
fn either<T: PartialEq>(
    (name, value): (&str, Option<T>),
    (alias, other): (&str, Option<T>),
) -> Result<Option<T>> {
    if value.is_some() && other.is_some() && value != other {
        return Err(Error::invalid_option(format!(
            "{name} and {alias} contradict each other. Remove one of them."
        )));
    }
    Ok(value.or(other))
}

/// Without the spaces around it, or the quotes, which Docker's `--env-file` leaves in a value.
fn unwrapped(url: &str) -> &str {
    let url = url.trim();
    ['"', '\''].iter().find_map(|&quote| url.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(url)
}

fn split_scheme(url: &str) -> Option<(String, &str)> {
    let (scheme, rest) = url.split_once("://")?;
    scheme.chars().all(|c| c.is_ascii_alphabetic() || c == '+').then(|| (scheme.to_lowercase(), rest))
}
