//! Matrix multiplies: MFMA, SMFMAC, WMMA and SWMMAC. Each computes D = A × B + C, with the elements of all four spread
//! over the lanes of some registers. [`Shape`] says what an instruction multiplies and where each element lies, for the
//! emulator and for the page that draws it; [`Multiply`] runs it.

mod layout;
mod multiply;
mod offsets;
mod scale;
mod shape;
mod sources;
mod stepped;
#[cfg(test)]
mod tests;
mod unpack;

pub use layout::ElementPlace;
pub use multiply::Multiply;
pub use shape::{Element, Matrix, Shape};
pub use sources::{Part, Searched, Source, Sources};
