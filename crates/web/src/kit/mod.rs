//! Controls that panels share. Their styles are in `static/styles/kit/`, and the colours in `base/tokens.css`.
//!
//! Some need no component, only a class: `toolbar`, `scroll`, `padded`, `row`, `spacer`, `table.data`, `mono`, `dim`,
//! `chip`, `empty`, and `button.primary`, `.quiet` and `.link`.

mod bit_field;
mod code;
mod dialog;
pub mod dom;
mod editor;
mod fields;
mod icon;
mod note;
mod picker;
mod segmented;
mod splitter;
mod tabs;
pub mod text;
mod virtual_list;

pub use self::{
    bit_field::{BitField, Bits},
    code::code,
    dialog::Dialog,
    editor::{CodeEditor, Edit, Editor},
    fields::{Checkbox, CopyButton, FileButton, Select, TextField, choices},
    icon::{Icon, IconButton},
    note::{Note, Tone},
    picker::{Picker, PickerOption},
    segmented::Segmented,
    splitter::Splitter,
    tabs::{Tab, Tabs},
    virtual_list::{ROW_HEIGHT, Scroller, VirtualList, redraw_on_change},
};
