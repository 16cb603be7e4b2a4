//! The Redis back end. [`Link`] carries commands; the other modules each implement a port over it.

pub mod blob;
pub mod command;
pub mod connection;
pub mod entity;
pub mod feed;
pub mod job;
pub mod join;
mod lua;
mod reply;
mod script;
pub mod sink;
mod slots;
pub mod stream;

pub use connection::Link;
