//! From a program and a launch to a device with its queue.

pub mod arguments;
mod buffers;
pub mod contents;
mod depth;
pub mod prepare;
pub mod registers;
pub mod request;
pub mod settings;
