//! A connection's first words: logging in, and checking that the server is what the options say it is.

use redis::{Pipeline, ServerError, Value};

use super::request::Request;
use super::wire::Wire;
use super::{Address, Settings, failure};
use crate::backend::Login;
use crate::backend::redis::reply;
use crate::error::{Code, Error, Result};

const OLDEST_MAJOR_VERSION: u32 = 7;

/// What the server is expected to be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Single,
    /// The server that a Sentinel has named.
    Primary,
    ClusterNode,
    Sentinel,
}

/// What a greeting has shown of a server that can be used.
#[derive(Clone, Copy)]
pub struct Traits {
    pub enforces_slots: bool,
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
        let mut commands = Pipeline::new();
        // Unlike INFO and ROLE, HELLO is allowed to every user.
        let hello_at = self.add_login(&mut commands);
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
        if matches!(self.role, Role::Single | Role::Primary) {
            // A service that shards behind one endpoint calls itself standalone, and shows what it is only by
            // refusing a read of two slots. It would answer MGET or EXISTS from several shards.
            let key = |number| format!("{}feedwire:probe:{number}", self.settings.key_prefix);
            commands.cmd("SINTER").arg(key(0)).arg(key(1));
        }
        let mut replies = wire.send(Request::from(&commands)).await?;

        let about = match replies.get_mut(hello_at).map(std::mem::take) {
            Some(Value::Array(fields)) => About::from_hello(fields),
            // Servers before Redis 6 have no HELLO, and nor have some proxies.
            _ => About::from_info(wire.send_one(redis::cmd("INFO").arg("server")).await?),
        };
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
        let traits =
            Traits { enforces_slots: replies.iter().any(|reply| reply::is_refusal(reply, "CROSSSLOT")) };
        Ok(self.check(&about).and_then(|()| refusal.map_or(Ok(traits), |refusal| Err(self.refused(refusal)))))
    }

    /// Gives the number of commands added.
    fn add_login(&self, commands: &mut Pipeline) -> usize {
        let Login { username, password } = &self.login;
        if username.is_some() || password.is_some() {
            let username = username.as_deref().unwrap_or("default");
            commands.cmd("AUTH").arg(username).arg(password.as_deref().unwrap_or_default());
        }
        commands.len()
    }

    fn check(&self, about: &About) -> Result<()> {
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
            _ if about.major_version().is_some_and(|major| major < OLDEST_MAJOR_VERSION) => {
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
}

impl About {
    fn from_hello(fields: Vec<Value>) -> Self {
        let mut about = Self::default();
        let mut fields = fields.into_iter().map(|field| reply::text(field).unwrap_or_default());
        while let (Some(name), Some(value)) = (fields.next(), fields.next()) {
            about.note(&name, value);
        }
        about
    }

    fn from_info(info: Value) -> Self {
        let mut about = Self::default();
        for (name, value) in
            reply::text(info).unwrap_or_default().lines().filter_map(|line| line.split_once(':'))
        {
            about.note(name, value.to_owned());
        }
        about
    }

    fn note(&mut self, name: &str, value: String) {
        match name {
            "version" | "redis_version" => self.version = value,
            "mode" | "redis_mode" => self.mode = value,
            "role" => self.role = value,
            _ => {}
        }
    }

    fn major_version(&self) -> Option<u32> {
        self.version.split('.').next()?.parse().ok()
    }
}
