//! A connection's first words: logging in, and checking that the server is what the options say it is.

use redis::{Pipeline, ServerError, Value};

use super::request::Request;
use super::wire::Wire;
use super::{Address, Settings, failure};
use crate::backend::Login;
use crate::backend::redis::reply;
use crate::error::{Code, Error, Result};

const OLDEST_MAJOR_VERSION: u32 = 7;
const OLDEST_KVROCKS: [u32; 2] = [2, 14];
/// What Kvrocks, which has no users, says to AUTH with a name.
const NO_USERS: &str = "wrong number of arguments";

/// What the server is expected to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Single,
    /// The server that a Sentinel has named.
    Primary,
    ClusterNode,
    /// A node of a Cluster that is asked only to read, and may be a replica.
    ClusterReader,
    Sentinel,
}

/// What a greeting has shown of a server that can be used.
#[derive(Clone, Copy)]
pub struct Traits {
    pub enforces_slots: bool,
    pub is_kvrocks: bool,
}

pub struct Greeting<'a> {
    pub settings: &'a Settings,
    pub address: &'a Address,
    pub role: Role,
    pub login: Login,
}

impl Greeting<'_> {
    /// The outer error is the connection's, and the inner one is the verdict on the server.
    pub async fn exchange(&self, wire: Wire) -> std::io::Result<Result<Traits>> {
        let username = self.login.username.as_deref().unwrap_or("default");
        let (commands, hello_at, ping_at) = self.commands(Some(username));
        let mut replies = wire.send(Request::from(&commands)).await?;
        let has_no_users = matches!(&replies[0], Value::ServerError(why) if why.details() == Some(NO_USERS));
        if has_no_users && username == "default" {
            replies = wire.send(Request::from(&self.commands(None).0)).await?;
        }

        let mut about = About::default();
        if let Value::Array(fields) = std::mem::take(&mut replies[hello_at]) {
            about.note_hello(fields);
        }
        // Servers before Redis 6 have no HELLO, and nor have some proxies. That of Kvrocks passes for an old Redis's,
        // but gives no id.
        if !about.has_client_id {
            about.note_info(wire.send_one(redis::cmd("INFO").arg("server")).await?);
        }
        let refusal = replies.iter().take(ping_at + 1).enumerate().find_map(|(at, reply)| match reply {
            // A server whose snapshot has failed refuses PING as it does writes, and still answers reads.
            Value::ServerError(refusal)
                if at == ping_at && matches!(refusal.code(), "NOPERM" | "MISCONF") =>
            {
                None
            }
            Value::ServerError(refusal)
                if refusal.code() == "LOADING" && !self.settings.waits_for_loading =>
            {
                None
            }
            Value::ServerError(refusal) => Some(refusal),
            _ => None,
        });
        let traits = Traits {
            enforces_slots: replies.iter().any(|reply| reply::is_refusal(reply, "CROSSSLOT")),
            is_kvrocks: about.kvrocks_version.is_some(),
        };
        Ok(match refusal.map(|refusal| self.refused(refusal)) {
            // Until the login has passed, Kvrocks cannot be told from an old Redis.
            Some(error) if error.code == Code::AuthFailed => Err(error),
            error => self.check(&about).and(error.map_or(Ok(traits), Err)),
        })
    }

    /// The greeting, and the places of HELLO and PING in it.
    fn commands(&self, username: Option<&str>) -> (Pipeline, usize, usize) {
        let mut commands = Pipeline::new();
        if self.login.username.is_some() || self.login.password.is_some() {
            commands.cmd("AUTH").arg(username).arg(self.login.password.as_deref().unwrap_or_default());
        }
        let hello_at = commands.len();
        // Unlike INFO and ROLE, HELLO is allowed to every user.
        commands.cmd("HELLO").arg(2);
        if self.role != Role::Sentinel && self.settings.database != 0 {
            commands.cmd("SELECT").arg(self.settings.database);
        }
        let ping_at = commands.len();
        // It fails while the server is still loading its data.
        commands.cmd("PING");
        if let Some(name) = &self.settings.connection_name {
            commands.cmd("CLIENT").arg("SETNAME").arg(name);
        }
        if self.role == Role::ClusterReader {
            commands.cmd("READONLY");
        }
        if matches!(self.role, Role::Single | Role::Primary) {
            // A service that shards behind one endpoint calls itself standalone, and shows what it is only by
            // refusing a read of two slots. It would answer MGET or EXISTS from several shards.
            let key = |number| format!("{}feedwire:probe:{number}", self.settings.key_prefix);
            commands.cmd("SINTER").arg(key(0)).arg(key(1));
        }
        (commands, hello_at, ping_at)
    }

    fn check_kvrocks(&self, version: &str, mode: &str) -> Result<()> {
        let numbers: Vec<u32> = version.split('.').map_while(|number| number.parse().ok()).collect();
        let problem = if !numbers.is_empty() && numbers[..] < OLDEST_KVROCKS[..] {
            format!("is Kvrocks {version}. Upgrade it: feedwire needs Kvrocks 2.14 or later")
        } else if mode == "cluster" {
            "is a node of a Kvrocks cluster. Use one Kvrocks server, or a Redis Cluster".to_owned()
        } else if self.settings.database != 0 {
            // It answers SELECT with OK, and so two applications would share their keys unawares.
            "is Kvrocks, which has one database. Leave the database out, and use keyPrefix".to_owned()
        } else {
            return Ok(());
        };
        Err(Error::unsupported(format!("The server at {} {problem}.", self.address)))
    }

    fn check(&self, about: &About) -> Result<()> {
        if let Some(version) = &about.kvrocks_version {
            self.check_kvrocks(version, &about.mode)?;
        }
        let address = self.address;
        let mismatch = match (about.mode.as_str(), self.role) {
            ("cluster", Role::Single | Role::Primary | Role::Sentinel) => {
                format!(
                    "is a node of a Redis Cluster. Connect with {{ cluster: ['{address}'] }} or createCluster"
                )
            }
            ("sentinel", Role::Single | Role::Primary | Role::ClusterNode) => {
                format!("is a Sentinel. Connect with {{ sentinels: ['{address}'], name }}")
            }
            ("standalone", Role::ClusterNode) => {
                "is not part of a Cluster. Give it as url instead".to_owned()
            }
            ("standalone", Role::Sentinel) => "is not a Sentinel. Give it as url instead".to_owned(),
            (_, Role::Sentinel) => return Ok(()),
            _ if about.is_old_redis() => {
                return Err(self.too_old(&format!("Redis {}", about.version)));
            }
            (_, Role::Primary) if about.role == "replica" => {
                let message =
                    format!("The Sentinels name {address}, which is a replica. Wait for the failover.");
                return Err(Error::new(Code::ConnectionFailed, message));
            }
            _ => return Ok(()),
        };
        Err(failure::misconfigured(format!("The server at {address} {mismatch}.")))
    }

    fn too_old(&self, server: &str) -> Error {
        Error::unsupported(format!(
            "The server at {} is {server}. Upgrade it: feedwire needs Redis 7.0 or later, or Valkey 8 or later.",
            self.address
        ))
    }

    fn refused(&self, refusal: &ServerError) -> Error {
        let (address, details) = (self.address, refusal.details().unwrap_or_default());
        if details.starts_with("wrong number of arguments for 'auth'") {
            return self.too_old("older than Redis 6");
        }
        if matches!(details, NO_USERS | "Invalid password") {
            let message =
                format!("Kvrocks at {address} refused the login. Check the password, and give no user name.");
            return Error::new(Code::AuthFailed, message);
        }
        // This refusal repeats the command's arguments, which may be the password.
        if details.starts_with("unknown command") {
            return failure::misconfigured(format!(
                "The server at {address} lacks AUTH, SELECT or PING. Leave out the password or the database."
            ));
        }
        let error = reply::refused(refusal);
        if error.code == Code::AuthFailed && self.role == Role::Sentinel {
            let message = format!(
                "The Sentinel at {address} refused the connection: {} {details} Check sentinelUsername and \
                 sentinelPassword.",
                refusal.code()
            );
            return Error::new(Code::AuthFailed, message);
        }
        let code = if error.code == Code::AuthFailed { Code::AuthFailed } else { Code::ConnectionFailed };
        Error::new(code, format!("Redis at {address} refused the connection: {error}"))
            .retryable(error.retryable || details.starts_with("max number of clients"))
    }
}

/// What a server says of itself. What it does not say is empty, and passes every check.
#[derive(Default)]
struct About {
    version: String,
    mode: String,
    role: String,
    has_client_id: bool,
    kvrocks_version: Option<String>,
}

impl About {
    fn note_hello(&mut self, fields: Vec<Value>) {
        let mut fields = fields.into_iter().map(|field| reply::text(field).unwrap_or_default());
        while let (Some(name), Some(value)) = (fields.next(), fields.next()) {
            self.note(&name, value);
        }
    }

    fn note_info(&mut self, info: Value) {
        for (name, value) in
            reply::text(info).unwrap_or_default().lines().filter_map(|line| line.split_once(':'))
        {
            self.note(name, value.to_owned());
        }
    }

    fn note(&mut self, name: &str, value: String) {
        match name {
            "version" | "redis_version" => self.version = value,
            "mode" | "redis_mode" => self.mode = value,
            "role" => self.role = value,
            "id" => self.has_client_id = true,
            "kvrocks_version" => self.kvrocks_version = Some(value),
            _ => {}
        }
    }

    fn is_old_redis(&self) -> bool {
        let major = self.version.split('.').next().and_then(|major| major.parse::<u32>().ok());
        self.kvrocks_version.is_none() && major.is_some_and(|major| major < OLDEST_MAJOR_VERSION)
    }
}
