//! Opens one connection and proves that it can be used.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::Either;
use redis::{Cmd, Value};
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::CancellationToken;

use super::greeting::{Greeting, Role, Traits};
use super::kvrocks::Kvrocks;
use super::request::Request;
use super::wire::Wire;
use super::{Access, Address, Settings, Topology, eviction, failure, socket};
use crate::backend::Login;
use crate::backend::redis::reply;
use crate::clock::Clock;
use crate::error::{Code, Error, Result};

const SILENT: &str = "it did not answer";

#[derive(Clone)]
pub struct Connection {
    pub wire: Wire,
    /// Set when the connection should get no new commands.
    pub retired: CancellationToken,
    pub traits: Traits,
    driver: Clock,
    shared: Arc<Shared>,
}

struct Shared {
    address: Address,
    replies: AtomicU64,
    /// The server has been asked whether it evicts, and has passed.
    keeps_keys: AtomicBool,
    kvrocks: Option<Kvrocks>,
}

impl Connection {
    pub fn address(&self) -> &Address {
        &self.shared.address
    }

    /// As `Wire::send`, in the words that this server takes.
    pub fn send(&self, request: Request) -> impl Future<Output = std::io::Result<Vec<Value>>> + use<> {
        match &self.shared.kvrocks {
            None => Either::Left(self.wire.send(request)),
            Some(kvrocks) => Either::Right(kvrocks.send(&self.wire, request)),
        }
    }

    /// Closes the socket, and fails the commands that await a reply on it.
    pub fn close(&self) {
        self.retired.cancel();
        self.driver.stop();
    }

    pub fn note_reply(&self) {
        self.shared.replies.fetch_add(1, Ordering::Relaxed);
    }

    pub fn replies(&self) -> u64 {
        self.shared.replies.load(Ordering::Relaxed)
    }

    pub fn keeps_keys(&self) -> bool {
        self.shared.keeps_keys.load(Ordering::Relaxed)
    }

    /// Refuses a server that evicts. Only a pass is remembered, so a policy that has been put right counts at once.
    /// The outer error is the connection's, and the inner one is the verdict.
    pub async fn check_eviction(&self) -> std::io::Result<Result<()>> {
        if self.keeps_keys() {
            return Ok(Ok(()));
        }
        let answer = self.wire.send_one(&eviction::question()).await.inspect_err(|_| self.close())?;
        self.note_reply();
        let verdict = eviction::judge(self.address(), answer);
        self.shared.keeps_keys.store(verdict.is_ok(), Ordering::Relaxed);
        Ok(verdict)
    }

    /// Keeps the connection from idling, for as long as it is open.
    pub fn ping_every(&self, interval: Duration) {
        let wire = self.wire.clone();
        self.driver.spawn(
            self.retired
                .clone()
                .run_until_cancelled_owned(async move {
                    loop {
                        tokio::time::sleep(interval).await;
                        // A failure ends the connection, and is reported as that.
                        drop(wire.send_one(&redis::cmd("PING")).await);
                    }
                })
                .map(drop),
        );
    }

    /// Asks something for the client's own use.
    pub async fn query(&mut self, command: &Cmd, deadline: Instant) -> Result<Value> {
        match timeout_at(deadline, self.wire.send_one(command)).await {
            Ok(Ok(answer)) => reply::checked(answer),
            Ok(Err(cause)) => Err(failure::unreachable(self.address(), cause)),
            Err(_) => Err(failure::unreachable(self.address(), SILENT)),
        }
    }
}

/// A connection that nothing else uses, and that closes when this is dropped.
pub struct Private(pub Connection);

impl Drop for Private {
    fn drop(&mut self) {
        self.0.close();
    }
}

pub async fn open_private(
    settings: &Settings,
    address: &Address,
    role: Role,
    clock: &Clock,
) -> Result<Private> {
    open(settings, address, role, clock, || ()).await.map(Private)
}

/// `on_socket` runs when the server has accepted the socket, before the greeting.
pub async fn open(
    settings: &Settings,
    address: &Address,
    role: Role,
    clock: &Clock,
    on_socket: impl FnOnce(),
) -> Result<Connection> {
    let access = match &settings.topology {
        Topology::Sentinel(sentinels) if role == Role::Sentinel => &sentinels.access,
        _ => &settings.access,
    };
    let deadline = Instant::now() + settings.limits.connect_timeout;
    let silent = |_| failure::unreachable(address, SILENT);

    let mut socket = timeout_at(deadline, socket::open(address, settings))
        .await
        .map_err(silent)?
        .map_err(|cause| failure::unreachable(address, cause))?;
    if let Some(tls) = &access.tls {
        let secured = timeout_at(deadline, socket::secure(socket, address, tls)).await;
        socket = secured.map_err(|_| socket::no_tls(address, SILENT))??;
    }
    on_socket();
    let greeting = Greeting { settings, address, role, login: login(access, deadline).await? };

    let (wire, drive) = Wire::new(socket, settings.limits.reply_bytes, clock);
    let mut drive = Box::pin(drive);
    let mut greeted = pin!(timeout_at(deadline, greeting.exchange(wire.clone())));
    let hung_up = |cause: &dyn std::fmt::Display| hung_up(address, access, cause);
    let traits = tokio::select! {
        biased;
        verdict = &mut greeted => verdict.map_err(silent)?.map_err(|cause| hung_up(&cause))??,
        () = &mut drive => {
            // The server's last words, such as that it has too many clients, say more than its leaving.
            greeted.await.map_err(silent)?.map_err(|cause| hung_up(&cause))??;
            return Err(failure::unreachable(address, failure::LOST));
        }
    };
    let connection = Connection {
        wire,
        retired: CancellationToken::new(),
        traits,
        driver: clock.child(),
        shared: Arc::new(Shared {
            address: address.clone(),
            replies: AtomicU64::default(),
            // Kvrocks never evicts.
            keeps_keys: AtomicBool::new(traits.is_kvrocks),
            kvrocks: traits.is_kvrocks.then(Kvrocks::default),
        }),
    };
    let retired = connection.retired.clone();
    connection.driver.spawn(async move {
        drive.await;
        retired.cancel();
    });
    Ok(connection)
}

async fn login(access: &Access, deadline: Instant) -> Result<Login> {
    let Some(source) = &access.login_source else { return Ok(access.login.clone()) };
    let fresh = timeout_at(deadline, source()).await.map_err(|_| {
        let message =
            "The password function gave no answer in time. Make it faster, or raise commandTimeout.";
        Error::new(Code::AuthFailed, message).retryable(true)
    })??;
    Ok(fresh.or(access.login.clone()))
}

/// A server that takes the socket and drops it at the first words most often disagrees with us about TLS.
fn hung_up(address: &Address, access: &Access, cause: &dyn std::fmt::Display) -> Error {
    let remedy = match access.tls {
        Some(_) => {
            "If it asks for a client certificate, give one that it trusts as the TLS options cert and key."
        }
        None => "If that port expects TLS, use rediss:// or the option tls.",
    };
    Error::new(
        Code::ConnectionFailed,
        format!("Redis at {address} closed the connection at once: {cause}. {remedy}"),
    )
}
