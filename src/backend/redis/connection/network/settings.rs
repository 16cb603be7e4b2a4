//! Where a client connects, and as whom.

use std::collections::HashMap;
use std::fmt;
use std::time::Duration;

use crate::backend::tls::Tls;
use crate::backend::{Login, LoginSource, RetryStrategy};

pub struct Settings {
    pub topology: Topology,
    pub access: Access,
    pub database: u64,
    pub key_prefix: String,
    /// What `CLIENT LIST` shows.
    pub connection_name: Option<String>,
    /// Where to reach the addresses that a Cluster or a Sentinel announces, if not there.
    pub address_map: HashMap<Address, Address>,
    /// The only IP version to use, 4 or 6.
    pub family: Option<u8>,
    /// How long a socket idles before TCP probes it, if it does.
    pub keep_alive: Option<Duration>,
    pub ping_interval: Option<Duration>,
    /// Whether a server that is still loading its data counts as not connected.
    pub waits_for_loading: bool,
    pub allows_eviction: bool,
    pub retry_strategy: Option<RetryStrategy>,
    pub limits: Limits,
}

pub enum Topology {
    Single(Address),
    Sentinel(Box<Sentinels>),
    /// Some of the nodes, which name the others.
    Cluster(Vec<Address>),
}

pub struct Sentinels {
    pub addresses: Vec<Address>,
    /// The name under which they watch the primary.
    pub name: String,
    pub access: Access,
    /// Whether the Sentinels that these know of may be asked too.
    pub learns_peers: bool,
}

/// What it takes to be let in.
pub struct Access {
    pub login: Login,
    /// Asked on each connect. What it gives wins over `login`.
    pub login_source: Option<LoginSource>,
    pub tls: Option<Tls>,
}

#[derive(Clone, Copy)]
pub struct Limits {
    pub timeout: Duration,
    pub connect_timeout: Duration,
    /// After more failures to connect than this, in a row, commands no longer wait for a connection.
    pub retries: u32,
    pub commands: usize,
    pub bytes: usize,
    pub reply_bytes: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Address {
    Tcp { host: String, port: u16 },
    Unix(String),
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp { host, port } if host.contains(':') => write!(f, "[{host}]:{port}"),
            Self::Tcp { host, port } => write!(f, "{host}:{port}"),
            Self::Unix(path) => f.write_str(path),
        }
    }
}

impl Settings {
    /// Where to reach a server that the one at `announcer` has named. No host means the announcer's own.
    pub(super) fn announced(&self, host: &str, port: u16, announcer: &Address) -> Address {
        let host = match announcer {
            Address::Tcp { host: own, .. } if host.is_empty() => own,
            _ => host,
        };
        let address = Address::Tcp { host: host.to_owned(), port };
        self.address_map.get(&address).cloned().unwrap_or(address)
    }

    /// The target as a URL, without credentials.
    pub(super) fn url(&self) -> String {
        let scheme = if self.access.tls.is_some() { "rediss" } else { "redis" };
        let list = |all: &[Address]| all.iter().map(Address::to_string).collect::<Vec<_>>().join(",");
        let database = self.database;
        match &self.topology {
            Topology::Single(Address::Unix(path)) => format!("unix://{path}?db={database}"),
            Topology::Single(address) => format!("{scheme}://{address}/{database}"),
            Topology::Sentinel(sentinels) => {
                format!("{scheme}+sentinel://{}/{}/{database}", list(&sentinels.addresses), sentinels.name)
            }
            Topology::Cluster(seeds) => format!("{scheme}+cluster://{}", list(seeds)),
        }
    }
}
