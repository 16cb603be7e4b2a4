//! The settings for a single server, a primary behind Sentinels, or a Cluster.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::Value;

use super::place::{Place, probes_after};
use super::{Common, list, url};
use crate::backend::redis::connection::network::{Access, Address, Limits, Sentinels, Settings, Topology};
use crate::backend::{Login, tls};
use crate::error::{Error, Result};
use crate::options::Options;
use crate::secret::may_hold_secret;

const REDIS_PORT: u16 = 6379;
const SENTINEL_PORT: u16 = 26_379;

pub fn read(mut options: Options, common: Common) -> Result<Settings> {
    let given = Place { database: common.database, ..Place::read(&mut options)? };
    let mut place = match common.url.as_deref() {
        None => given,
        Some(text) => url::parse_target(text)?.or(given)?,
    };
    let seeds = list::read(&mut options, "cluster")?;
    let sentinels = list::read(&mut options, "sentinels")?;
    let mut name = options.text("name")?.filter(|name| !name.trim().is_empty());
    let connection_name = options.text("connectionName")?;
    let at_sentinels = sentinel_access(&mut options)?;
    let learns_peers = options.boolean("updateSentinels")?.unwrap_or(true);
    if options.boolean("enableTLSForSentinelMode")? == Some(false)
        && sentinels.is_some()
        && place.uses_tls == Some(true)
    {
        return Err(Error::invalid_option(
            "tls is given, but enableTLSForSentinelMode is false. Remove one of them.",
        ));
    }
    let mut address_map = read_address_map(&mut options, "natMap")?;
    address_map.extend(read_address_map(&mut options, "nodeAddressMap")?);
    options.finish()?;

    let topology = match (seeds, sentinels) {
        (None, None) => Topology::Single(place.address(REDIS_PORT)),
        (Some(seeds), None) if !place.has_address() => {
            let addresses = seeds.iter().map(|seed| seed.address(REDIS_PORT)).collect();
            place = shared_by(seeds, "cluster")?.or(place)?;
            Topology::Cluster(addresses)
        }
        (None, Some(sentinels)) if !place.has_address() => {
            let name = name.take().ok_or_else(|| {
                Error::invalid_option(
                    "sentinels needs name: the master's name in the Sentinels' configuration.",
                )
            })?;
            if may_hold_secret(&name) {
                return Err(Error::invalid_option(
                    "name must be the master's name alone. Give its password as password.",
                ));
            }
            let addresses = sentinels.iter().map(|sentinel| sentinel.address(SENTINEL_PORT)).collect();
            let shared = shared_by(sentinels, "sentinels")?.or(at_sentinels)?;
            let access = Access { tls: shared.tls()?, login: shared.login, login_source: None };
            Topology::Sentinel(Box::new(Sentinels {
                addresses,
                name: name.trim().to_owned(),
                access,
                learns_peers,
            }))
        }
        _ => {
            return Err(Error::invalid_option(
                "Give only one of cluster, sentinels, and a url, host, port or path.",
            ));
        }
    };
    let limits = Limits {
        timeout: common.timeout,
        // An attempt ends before the command that waits for it, which can then say why it failed.
        connect_timeout: place.connect_timeout.unwrap_or(common.timeout.mul_f32(0.9)),
        retries: common.retries,
        commands: common.queued_commands,
        bytes: common.queued_bytes,
        reply_bytes: common.reply_bytes,
    };
    Ok(Settings {
        topology,
        access: Access { tls: place.tls()?, login: place.login, login_source: common.callbacks.login_source },
        database: place.database.unwrap_or(0),
        key_prefix: common.key_prefix,
        connection_name: connection_name.or(name),
        address_map,
        family: place.family,
        keep_alive: place.keep_alive.unwrap_or(probes_after(Duration::ZERO)),
        ping_interval: common.ping_interval,
        waits_for_loading: common.waits_for_loading,
        allows_eviction: place.allows_eviction.unwrap_or(false),
        retry_strategy: common.callbacks.retry_strategy,
        limits,
    })
}

fn sentinel_access(options: &mut Options) -> Result<Place> {
    let login = Login::new(options.text("sentinelUsername")?, options.text("sentinelPassword")?);
    let (uses_tls, tls_options) = tls::split(options.take("sentinelTLS"))?;
    Ok(Place { login, uses_tls, tls_options, ..Place::default() })
}

/// What the listed servers say beside their addresses. It also holds for the servers that they lead to.
fn shared_by(places: Vec<Place>, option: &str) -> Result<Place> {
    places.into_iter().try_fold(Place::default(), |shared, place| {
        let has_login = |place: &Place| place.login != Login::default();
        if has_login(&shared) && has_login(&place) && shared.login != place.login {
            return Err(Error::invalid_option(format!(
                "The addresses in {option} have different logins. Give one that all of the servers accept."
            )));
        }
        shared.or(place)
    })
}

fn read_address_map(options: &mut Options, name: &'static str) -> Result<HashMap<Address, Address>> {
    let misshapen = || {
        Error::invalid_option(format!(
            "{name} must be an object such as {{ '10.0.0.1:6379': {{ host, port }} }}. A function is not supported."
        ))
    };
    let entries = match options.take(name) {
        None => return Ok(HashMap::new()),
        Some(Value::Object(entries)) => entries,
        Some(_) => return Err(misshapen()),
    };
    let read_entry = |(announced, reachable): (String, Value)| {
        let (host, port) = announced.trim().rsplit_once(':').ok_or_else(misshapen)?;
        let host = host.trim_matches(['[', ']']).to_owned();
        let port = port.parse().map_err(|_| misshapen())?;
        Ok((Address::Tcp { host, port }, list::read_item(reachable)?.address(port)))
    };
    entries.into_iter().map(read_entry).collect()
}
