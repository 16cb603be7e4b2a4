//! Opens a TCP or Unix socket, and wraps it in TLS.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use rustls::Error as TlsError;
use rustls::pki_types::ServerName;
use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpStream, lookup_host};
use tokio_rustls::TlsConnector;
use tokio_rustls::client::TlsStream;

use super::tcp::Tcp;
use super::{Address, Settings, failure};
use crate::backend::tls::{self, Tls};
use crate::error::{Code, Error, Result};

/// How long one of a host's addresses is tried alone, before the next is tried beside it.
const HEAD_START: Duration = Duration::from_millis(250);

pub trait Socket: AsyncRead + AsyncWrite + Unpin + Send {
    /// The TCP socket that this is, or that it runs over.
    fn tcp(&mut self) -> Option<&mut Tcp>;
}

impl Socket for Tcp {
    fn tcp(&mut self) -> Option<&mut Tcp> {
        Some(self)
    }
}

impl Socket for TlsStream<Box<dyn Socket>> {
    fn tcp(&mut self) -> Option<&mut Tcp> {
        self.get_mut().0.tcp()
    }
}

#[cfg(unix)]
impl Socket for tokio::net::UnixStream {
    fn tcp(&mut self) -> Option<&mut Tcp> {
        None
    }
}

pub async fn open(address: &Address, settings: &Settings) -> io::Result<Box<dyn Socket>> {
    match address {
        Address::Tcp { host, port } => Ok(Box::new(Tcp::new(open_tcp(host, *port, settings).await?))),
        #[cfg(unix)]
        Address::Unix(path) => Ok(Box::new(tokio::net::UnixStream::connect(path).await?)),
        #[cfg(not(unix))]
        Address::Unix(_) => Err(io::Error::other("this system has no Unix sockets")),
    }
}

async fn open_tcp(host: &str, port: u16, settings: &Settings) -> io::Result<TcpStream> {
    let is_wanted = |ip: &SocketAddr| settings.family.is_none_or(|family| ip.is_ipv4() == (family == 4));
    let mut untried = lookup_host((host, port)).await?.filter(is_wanted).peekable();
    let mut attempts = FuturesUnordered::new();
    let mut last_failure = io::Error::other("the host has no address of the family asked for");
    let socket = loop {
        attempts.extend(untried.next().map(TcpStream::connect));
        tokio::select! {
            attempt = attempts.next() => match attempt {
                Some(Ok(socket)) => break socket,
                Some(Err(cause)) => last_failure = cause,
                None => return Err(last_failure),
            },
            () = tokio::time::sleep(HEAD_START), if untried.peek().is_some() => {}
        }
    };
    socket.set_nodelay(true)?;
    if let Some(idle) = settings.keep_alive {
        SockRef::from(&socket).set_tcp_keepalive(&TcpKeepalive::new().with_time(idle))?;
    }
    Ok(socket)
}

pub async fn secure(socket: Box<dyn Socket>, address: &Address, tls: &Tls) -> Result<Box<dyn Socket>> {
    let host = match address {
        Address::Tcp { host, .. } => host.as_str(),
        Address::Unix(_) => "localhost",
    };
    let name =
        tls.server_name.clone().or_else(|| ServerName::try_from(host.to_owned()).ok()).ok_or_else(|| {
            failure::misconfigured(format!(
                "No certificate can be for {address}. Set the TLS option servername."
            ))
        })?;
    match TlsConnector::from(tls.config.clone()).connect(name, socket).await {
        Ok(socket) => Ok(Box::new(socket)),
        Err(cause) => Err(handshake_failed(address, &cause)),
    }
}

fn handshake_failed(address: &Address, cause: &io::Error) -> Error {
    let Some(TlsError::InvalidCertificate(problem)) = cause.get_ref().and_then(|inner| inner.downcast_ref())
    else {
        return no_tls(address, cause);
    };
    let remedy = tls::remedy(problem).map_or_else(String::new, |remedy| format!(" {remedy}"));
    failure::misconfigured(format!(
        "The TLS certificate of Redis at {address} is not trusted: {cause}.{remedy}"
    ))
}

pub fn no_tls(address: &Address, cause: impl std::fmt::Display) -> Error {
    Error::new(
        Code::ConnectionFailed,
        format!(
            "The TLS handshake with Redis at {address} failed: {cause}. If that port has no TLS, use redis:// \
             and leave out tls. If it asks for a client certificate, give cert and key."
        ),
    )
}
