//! The playground's Yew app and its worker. They share one wasm, so that the page loads only one.
//!
//! State and layout are in the `model` crate. This one turns them into elements, and talks to the
//! TypeScript in `www/src`, which brings the editor and the worker's thread.

mod app;
mod bridge;
mod mount;
mod text;
mod view;
mod worker;
