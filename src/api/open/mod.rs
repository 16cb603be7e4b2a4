//! Picks a back end from the user's options. This folder is the only code outside `backend` that names one.

pub mod cassandra;
mod ports;
mod settings;

use std::sync::{Arc, Weak};
use std::time::Duration;

use self::settings::Target;
pub use self::settings::client_options;
use super::packet::Notifier;
use crate::advance::{Participant, Turn};
use crate::backend::redis::Link;
use crate::backend::redis::connection::Memory;
#[cfg(feature = "network")]
use crate::backend::redis::connection::network::Network;
pub use crate::backend::{Callbacks, LinkEvent, Login, LoginSource, Retry, RetryStrategy};
use crate::clock::Clock;
use crate::error::{Error, Result};
use crate::options::Options;

/// Has TLS trust these certificate authorities too, wherever no `ca` is given.
#[cfg_attr(not(feature = "network"), allow(unused_variables))]
pub fn trust(pem: &str) {
    #[cfg(feature = "network")]
    crate::backend::tls::trust_by_default(pem);
}

/// The link that its ports get, and that link as it is for storing.
#[derive(Clone)]
pub struct Backend(Arc<Link>, Arc<Link>);

impl Backend {
    pub fn open(
        options: Options,
        callbacks: Callbacks,
        family: &str,
        clock: &Clock,
        notifier: Notifier,
    ) -> Result<Self> {
        let report = Arc::new(move |event: LinkEvent| notifier.send(&event, None));
        let link = Arc::new(match settings::read(options, callbacks)? {
            Target::Memory(settings) => Link::Memory(Memory::new(settings, family, clock, report)),
            #[cfg(feature = "network")]
            Target::Network(settings) => Link::Network(Network::new(*settings, clock, report)),
        });
        Ok(Self(link.clone(), link.for_storing()))
    }

    pub fn address(&self) -> String {
        self.0.address()
    }

    pub fn is_in_memory(&self) -> bool {
        self.0.engine().is_some()
    }

    pub fn key_prefix(&self) -> &str {
        self.0.key_prefix()
    }

    pub async fn connect(&self) -> Result<()> {
        self.0.connect().await
    }

    /// The same back end, whose ports refuse a server that evicts at each step.
    pub fn storing(self) -> Self {
        Self(self.1.clone(), self.1)
    }

    /// Has `advance_time` wait for the participant, where time can be advanced.
    pub fn enrol(&self, participant: Weak<dyn Participant>) {
        if let Some(engine) = self.0.engine() {
            engine.participants.enrol(participant);
        }
    }

    pub async fn advance_time(&self, by: Duration, turn: Turn, clock: &Clock) -> Result<()> {
        let engine = self.0.engine().ok_or_else(|| {
            Error::unsupported(
                "advanceTime cannot move a server's clock. Use a memory:// client for this test.",
            )
        })?;
        engine.clone().advance_time(by, turn, clock).await;
        Ok(())
    }
}
