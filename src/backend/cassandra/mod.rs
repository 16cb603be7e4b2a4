//! Feeds on Cassandra. [`feed`] is written once, in CQL, over an [`Engine`]: the driver or tables in memory.
//! `docs/internals/storage-cassandra.md` describes the tables and each write's steps.

#[cfg(feature = "network")]
pub mod driver;
mod engine;
pub mod feed;
pub mod memory;
mod settings;
#[cfg(test)]
mod tests;

pub use engine::Engine;
pub use settings::{Settings, Target};
