//! Takes packets to Node's thread, in order, without starving its event loop.
//!
//! Node makes up to 1,000 calls of one thread-safe function in a row, and runs no timer and serves no socket
//! meanwhile, however long each call takes. So two such functions take turns to serve one queue.
//!
//! A reply that the event loop has read itself needs neither, and is handed over as soon as that read is done.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use napi::bindgen_prelude::{FnArgs, Function, FunctionRef, Uint8Array, Uint32Array};
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi::{Env, Status};
use parking_lot::Mutex;

#[cfg(target_os = "linux")]
use super::node_loop::EventLoop;
use crate::api::Packet;

const TURN: Duration = Duration::from_millis(4);

type Arguments = FnArgs<(u32, bool, String, Option<Uint32Array>, Option<String>, Option<Uint8Array>)>;
/// Each call hands the oldest packet to JavaScript.
type Notifier = ThreadsafeFunction<(), (), Arguments, Status, false, true>;

/// Emptied on `dispose`, so that JavaScript can collect the callback and all that it refers to.
pub type Shared = Arc<Mutex<Option<Mailbox>>>;

#[cfg_attr(
    not(target_os = "linux"),
    allow(dead_code, reason = "only a watch needs the function and the environment")
)]
pub struct Mailbox {
    packets: Arc<Mutex<VecDeque<Packet>>>,
    notifiers: [Notifier; 2],
    receive: FunctionRef<(), ()>,
    /// The address of its environment.
    env: usize,
    in_use: usize,
    in_use_since: Instant,
}

impl Mailbox {
    pub fn new(env: &Env, receive: &Function<(), ()>) -> napi::Result<Self> {
        let packets = Arc::new(Mutex::new(VecDeque::new()));
        let notifier = || {
            let packets = packets.clone();
            receive.build_threadsafe_function::<()>().weak::<true>().build_callback(move |_| {
                let oldest = packets.lock().pop_front();
                oldest.map(arguments).ok_or_else(|| napi::Error::from_reason("A call had no packet"))
            })
        };
        Ok(Self {
            notifiers: [notifier()?, notifier()?],
            receive: receive.create_ref()?,
            env: env.raw().addr(),
            packets,
            in_use: 0,
            in_use_since: Instant::now(),
        })
    }

    pub fn post(shared: &Shared, packet: Packet) {
        let Some(mailbox) = &mut *shared.lock() else { return };
        mailbox.packets.lock().push_back(packet);
        #[cfg(target_os = "linux")]
        {
            let shared = shared.clone();
            if EventLoop::after_watch(mailbox.env, move |event_loop| Self::hand_over(&shared, event_loop)) {
                return;
            }
        }
        mailbox.notify();
    }

    #[cfg(target_os = "linux")]
    fn hand_over(shared: &Shared, event_loop: EventLoop) -> napi::Result<()> {
        let env = event_loop.env();
        // JavaScript needs the lock, so it is let go before the call.
        let (receive, oldest) = match &*shared.lock() {
            Some(mailbox) => (mailbox.receive.borrow_back(&env)?, mailbox.packets.lock().pop_front()),
            None => return Ok(()),
        };
        oldest.map_or(Ok(()), |packet| event_loop.call(&receive, arguments(packet)))
    }

    fn notify(&mut self) {
        let now = Instant::now();
        if now - self.in_use_since > TURN {
            (self.in_use, self.in_use_since) = (1 - self.in_use, now);
        }
        self.notifiers[self.in_use].call((), ThreadsafeFunctionCallMode::NonBlocking);
    }

    /// One of them is enough to keep the event loop running for both.
    #[allow(deprecated, reason = "napi has no other way to change this after construction")]
    pub fn keep_alive(&mut self, env: &Env, keep: bool) -> napi::Result<()> {
        let [notifier, _] = &mut self.notifiers;
        if keep { notifier.refer(env) } else { notifier.unref(env) }
    }
}

fn arguments(Packet { id, ok, json, packed }: Packet) -> Arguments {
    let Some(packed) = packed else { return (id, ok, json, None, None, None).into() };
    let bytes = (!packed.bytes.is_empty()).then(|| packed.bytes.into());
    (id, ok, json, Some(packed.words.into()), Some(packed.text), bytes).into()
}
