//! A small virtual DOM for the rows of long lists, which Leptos takes several frames to redraw.

mod children;
mod list;
mod node;

pub use self::list::{keyed_children, keyed_rows};
pub use self::node::VirtualNode;
