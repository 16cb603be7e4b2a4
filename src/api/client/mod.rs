//! The client's own requests: opening, connecting, and moving a memory engine's clock.

mod advance;
mod login;
mod retry;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::open::{Backend, Callbacks, LinkEvent, client_options, trust};
use super::router::Router;

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Open {
    options: Value,
    listener: u32,
    /// Asked for a login on each connect, if the user gave a function for it.
    login_listener: Option<u32>,
    /// Asked when to try again after each failure to connect, if the user gave a strategy.
    retry_listener: Option<u32>,
    /// Shared by a client and its duplicates, so that they find the same private memory engine.
    family: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
struct Opened {
    family: String,
    /// Where the client connects, without credentials.
    address: String,
    key_prefix: String,
    group_name: Option<String>,
    client_name: Option<String>,
    lazy_connect: Option<bool>,
}

pub fn routes(router: &mut Router) {
    advance::routes(router);
    login::routes(router);
    retry::routes(router);
    router.notice::<LinkEvent>("client.event");

    router.ask("client.open", |gateway, open: Open| {
        let mut options = client_options(open.options)?;
        let group_name = options.name("groupName")?;
        let client_name = options.name("clientName")?;
        let lazy_connect = options.boolean("lazyConnect")?;
        let family = open.family.unwrap_or_else(|| format!("{:x}", gateway.clock.random()));
        let callbacks = Callbacks {
            login_source: open.login_listener.map(|listener| login::source(gateway, listener)),
            retry_strategy: open.retry_listener.map(|listener| retry::strategy(gateway, listener)),
        };
        let backend =
            Backend::open(options, callbacks, &family, &gateway.clock, gateway.notifier(open.listener))?;
        let (address, key_prefix) = (backend.address(), backend.key_prefix().to_owned());
        gateway.set_backend(backend);
        Ok(Opened { family, address, key_prefix, group_name, client_name, lazy_connect })
    });

    router.ask("client.trust", |_, authorities: String| {
        trust(&authorities);
        Ok(())
    });

    router.call("client.connect", |gateway, (): ()| async move { gateway.backend()?.connect().await });
}
