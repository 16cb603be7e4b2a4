//! Has Node's event loop watch a socket. Node-API gives the loop but no way to use it, so this calls libuv, which
//! Node exports. A watch never keeps the process alive, and ends with its thread at the latest.
//!
//! It is for Linux alone, where it is tested, and where it makes calls that are awaited one by one half again as fast.
#![allow(unsafe_code, reason = "libuv has a C interface")]

use std::cell::{Cell, RefCell};
use std::ffi::{c_int, c_void};
use std::io;
use std::net::TcpStream;
use std::os::fd::AsRawFd;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;
use std::sync::LazyLock;

use libloading::os::unix::Library;
use napi::bindgen_prelude::JsValuesTupleIntoVec;
use napi::{Env, JsValue, check_status, sys};

use crate::clock::OnReadable;

const UV_POLL: c_int = 8;
const UV_READABLE: c_int = 1;

/// A `uv_poll_t`.
type Handle = *mut c_void;

struct Libuv {
    handle_size: unsafe extern "C" fn(c_int) -> usize,
    handle_get_data: unsafe extern "C" fn(Handle) -> *mut Watch,
    handle_set_data: unsafe extern "C" fn(Handle, *mut Watch),
    poll_init: unsafe extern "C" fn(*mut sys::uv_loop_s, Handle, c_int) -> c_int,
    poll_start: unsafe extern "C" fn(Handle, c_int, unsafe extern "C" fn(Handle, c_int, c_int)) -> c_int,
    unref: unsafe extern "C" fn(Handle),
    close: unsafe extern "C" fn(Handle, unsafe extern "C" fn(Handle)),
}

/// Looked up, not linked, so that the addon also loads in a runtime that has no libuv.
// SAFETY: each field has the signature that uv.h gives its function.
static LIBUV: LazyLock<Option<Libuv>> = LazyLock::new(|| unsafe {
    let node = Library::this();
    Some(Libuv {
        handle_size: *node.get("uv_handle_size").ok()?,
        handle_get_data: *node.get("uv_handle_get_data").ok()?,
        handle_set_data: *node.get("uv_handle_set_data").ok()?,
        poll_init: *node.get("uv_poll_init").ok()?,
        poll_start: *node.get("uv_poll_start").ok()?,
        unref: *node.get("uv_unref").ok()?,
        close: *node.get("uv_close").ok()?,
    })
});

thread_local! {
    static CURRENT: Cell<Option<EventLoop>> = const { Cell::new(None) };
    /// Set while a watch calls back.
    static AFTERWARDS: RefCell<Option<Vec<Afterwards>>> = const { RefCell::new(None) };
}

type Afterwards = Box<dyn FnOnce(EventLoop) -> napi::Result<()>>;

/// The event loop of the thread that made it.
#[derive(Clone, Copy)]
pub struct EventLoop {
    env: sys::napi_env,
    libuv: &'static Libuv,
}

/// libuv owns this, through its handle, from `watch` until `on_closed`.
struct Watch {
    event_loop: EventLoop,
    /// The handle's memory.
    handle: Box<[Cell<u128>]>,
    /// Keeps the thread from ending before the handle is closed.
    cleanup: sys::napi_async_cleanup_hook_handle,
    /// `None` once it is closing.
    on_readable: Option<OnReadable>,
    socket: TcpStream,
}

impl EventLoop {
    pub fn of(env: &Env) -> Option<Self> {
        Some(Self { env: env.raw(), libuv: LIBUV.as_ref()? })
    }

    /// The loop that is running the caller, inside `enter`.
    pub fn current() -> Option<Self> {
        CURRENT.get()
    }

    pub fn enter<T>(self, work: impl FnOnce() -> T) -> T {
        struct Leave(Option<EventLoop>);
        impl Drop for Leave {
            fn drop(&mut self) {
                CURRENT.set(self.0);
            }
        }
        let _leave = Leave(CURRENT.replace(Some(self)));
        work()
    }

    /// If a watch of the environment at that address is calling back, has `work` follow it, where it may `call` JavaScript.
    pub fn after_watch(env: usize, work: impl FnOnce(Self) -> napi::Result<()> + 'static) -> bool {
        let push = |queue: &mut Vec<Afterwards>| queue.push(Box::new(work));
        Self::current().is_some_and(|current| current.env.addr() == env)
            && AFTERWARDS.with_borrow_mut(|queue| queue.as_mut().map(push).is_some())
    }

    pub fn env(self) -> Env {
        Env::from_raw(self.env)
    }

    /// Calls a function as Node does for any event: promise reactions run next, and what it throws is uncaught.
    pub fn call<'a>(
        self,
        function: &impl JsValue<'a>,
        arguments: impl JsValuesTupleIntoVec,
    ) -> napi::Result<()> {
        let (env, this, arguments) =
            (self.env, self.env().get_global()?.raw(), arguments.into_vec(self.env)?);
        let (mut has_thrown, mut thrown) = (false, null_mut());
        // SAFETY: the values are this environment's, and `on_polled` has a scope open for them.
        unsafe {
            let called = sys::napi_make_callback(
                env,
                null_mut(),
                this,
                function.raw(),
                arguments.len(),
                arguments.as_ptr(),
                null_mut(),
            );
            check_status!(sys::napi_is_exception_pending(env, &mut has_thrown))?;
            if !has_thrown {
                return check_status!(called);
            }
            check_status!(sys::napi_get_and_clear_last_exception(env, &mut thrown))?;
            check_status!(sys::napi_fatal_exception(env, thrown))
        }
    }

    pub fn watch(self, socket: TcpStream, on_readable: OnReadable) -> io::Result<()> {
        let libuv = self.libuv;
        // SAFETY: this is the loop's thread. The handle's memory and the socket last until `on_closed`.
        unsafe {
            let handle = vec![Cell::new(0); (libuv.handle_size)(UV_POLL).div_ceil(size_of::<u128>())].into();
            let on_readable = Some(on_readable);
            let watch =
                Box::new(Watch { event_loop: self, handle, cleanup: null_mut(), on_readable, socket });
            let (handle, mut uv_loop) = (watch.handle(), null_mut());
            napi_result(sys::napi_get_uv_event_loop(self.env, &mut uv_loop))?;
            uv_result((libuv.poll_init)(uv_loop, handle, watch.socket.as_raw_fd()))?;
            let watch = Box::into_raw(watch);
            (libuv.handle_set_data)(handle, watch);
            (libuv.unref)(handle);
            let cleanup = &mut (*watch).cleanup;
            napi_result(sys::napi_add_async_cleanup_hook(
                self.env,
                Some(on_thread_end),
                watch.cast(),
                cleanup,
            ))
            .and_then(|()| uv_result((libuv.poll_start)(handle, UV_READABLE, on_polled)))
            .inspect_err(|_| (*watch).close())
        }
    }
}

fn napi_result(status: sys::napi_status) -> io::Result<()> {
    check_status!(status).map_err(|error| io::Error::other(error.to_string()))
}

fn uv_result(status: c_int) -> io::Result<()> {
    if status < 0 { Err(io::Error::from_raw_os_error(-status)) } else { Ok(()) }
}

/// Gives nothing if `work` panics. A panic that reached libuv would abort the process.
fn contained<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

impl Watch {
    fn handle(&self) -> Handle {
        self.handle.as_ptr().cast_mut().cast()
    }

    fn close(&mut self) {
        if let Some(on_readable) = self.on_readable.take() {
            contained(|| drop(on_readable));
            // SAFETY: the handle is open, since `on_readable` was still there.
            unsafe { (self.event_loop.libuv.close)(self.handle(), on_closed) }
        }
    }
}

/// # Safety
/// The handle must be a watch's.
unsafe fn watch_of(handle: Handle) -> *mut Watch {
    LIBUV.as_ref().map_or(null_mut(), |libuv| unsafe { (libuv.handle_get_data)(handle) })
}

/// libuv stops polling after an error. The callback still runs once, and its read finds the cause.
unsafe extern "C" fn on_polled(handle: Handle, status: c_int, _events: c_int) {
    // SAFETY: libuv calls back one at a time, and nothing that runs here can reach this watch.
    let watch = unsafe { &mut *watch_of(handle) };
    let Some(on_readable) = &mut watch.on_readable else { return };
    let event_loop = watch.event_loop;
    AFTERWARDS.set(Some(Vec::new()));
    let goes_on = event_loop.enter(|| contained(on_readable).unwrap_or(false));
    if !goes_on || status < 0 {
        watch.close();
    }
    for work in AFTERWARDS.take().into_iter().flatten() {
        // It fails only when the thread is being terminated, and then nobody awaits it.
        drop(in_handle_scope(event_loop, work));
    }
}

fn in_handle_scope(event_loop: EventLoop, work: Afterwards) -> napi::Result<()> {
    let mut scope = null_mut();
    // SAFETY: this is the environment's thread, and the scope is closed whatever `work` does.
    unsafe {
        check_status!(sys::napi_open_handle_scope(event_loop.env, &mut scope))?;
        let outcome = contained(|| work(event_loop)).unwrap_or(Ok(()));
        check_status!(sys::napi_close_handle_scope(event_loop.env, scope)).and(outcome)
    }
}

unsafe extern "C" fn on_thread_end(_: sys::napi_async_cleanup_hook_handle, watch: *mut c_void) {
    // SAFETY: the hook is removed before its watch is freed.
    unsafe { (*watch.cast::<Watch>()).close() }
}

unsafe extern "C" fn on_closed(handle: Handle) {
    // SAFETY: this is libuv's last word on the handle.
    unsafe {
        let watch = Box::from_raw(watch_of(handle));
        if !watch.cleanup.is_null()
            && napi_result(sys::napi_remove_async_cleanup_hook(watch.cleanup)).is_err()
        {
            // The hook may still run, and must find its watch.
            std::mem::forget(watch);
        }
    }
}
