//! Carries requests and replies between JavaScript and `api`. A binding knows no feature.

#[cfg(not(target_family = "wasm"))]
mod node;
#[cfg(target_os = "linux")]
mod node_loop;
#[cfg(not(target_family = "wasm"))]
mod node_mailbox;
#[cfg(not(target_family = "wasm"))]
mod tokio_host;
#[cfg(target_family = "wasm")]
mod wasm;
#[cfg(target_family = "wasm")]
mod wasm_host;
#[cfg(target_family = "wasm")]
mod wasm_outside;
