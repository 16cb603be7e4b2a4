//! The Node-API binding: the `Core` interface of `src/js/core/core.ts`.

use std::sync::Arc;

use napi::Env;
use napi::bindgen_prelude::Function;
use napi_derive::napi;
use parking_lot::Mutex;

#[cfg(target_os = "linux")]
use super::node_loop::EventLoop;
use super::node_mailbox::{Mailbox, Shared};
use super::tokio_host::TokioHost;
use crate::api::{Gateway, Outlet};

#[napi]
pub struct Core {
    gateway: Arc<Gateway>,
    host: Arc<TokioHost>,
    #[cfg(target_os = "linux")]
    event_loop: Option<EventLoop>,
    mailbox: Shared,
}

#[napi]
impl Core {
    #[napi(constructor, catch_unwind)]
    #[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
    pub fn new(env: &Env, receive: Function<(), ()>, has_libuv: bool) -> napi::Result<Self> {
        let host = TokioHost::shared().map_err(napi::Error::from_reason)?;
        let mailbox = Arc::new(Mutex::new(Some(Mailbox::new(env, &receive)?)));
        let shared = mailbox.clone();
        let outlet: Outlet = Arc::new(move |packet| Mailbox::post(&shared, packet));
        Ok(Self {
            gateway: Gateway::new(host.clone(), outlet),
            host,
            #[cfg(target_os = "linux")]
            event_loop: has_libuv.then(|| EventLoop::of(env)).flatten(),
            mailbox,
        })
    }

    #[napi(catch_unwind)]
    pub fn call(&self, id: u32, name: String, json: String, packed: Option<&[u8]>) {
        let _runtime = self.host.runtime.enter();
        let call = || self.gateway.call(id, &name, &json, packed.unwrap_or_default());
        #[cfg(target_os = "linux")]
        if let Some(event_loop) = self.event_loop {
            return event_loop.enter(call);
        }
        call();
    }

    #[napi(catch_unwind)]
    pub fn ask(&self, name: String, json: String) -> String {
        let _runtime = self.host.runtime.enter();
        self.gateway.ask(&name, &json)
    }

    #[napi(catch_unwind)]
    pub fn keep_alive(&self, env: &Env, keep: bool) -> napi::Result<()> {
        self.mailbox.lock().as_mut().map_or(Ok(()), |mailbox| mailbox.keep_alive(env, keep))
    }

    #[napi(catch_unwind)]
    pub fn dispose(&self) {
        self.gateway.dispose();
        self.mailbox.lock().take();
    }
}

/// Also runs when a worker thread ends, whose tasks would otherwise live on in the shared runtime.
impl Drop for Core {
    fn drop(&mut self) {
        self.dispose();
    }
}
