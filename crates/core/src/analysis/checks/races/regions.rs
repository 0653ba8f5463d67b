//! The global memory that a kernel's waves share: its buffers and its variables. The rest belongs to the runtime.

use std::ops::Range;
use std::rc::Rc;

use crate::machine::launch::Shape;
use crate::machine::{Machine, RegionKind, Span};

/// A region without its bytes, which a copy would keep the run from writing in place.
struct Outline {
    addresses: Range<u64>,
    name: Rc<str>,
    /// For a buffer, with the size of an element.
    shape: Option<(Shape, u64)>,
}

/// In address order.
pub struct Regions(Vec<Outline>);

impl Regions {
    pub fn new(machine: &Machine) -> Self {
        let shared = machine.regions().filter(|it| matches!(it.kind, RegionKind::Buffer | RegionKind::Variables));
        let outlines = shared.map(|region| Outline {
            addresses: region.address..region.end(),
            name: region.name.clone(),
            shape: (region.kind == RegionKind::Buffer).then(|| (region.shape(), region.element.size() as u64)),
        });
        Self(outlines.collect())
    }

    #[inline]
    fn at(&self, address: u64) -> Option<&Outline> {
        self.0.get(self.0.partition_point(|it| it.addresses.end <= address)).filter(|it| it.addresses.start <= address)
    }

    #[inline]
    pub fn have(&self, span: &Span) -> bool {
        self.at(4 * span.first + u64::from(span.bytes.trailing_zeros())).is_some()
    }

    /// A byte, as a message names it.
    pub fn name(&self, address: u64) -> String {
        let Some(Outline { addresses, name, shape }) = self.at(address) else { return format!("{address:#x}") };
        let offset = address - addresses.start;
        match shape {
            Some((shape, size)) => format!("`{}`", shape.element_name(name, offset / size)),
            None => format!("the variable at byte {offset} of `{name}`"),
        }
    }
}
