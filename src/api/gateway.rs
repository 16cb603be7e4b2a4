//! The one door between the languages. A client, or a store with no client, has a gateway to itself.
//! This is its state, which handlers use. `dispatch` takes requests to them.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};

use parking_lot::Mutex;
use tokio::sync::watch;

use super::open::Backend;
use super::packet::{Body, Notifier, Outlet, Packet};
use crate::clock::{Clock, Host};
use crate::error::{Error, Result};
use crate::log::Log;

/// `src/js/core/gateway.ts` has it too.
const LOG_LISTENER: u32 = 0;

pub struct Gateway {
    pub clock: Clock,
    outlet: Outlet,
    backend: Mutex<Option<Backend>>,
    /// Stores, consumers and the like, which JavaScript knows by number.
    resources: Mutex<HashMap<u32, Arc<dyn Any + Send + Sync>>>,
    last_handle: AtomicU32,
    unfinished_calls: watch::Sender<usize>,
    drains: AtomicUsize,
}

impl Gateway {
    pub fn new(host: Arc<dyn Host>, outlet: Outlet) -> Arc<Self> {
        let to_log = outlet.clone();
        let log = Log::new(move |line| to_log(Packet::new(LOG_LISTENER, Body::new(&line, None))));
        Arc::new(Self {
            clock: Clock::new(host).with_log(log),
            outlet,
            backend: Mutex::default(),
            resources: Mutex::default(),
            last_handle: AtomicU32::default(),
            unfinished_calls: watch::Sender::default(),
            drains: AtomicUsize::default(),
        })
    }

    /// Waits until the only unfinished calls are those that wait here. The gateway is disposed when the first ends.
    pub(super) async fn drain(&self) {
        self.drains.fetch_add(1, Ordering::Relaxed);
        let is_drained = |count: &usize| *count <= self.drains.load(Ordering::Relaxed);
        // This fails only without a sender, which `self` holds.
        let _ = self.unfinished_calls.subscribe().wait_for(is_drained).await;
    }

    pub(super) fn expect_reply(&self) {
        self.unfinished_calls.send_modify(|count| *count += 1);
    }

    pub(super) fn reply(&self, id: u32, result: Result<Body>) {
        (self.outlet)(Packet::new(id, result));
        self.unfinished_calls.send_modify(|count| *count -= 1);
    }

    /// Ends every task and connection at once. Calls that are still running get no reply.
    pub fn dispose(&self) {
        self.clock.stop();
        self.resources.lock().clear();
        self.backend.lock().take();
    }

    pub(super) fn backend(&self) -> Result<Backend> {
        self.backend.lock().clone().ok_or_else(Error::closed)
    }

    pub(super) fn set_backend(&self, backend: Backend) {
        *self.backend.lock() = Some(backend);
    }

    pub(super) fn notifier(&self, listener: u32) -> Notifier {
        Notifier { outlet: self.outlet.clone(), listener }
    }

    /// Keeps a resource until JavaScript releases the handle that this returns.
    pub(super) fn keep(&self, resource: impl Any + Send + Sync) -> u32 {
        let handle = self.last_handle.fetch_add(1, Ordering::Relaxed).wrapping_add(1);
        self.resources.lock().insert(handle, Arc::new(resource));
        handle
    }

    pub(super) fn release(&self, handle: u32) {
        self.resources.lock().remove(&handle);
    }

    pub(super) fn resource<T: Any + Send + Sync>(&self, handle: u32) -> Result<Arc<T>> {
        let resource = self.resources.lock().get(&handle).cloned();
        resource.and_then(|resource| resource.downcast().ok()).ok_or_else(Error::closed)
    }
}
