//! A TCP socket that can leave tokio's reactor for a while, so that its data wakes only whoever it is lent to.

use std::io::{self, ErrorKind, IoSlice, Read, Write};
use std::net::{self, Shutdown};
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

pub struct Tcp {
    place: Place,
    /// A copy may be open still, and would keep the connection open.
    is_copied: bool,
}

enum Place {
    Reactor(TcpStream),
    /// Nothing wakes a task that waits for it.
    Lent(net::TcpStream),
    /// A move between the two has failed, and closed it.
    Lost,
}

impl Tcp {
    pub fn new(socket: TcpStream) -> Self {
        Self { place: Place::Reactor(socket), is_copied: false }
    }

    pub fn lend(&mut self) -> io::Result<()> {
        self.place = match std::mem::replace(&mut self.place, Place::Lost) {
            Place::Reactor(socket) => Place::Lent(socket.into_std()?),
            other => other,
        };
        Ok(())
    }

    pub fn take_back(&mut self) -> io::Result<()> {
        self.place = match std::mem::replace(&mut self.place, Place::Lost) {
            Place::Lent(socket) => Place::Reactor(TcpStream::from_std(socket)?),
            other => other,
        };
        Ok(())
    }

    /// A second descriptor, which its holder closes in its own time.
    pub fn copy(&mut self) -> io::Result<net::TcpStream> {
        self.is_copied = true;
        Ok(self.descriptor()?.try_clone()?.into())
    }

    fn descriptor(&self) -> io::Result<socket2::SockRef<'_>> {
        match &self.place {
            Place::Reactor(socket) => Ok(socket.into()),
            Place::Lent(socket) => Ok(socket.into()),
            Place::Lost => Err(ErrorKind::BrokenPipe.into()),
        }
    }
}

/// This also makes the copy readable, which tells its holder to close it.
impl Drop for Tcp {
    fn drop(&mut self) {
        if self.is_copied {
            // It fails only if the connection has already ended.
            drop(self.descriptor().and_then(|socket| socket.shutdown(Shutdown::Both)));
        }
    }
}

fn unless_blocked<T>(result: io::Result<T>) -> Poll<io::Result<T>> {
    match result {
        Err(cause) if cause.kind() == ErrorKind::WouldBlock => Poll::Pending,
        result => Poll::Ready(result),
    }
}

impl AsyncRead for Tcp {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        /// Zeroing the whole of a large buffer would cost more than the read.
        const MAX_LENT_READ: usize = 16 << 10;
        match &mut self.place {
            Place::Reactor(socket) => Pin::new(socket).poll_read(context, buffer),
            Place::Lent(socket) => {
                let room = buffer.initialize_unfilled_to(buffer.remaining().min(MAX_LENT_READ));
                unless_blocked(socket.read(room)).map_ok(|count| buffer.advance(count))
            }
            Place::Lost => Poll::Ready(Err(ErrorKind::BrokenPipe.into())),
        }
    }
}

impl AsyncWrite for Tcp {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        match &mut self.place {
            Place::Reactor(socket) => Pin::new(socket).poll_write(context, bytes),
            Place::Lent(socket) => unless_blocked(socket.write(bytes)),
            Place::Lost => Poll::Ready(Err(ErrorKind::BrokenPipe.into())),
        }
    }

    /// TLS writes its records in this way.
    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        parts: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        match &mut self.place {
            Place::Reactor(socket) => Pin::new(socket).poll_write_vectored(context, parts),
            Place::Lent(socket) => unless_blocked(socket.write_vectored(parts)),
            Place::Lost => Poll::Ready(Err(ErrorKind::BrokenPipe.into())),
        }
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(self.descriptor().and_then(|socket| socket.shutdown(Shutdown::Write)))
    }
}
