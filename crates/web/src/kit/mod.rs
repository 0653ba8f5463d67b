//! Controls that panels share. Their styles are in `static/styles/kit/`, and the colours in `base/tokens.css`.
//!
//! Some need no component, only a class: `toolbar`, `scroll`, `padded`, `row`, `spacer`, `table.data`, `mono`, `dim`,
//! `chip`, `empty`, `dl.facts`, and `button.primary`, `.quiet` and `.link`.

mod bit_field;
pub mod busy;
mod code;
mod dialog;
pub mod dom;
mod editor;
mod fields;
mod frames;
mod icon;
mod manual_link;
mod note;
mod picker;
mod redraw;
mod segmented;
mod splitter;
mod tabs;
pub mod text;
pub mod typing;
mod vdom;
mod viewer;
mod virtual_list;

pub use self::bit_field::{BitField, Bits};
pub use self::code::code;
pub use self::dialog::Dialog;
pub use self::editor::{CodeEditor, Editor, Pasting, SourceHooks};
pub use self::fields::{Checkbox, CopyButton, FileButton, Select, TextField, choices, numbered};
pub use self::icon::{Icon, IconButton};
pub use self::manual_link::manual_link;
pub use self::note::{Note, Tone, note, prose, prose_nodes};
pub use self::picker::{Options, Picker, PickerOption};
pub use self::redraw::redraw_on_change;
pub use self::segmented::Segmented;
pub use self::splitter::Splitter;
pub use self::tabs::{Tab, Tabs};
pub use self::typing::Edit;
pub use self::vdom::{VirtualNode, keyed_children, keyed_rows};
pub use self::viewer::{CodeViewer, Viewer, ViewerHooks};
pub use self::virtual_list::{ROW_HEIGHT, Scroller, VirtualList};
