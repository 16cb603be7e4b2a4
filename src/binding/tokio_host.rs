//! The native host: one background thread for the whole process, shared by its worker threads, and a second
//! that starts when there is first something long to compute.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock, OnceLock};
use std::task::{Context, Wake, Waker};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

use futures_util::future::BoxFuture;
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use tokio::runtime::{Builder, Handle};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};

#[cfg(target_os = "linux")]
use super::node_loop::EventLoop;
use crate::clock::Host;

/// While this timer is set, no later deadline has to wake the background thread in order to be noticed.
const STANDING_TIMER: Duration = Duration::from_secs(2);

pub struct TokioHost {
    pub runtime: Handle,
    started: Instant,
    apart: OnceLock<Option<UnboundedSender<BoxFuture<'static, ()>>>>,
}

static SHARED: LazyLock<Result<Arc<TokioHost>, String>> =
    LazyLock::new(|| TokioHost::start().map(Arc::new).map_err(|cause| cause.to_string()));

impl TokioHost {
    pub fn shared() -> Result<Arc<Self>, String> {
        SHARED.clone()
    }

    fn start() -> std::io::Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let handle = runtime.handle().clone();
        std::thread::Builder::new().name("feedwire".to_owned()).spawn(move || {
            runtime.block_on(async {
                loop {
                    tokio::time::sleep(STANDING_TIMER).await
                }
            })
        })?;
        Ok(Self { runtime: handle, started: Instant::now(), apart: OnceLock::new() })
    }

    /// The thread only polls its tasks. Their sockets and timers stay with the first one's runtime.
    fn start_apart(&self) -> Option<UnboundedSender<BoxFuture<'static, ()>>> {
        let ((sender, mut tasks), runtime) = (unbounded_channel(), self.runtime.clone());
        let tasks = stream::poll_fn(move |context| tasks.poll_recv(context));
        let run = move || runtime.block_on(tasks.for_each_concurrent(None, |task| task));
        std::thread::Builder::new().name("feedwire-apart".to_owned()).spawn(run).ok().map(|_| sender)
    }
}

impl Host for TokioHost {
    fn now(&self) -> u64 {
        SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64
    }

    fn uptime(&self) -> Duration {
        self.started.elapsed()
    }

    fn sleep(&self, duration: Duration) -> BoxFuture<'static, ()> {
        Box::pin(tokio::time::sleep(duration))
    }

    fn spawn(&self, task: BoxFuture<'static, ()>) {
        self.runtime.spawn(task);
    }

    fn start(&self, task: BoxFuture<'static, ()>) {
        Parked::run(&self.runtime, task);
    }

    fn spawn_apart(&self, task: BoxFuture<'static, ()>) {
        match self.apart.get_or_init(|| self.start_apart()) {
            Some(thread) => drop(thread.send(task)),
            None => self.spawn(task),
        }
    }

    fn random(&self) -> u128 {
        rand::random()
    }

    #[cfg(target_os = "linux")]
    fn can_watch(&self) -> bool {
        EventLoop::current().is_some()
    }

    #[cfg(target_os = "linux")]
    fn watch(
        &self,
        socket: std::net::TcpStream,
        mut on_readable: crate::clock::OnReadable,
    ) -> std::io::Result<()> {
        let (event_loop, runtime) =
            (EventLoop::current().ok_or(std::io::ErrorKind::Unsupported)?, self.runtime.clone());
        let read_and_go_on = move || {
            let _runtime = runtime.enter();
            // The tasks run afterwards, since they may need a lock that is held as they are woken.
            WOKEN_HERE.set(Some(Vec::new()));
            let goes_on = on_readable();
            WOKEN_HERE.take().into_iter().flatten().for_each(|task| Parked::run(&runtime, task));
            goes_on
        };
        event_loop.watch(socket, Box::new(read_and_go_on))
    }
}

thread_local! {
    /// Set while an event loop reads a socket. It gathers the parked tasks that the replies wake.
    static WOKEN_HERE: RefCell<Option<Vec<BoxFuture<'static, ()>>>> = const { RefCell::new(None) };
}

/// A task that goes to the runtime only when it is first woken. Spawning it sooner would wake the background
/// thread for nothing, just as the server needs a core to answer.
struct Parked {
    runtime: Handle,
    state: Mutex<ParkedState>,
}

#[derive(Default)]
struct ParkedState {
    task: Option<BoxFuture<'static, ()>>,
    is_woken: bool,
}

impl Parked {
    /// Runs the task here until it has to wait.
    fn run(runtime: &Handle, mut task: BoxFuture<'static, ()>) {
        let parked = Arc::new(Parked { runtime: runtime.clone(), state: Mutex::default() });
        if task.as_mut().poll(&mut Context::from_waker(&Waker::from(parked.clone()))).is_pending() {
            parked.update(|state| state.task = Some(task));
        }
    }

    /// The wake may come from another thread before the task is put here.
    fn update(&self, change: impl FnOnce(&mut ParkedState)) {
        let mut state = self.state.lock();
        change(&mut state);
        if state.is_woken
            && let Some(task) = state.task.take()
        {
            drop(state);
            WOKEN_HERE.with_borrow_mut(|woken| match woken {
                Some(woken) => woken.push(task),
                None => drop(self.runtime.spawn(task)),
            });
        }
    }
}

impl Wake for Parked {
    fn wake(self: Arc<Self>) {
        self.update(|state| state.is_woken = true);
    }
}
