//! Everything that JavaScript can ask for. A subject's file lists its requests; [`Gateway`] runs them.

mod blob;
mod cassandra;
mod client;
mod closing;
mod command;
mod consumer;
mod dispatch;
mod entity;
mod feed;
mod gateway;
mod job;
mod join;
mod live;
mod open;
mod packet;
mod router;
mod sink;
mod stream;
mod transfer;
#[cfg(test)]
mod typescript;
mod viewer;

#[cfg(not(test))]
pub use gateway::Gateway;
#[cfg(not(test))]
pub use packet::{Outlet, Packet};
use router::Router;

fn routes() -> Router {
    let mut router = Router::default();
    closing::routes(&mut router);
    client::routes(&mut router);
    feed::routes(&mut router);
    stream::routes(&mut router);
    transfer::routes(&mut router);
    consumer::routes(&mut router);
    blob::routes(&mut router);
    cassandra::routes(&mut router);
    command::routes(&mut router);
    entity::routes(&mut router);
    job::routes(&mut router);
    join::routes(&mut router);
    live::routes(&mut router);
    sink::routes(&mut router);
    viewer::routes(&mut router);
    router
}
