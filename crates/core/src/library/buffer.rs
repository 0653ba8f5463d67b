//! A launch's buffers, their expected values, and how a run compares with those.

use super::element::{self, Element, ElementType};
use crate::machine::launch::{self as inner, Integer, Pattern, Shape};
use crate::object::Bytes;
use crate::{api, npy};

/// A named piece of global memory, and what it holds at the start.
#[derive(Clone, Debug)]
pub struct Buffer {
    pub(super) settings: inner::Buffer,
    /// Those that `settings` names.
    pub(super) files: Vec<(String, Bytes)>,
}

impl Buffer {
    /// With a copy of these elements.
    pub fn new<T: Element>(name: impl Into<String>, elements: &[T]) -> Self {
        Self::from_bytes(name, T::TYPE, element::to_bytes(elements))
    }

    /// With little-endian elements of any type, those that Rust lacks included.
    pub fn from_bytes(name: impl Into<String>, element: ElementType, bytes: impl Into<Vec<u8>>) -> Self {
        let (name, bytes) = (name.into(), bytes.into());
        let (file, raw) = (format!("{name}.bin"), npy::is_array_file(&bytes));
        let settings = inner::Buffer { name, element: Some(element.inner()), raw, ..inner::Buffer::default() };
        Self::with_file(settings, file, bytes)
    }

    /// With the type, the shape and the elements of a `.npy` file. What is wrong with it shows when the launch starts.
    pub fn from_npy(name: impl Into<String>, file: impl Into<Vec<u8>>) -> Self {
        let name = name.into();
        let file_name = format!("{name}.npy");
        Self::with_file(inner::Buffer { name, ..inner::Buffer::default() }, file_name, file.into())
    }

    fn with_file(settings: inner::Buffer, file: String, bytes: Vec<u8>) -> Self {
        Self { settings: inner::Buffer { file: Some(file.clone()), ..settings }, files: vec![(file, bytes.into())] }
    }

    /// With `count` zeros.
    pub fn zeros(name: impl Into<String>, element: ElementType, count: u64) -> Self {
        Self::generated(name.into(), element, count, None)
    }

    /// With 0, 1, 2 and so on.
    pub fn iota(name: impl Into<String>, element: ElementType, count: u64) -> Self {
        Self::generated(name.into(), element, count, Some(Pattern::Iota))
    }

    /// With any bits, or floats from -1 to 1. The name is the seed.
    pub fn random(name: impl Into<String>, element: ElementType, count: u64) -> Self {
        Self::generated(name.into(), element, count, Some(Pattern::Random))
    }

    fn generated(name: String, element: ElementType, count: u64, init: Option<Pattern>) -> Self {
        let (element, count) = (Some(element.inner()), Some(Integer(count)));
        Self { settings: inner::Buffer { name, element, count, init, ..inner::Buffer::default() }, files: Vec::new() }
    }

    /// Says what its elements are. A `.npy` file cannot for the 8-bit floats.
    #[must_use]
    pub fn element_type(mut self, element: ElementType) -> Self {
        self.settings.element = Some(element.inner());
        self
    }

    /// Gives it these axes, in C order. Its elements are then named as in `out[3, 17]`.
    #[must_use]
    pub fn shape(mut self, axes: impl IntoIterator<Item = u64>) -> Self {
        self.settings.shape = Some(axes.into_iter().map(Integer).collect());
        self
    }

    /// Says what it should hold at the end, for [`Run::comparisons`](crate::Run::comparisons).
    ///
    /// ```
    /// use wavestep_core::{Buffer, Expected, Launch, Options, Program};
    ///
    /// let expected = Expected::new(&[1.0_f64, 2.001, 3.5, 4.0]).tolerance(1e-2, 0.0);
    /// let x = Buffer::new("x", &[1.0_f32, 2.0, 3.0, 4.0]).shape([2, 2]).expect(expected);
    /// let program = Program::read("s_endpgm", &Options::new().target("gfx942".parse()?))?;
    /// let run = program.run(&Launch::builder().buffer(x).build()?)?;
    /// let x = &run.comparisons()[0];
    /// assert_eq!((x.mismatches, x.first, x.max_abs_error), (1, Some(2), 0.5));
    /// assert!(x.message.contains("x[1, 0] is 3.0 and should be 3.5"));
    /// # Ok::<(), wavestep_core::Error>(())
    /// ```
    #[must_use]
    pub fn expect(mut self, Expected { bytes, is_raw, rtol, atol }: Expected) -> Self {
        let file = format!("{}.expected", self.settings.name);
        self.settings.expect = Some(inner::Expect { file: Some(file.clone()), values: None, rtol, atol, raw: is_raw });
        self.files.push((file, bytes));
        self
    }

    /// Puts it at this address.
    #[must_use]
    pub fn at(mut self, address: u64) -> Self {
        self.settings.address = Some(Integer(address));
        self
    }
}

/// What a [`Buffer`] should hold when the run has ended. It is compared as numpy's `allclose` does, with NaN equal to
/// NaN. The type may differ from the buffer's, as that of a more precise reference does.
#[derive(Clone, Debug)]
pub struct Expected {
    /// A `.npy` file, unless `is_raw`.
    bytes: Bytes,
    is_raw: bool,
    rtol: f64,
    atol: f64,
}

impl Expected {
    /// With a copy of these elements.
    pub fn new<T: Element>(elements: &[T]) -> Self {
        Self::from_npy(npy::write(T::TYPE.inner(), &Shape(vec![elements.len() as u64]), &element::to_bytes(elements)))
    }

    /// With little-endian elements of the buffer's own type.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self { is_raw: true, ..Self::from_npy(bytes) }
    }

    /// With the contents of a `.npy` file.
    pub fn from_npy(file: impl Into<Vec<u8>>) -> Self {
        Self { bytes: file.into().into(), is_raw: false, rtol: 0.0, atol: 0.0 }
    }

    /// An element may be off by `atol + rtol * |expected|`. Both are 0 by default.
    #[must_use]
    pub fn tolerance(self, rtol: f64, atol: f64) -> Self {
        Self { rtol, atol, ..self }
    }
}

/// How far a buffer's final elements are from the [`Expected`] ones.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BufferComparison {
    /// The buffer's name.
    pub buffer: String,
    /// How many elements are outside the tolerance.
    pub mismatches: u64,
    /// The flat index of the first of them.
    pub first: Option<u64>,
    /// Of all elements. It is infinite if a NaN or an infinity stands against something else.
    pub max_abs_error: f64,
    /// The largest distance between finite elements, in steps of the buffer's type.
    pub max_ulps: u64,
    /// For people to read.
    pub message: String,
}

impl BufferComparison {
    pub(super) fn new(
        api::BufferComparison { buffer, differences: found, message, .. }: &api::BufferComparison,
    ) -> Self {
        Self {
            buffer: buffer.clone(),
            mismatches: found.mismatches,
            first: found.first,
            max_abs_error: found.max_abs_error,
            max_ulps: found.max_ulps,
            message: message.clone(),
        }
    }
}
