//! The Rust core of feedwire. `docs/internals/architecture.md` has the reasons behind this map.
//!
//! - Base modules, the files beside this one, know nothing of the rest.
//! - Subjects, such as [`feed`] and [`stream`], hold a model, the logic, and a port that says what they need
//!   from storage.
//! - [`backend`] implements the ports on Redis and Cassandra, and has a small Redis of its own for `memory://`.
//! - [`api`] turns typed requests into calls on subjects, and is the only place that picks a back end.
//! - [`binding`] carries requests and replies between `api` and JavaScript.

// Test builds leave the binding out, and with it the only caller of `api`.
#![cfg_attr(test, allow(dead_code))]
// Some shared code serves only the drivers. The full build finds what is truly unused.
#![cfg_attr(not(feature = "network"), allow(unused))]

mod advance;
#[cfg(not(target_family = "wasm"))]
mod allocator;
mod clock;
mod duration;
mod epoch;
mod error;
mod iso_date;
mod log;
mod options;
mod packed;
mod secret;
mod shown;
mod unicode;
mod zone;

mod blob;
mod command;
mod entity;
mod feed;
mod job;
mod join;
mod sink;
mod stream;

mod api;
mod backend;
#[cfg(not(test))]
mod binding;
