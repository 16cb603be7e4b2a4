//! What a URL or an options object says about one server and how to get in. Each part may be left out.

use std::net::Ipv6Addr;
use std::time::Duration;

use serde_json::{Map, Value};

use super::peers;
use crate::backend::redis::connection::network::Address;
use crate::backend::{Login, tls};
use crate::duration;
use crate::error::{Error, Result};
use crate::options::Options;
use crate::secret::may_hold_secret;

#[derive(Default)]
pub struct Place {
    pub host: Option<String>,
    pub port: Option<u16>,
    pub path: Option<String>,
    pub family: Option<u8>,
    pub login: Login,
    pub database: Option<u64>,
    pub uses_tls: Option<bool>,
    pub tls_options: Map<String, Value>,
    pub connect_timeout: Option<Duration>,
    /// The inner `None` turns TCP's probes off.
    pub keep_alive: Option<Option<Duration>>,
    pub allows_eviction: Option<bool>,
}

impl Place {
    /// Reads ioredis's flat options and node-redis's `socket`.
    pub fn read(options: &mut Options) -> Result<Self> {
        let mut socket = Options::discreet("the socket", options.take("socket").unwrap_or_default())?;
        socket.screen(peers::SOCKET)?;
        let mut nested = Self::read_transport(&mut socket)?;
        if let Some(delay) = socket.duration("keepAliveInitialDelay")? {
            nested.keep_alive =
                Some(nested.keep_alive.unwrap_or(probes_after(delay)).and(probes_after(delay)));
        }
        nested.tls_options.extend(tls::take_options(&mut socket));
        socket.finish()?;
        let login = Login::new(options.text("username")?, options.text("password")?);
        let allows_eviction = options.boolean("allowEviction")?;
        Self { login, allows_eviction, ..Self::read_transport(options)? }.or(nested)
    }

    fn read_transport(options: &mut Options) -> Result<Self> {
        let (uses_tls, mut tls_options) = tls::split(options.take("tls"))?;
        let connect_timeout = options.duration("connectTimeout")?.filter(|limit| !limit.is_zero());
        // ioredis hands `tls` to Node over its own options, so an address may stand there too, and wins.
        let in_tls = ["host", "port", "path", "family"].map(|name| tls_options.remove_entry(name));
        let mut in_tls = Options::discreet("TLS", Value::Object(in_tls.into_iter().flatten().collect()))?;
        let own = Self {
            uses_tls,
            tls_options,
            connect_timeout,
            keep_alive: keep_alive(options)?,
            ..Self::read_address(options)?
        };
        Self::read_address(&mut in_tls)?.or(own)
    }

    fn read_address(options: &mut Options) -> Result<Self> {
        Self {
            host: options.name("host")?.map(|host| host.trim().trim_matches(['[', ']']).to_owned()),
            port: options.integer("port", 1..=65_535)?.map(|port| port as u16),
            path: options.name("path")?,
            family: family(options)?,
            ..Self::default()
        }
        .checked()
    }

    /// Errors and `client.address` repeat a host or a path, so neither may be a connection string.
    pub fn checked(self) -> Result<Self> {
        let is_name = |host: &str| host.chars().all(|c| c.is_alphanumeric() || ".-_".contains(c));
        let is_ipv6 = |host: &str| {
            let (address, zone) = host.split_once('%').unwrap_or((host, ""));
            address.parse::<Ipv6Addr>().is_ok() && is_name(zone)
        };
        if self.host.as_deref().is_some_and(|host| !is_name(host) && !is_ipv6(host)) {
            return Err(Error::invalid_option(
                "host must be a name or an IP address alone. Give a whole address as url, in the form \
                 redis://user:password@host:port.",
            ));
        }
        let has_login = |path: &str| path.rsplit_once('@').is_some_and(|(login, _)| login.contains(':'));
        if self
            .path
            .as_deref()
            .is_some_and(|path| path.contains("://") || has_login(path) || may_hold_secret(path))
        {
            return Err(Error::invalid_option("path must be a Unix socket's path alone. Give a URL as url."));
        }
        Ok(self)
    }

    /// Fills in what this leaves out.
    pub fn or(self, other: Self) -> Result<Self> {
        if self.uses_tls.zip(other.uses_tls).is_some_and(|(ours, theirs)| ours != theirs) {
            return Err(Error::invalid_option(
                "TLS is turned on in one place, such as a rediss:// URL, and off in another. Remove one of them.",
            ));
        }
        let mut tls_options = other.tls_options;
        tls_options.extend(self.tls_options);
        Ok(Self {
            path: self.path.or(other.path.filter(|_| self.host.is_none())),
            host: self.host.or(other.host),
            port: self.port.or(other.port),
            family: self.family.or(other.family),
            login: self.login.or(other.login),
            database: self.database.or(other.database),
            uses_tls: self.uses_tls.or(other.uses_tls),
            tls_options,
            connect_timeout: self.connect_timeout.or(other.connect_timeout),
            keep_alive: self.keep_alive.or(other.keep_alive),
            allows_eviction: self.allows_eviction.or(other.allows_eviction),
        })
    }

    pub fn has_address(&self) -> bool {
        self.host.is_some() || self.port.is_some() || self.path.is_some()
    }

    pub fn address(&self, default_port: u16) -> Address {
        match &self.path {
            Some(path) => Address::Unix(path.clone()),
            None => Address::Tcp {
                host: self.host.clone().unwrap_or_else(|| "localhost".to_owned()),
                port: self.port.unwrap_or(default_port),
            },
        }
    }

    pub fn tls(&self) -> Result<Option<tls::Tls>> {
        let has_certificate = ["ca", "cert", "key"].iter().any(|name| self.tls_options.contains_key(*name));
        match self.uses_tls {
            Some(true) => tls::read(Some(Value::Object(self.tls_options.clone()))),
            None if has_certificate => Err(Error::invalid_option(
                "The socket has certificates, but TLS is off. Add tls: true, or use rediss://.",
            )),
            _ => Ok(None),
        }
    }
}

/// As in Node, the system counts in whole seconds, and less than one leaves the default.
pub fn probes_after(idle: Duration) -> Option<Duration> {
    // Linux takes no more.
    const LONGEST: Duration = Duration::from_secs(32_767);
    Some(if idle.as_secs() == 0 { Duration::from_secs(30) } else { idle.min(LONGEST) })
}

fn keep_alive(options: &mut Options) -> Result<Option<Option<Duration>>> {
    let Some(given) = options.take("keepAlive") else { return Ok(None) };
    Ok(Some(match given.to_string().to_lowercase().trim_matches(['"', ' ']) {
        "false" => None,
        "true" => probes_after(Duration::ZERO),
        _ => probes_after(duration::parse("keepAlive", &given).map_err(|_| {
            Error::invalid_option("keepAlive must be true, false, or the time for which a socket may idle.")
        })?),
    }))
}

/// As in Node, 0 means either version.
fn family(options: &mut Options) -> Result<Option<u8>> {
    let Some(given) = options.take("family") else { return Ok(None) };
    match given.to_string().to_lowercase().trim_matches(['"', ' ']).trim_start_matches("ipv") {
        "0" => Ok(None),
        "4" => Ok(Some(4)),
        "6" => Ok(Some(6)),
        _ => Err(Error::invalid_option("family must be 4, 6, or 0 for either.")),
    }
}
