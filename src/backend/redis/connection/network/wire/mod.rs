//! One pipelined connection: requests go out in call order, and replies are matched to them in the same order.
//!
//! It stands in for the crate's `MultiplexedConnection` for two measured reasons: its parser, and that a lone call
//! can do without the background thread. The caller's thread writes to an idle connection, and reads under a [`Loan`].

mod driver;
mod lending;
mod loan;

use std::collections::{HashSet, VecDeque};
use std::future::poll_fn;
use std::io::{ErrorKind, Result};
use std::pin::Pin;
use std::sync::{Arc, Weak};
use std::task::{Context, Poll, Waker, ready};
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use redis::{Cmd, Value};
use tokio::io::AsyncWrite;
use tokio::sync::oneshot;

use self::driver::Driver;
use self::loan::Loan;
use super::request::Request;
use super::socket::Socket;
use crate::backend::redis::connection::Lua;
use crate::clock::Clock;

/// A gateway may have forgotten a connection that has idled for this long, without a word to either end.
const LONG_IDLE: Duration = Duration::from_secs(5);
/// A larger request is left to the background thread, so as not to hold up the event loop.
const MAX_DIRECT_WRITE: usize = 4 << 10;

#[derive(Clone)]
pub struct Wire(Arc<Handle>);

/// Dropped with the last clone of the wire.
struct Handle {
    shared: Arc<Mutex<Shared>>,
    driver: Weak<Mutex<Driver>>,
    clock: Clock,
}

struct Shared {
    /// `None` once the connection has ended.
    socket: Option<Box<dyn Socket>>,
    unsent: VecDeque<u8>,
    waiters: VecDeque<Waiter>,
    driver: Waker,
    is_abandoned: bool,
    /// The scripts that have been sent to be loaded, each by the address of its text.
    loaded: HashSet<usize, foldhash::fast::RandomState>,
    /// When the server last sent anything. On the wall clock, which runs on while a machine is suspended.
    heard_at: SystemTime,
    /// Something was sent after a long idle, and the server has not been heard since.
    awaits_proof: bool,
    loan: Loan,
}

struct Waiter {
    expected: usize,
    replies: Vec<Value>,
    done: oneshot::Sender<Result<Vec<Value>>>,
}

impl Wire {
    /// The connection works while the future is polled, and closes when that is dropped. The future ends with
    /// the connection, or when nobody can use it any more.
    pub fn new(
        socket: Box<dyn Socket>,
        reply_limit: usize,
        clock: &Clock,
    ) -> (Self, impl Future<Output = ()> + Send + use<>) {
        let shared = Shared {
            socket: Some(socket),
            unsent: VecDeque::new(),
            waiters: VecDeque::new(),
            driver: Waker::noop().clone(),
            is_abandoned: false,
            loaded: HashSet::default(),
            heard_at: SystemTime::now(),
            awaits_proof: false,
            loan: Loan::default(),
        };
        let shared = Arc::new(Mutex::new(shared));
        let driver = Arc::new(Mutex::new(Driver::new(shared.clone(), reply_limit)));
        let handle = Handle { shared, driver: Arc::downgrade(&driver), clock: clock.clone() };
        let drive = poll_fn(move |context| {
            let mut driver = driver.lock();
            let cause = ready!(driver.poll(context));
            driver.end(&cause);
            Poll::Ready(())
        });
        (Self(Arc::new(handle)), drive)
    }

    pub async fn send_one(&self, command: &Cmd) -> Result<Value> {
        Ok(self.send(command.into()).await?.pop().unwrap_or_default())
    }

    /// Whether the connection has been idle for so long that it may no longer lead anywhere.
    pub fn is_in_doubt(&self) -> bool {
        self.0.shared.lock().is_in_doubt()
    }

    /// Queues a request at once, not on the first poll.
    pub fn send(&self, request: Request) -> impl Future<Output = Result<Vec<Value>>> + use<> {
        let (done, replies) = oneshot::channel();
        let mut shared = self.0.shared.lock();
        if shared.socket.is_some() {
            let was_idle = shared.waiters.is_empty();
            shared.awaits_proof = shared.is_in_doubt();
            for script in &request.scripts {
                shared.load(script);
            }
            shared.queue(request, done);
            let goes_now = was_idle && shared.unsent.len() <= MAX_DIRECT_WRITE;
            let driver = shared.driver.clone();
            let is_sent = goes_now
                && matches!(shared.poll_write(&mut Context::from_waker(&driver)), Poll::Ready(Ok(())));
            let is_lone = is_sent && self.0.clock.host().can_watch();
            let wants_loan = is_lone && shared.loan.note_lone_call();
            let is_recalled = !is_lone && shared.loan.recall();
            drop(shared);
            let is_lent = wants_loan && self.0.lend();
            if !is_sent || is_recalled || is_lent {
                driver.wake();
            }
        }
        async { replies.await.unwrap_or_else(|_| Err(ErrorKind::BrokenPipe.into())) }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let mut shared = self.shared.lock();
        shared.is_abandoned = true;
        shared.loan.recall();
        shared.driver.wake_by_ref();
    }
}

impl Shared {
    fn is_in_doubt(&self) -> bool {
        let is_long_silent = || !self.heard_at.elapsed().is_ok_and(|silence| silence < LONG_IDLE);
        self.awaits_proof || (self.waiters.is_empty() && is_long_silent())
    }

    /// Nobody awaits the reply: if the server refuses, the call that follows gets NOSCRIPT.
    fn load(&mut self, script: Lua) {
        if self.loaded.insert(script.as_ptr().addr()) {
            let command = redis::cmd("SCRIPT").arg("LOAD").arg(script.concat()).take();
            self.queue((&command).into(), oneshot::channel().0);
        }
    }

    fn queue(&mut self, request: Request, done: oneshot::Sender<Result<Vec<Value>>>) {
        let expected = request.replies;
        self.waiters.push_back(Waiter { expected, replies: Vec::with_capacity(expected), done });
        if self.unsent.is_empty() {
            self.unsent = request.bytes.into();
        } else {
            self.unsent.extend(&request.bytes);
        }
    }

    fn poll_write(&mut self, context: &mut Context<'_>) -> Poll<Result<()>> {
        let socket = self.socket.as_mut().ok_or(ErrorKind::BrokenPipe)?;
        while !self.unsent.is_empty() {
            match ready!(Pin::new(&mut *socket).poll_write(context, self.unsent.as_slices().0))? {
                0 => return Poll::Ready(Err(ErrorKind::WriteZero.into())),
                written => drop(self.unsent.drain(..written)),
            }
        }
        self.unsent = VecDeque::new();
        Pin::new(socket).poll_flush(context)
    }
}
