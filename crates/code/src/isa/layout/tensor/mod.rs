//! gfx1250's tensor descriptors (D#), for the emulator, the decoder and the builder alike. `docs/tensors.md` is the guide.

mod descriptor;
pub mod fields;
mod preset;
mod tile;
mod words;

pub use self::descriptor::{TensorDescriptor, TensorError, groups_of};
pub use self::preset::TensorPreset;
pub use self::tile::{Axis, Padding, Run, Tile};
