//! What a buffer should hold when the run has ended, and how far it does.

use crate::analysis::differences::{Differences, Element, Elements, Tolerance};
use crate::machine::launch::ElementType;
use crate::machine::{Location, Machine, Region};
use crate::object::Bytes;
use crate::text::{grouped, short_float};

/// How many elements are compared at a time, so that no buffer is copied whole.
const PART: usize = 1 << 16;

#[derive(Clone, Debug)]
pub struct Expectation {
    pub buffer: String,
    /// It may differ from the buffer's.
    pub(crate) element: ElementType,
    pub(crate) bytes: Bytes,
    pub(crate) tolerance: Tolerance,
}

/// A buffer held against its expected values.
#[derive(Clone, Debug, PartialEq)]
pub struct BufferComparison {
    pub buffer: String,
    pub differences: Differences,
    /// The name of the first element that is wrong: `out[3, 17]`.
    pub first_element: Option<String>,
    /// All of it in a sentence or two.
    pub message: String,
}

impl Expectation {
    pub(crate) fn elements(&self) -> Elements<'_> {
        Elements { ty: self.element, bytes: &self.bytes }
    }

    /// What an element is, and what it should be.
    pub(crate) fn pair(&self, machine: &Machine, index: u64) -> Option<[Element; 2]> {
        let region = machine.buffer_region(&self.buffer).filter(|_| index < self.elements().count() as u64)?;
        let actual = Elements { ty: region.element, bytes: &read(machine, region, index, 1)? }.bits(0);
        Some([(region.element, actual), (self.element, self.elements().bits(index as usize))])
    }

    /// Compares one more part, and says whether any is left.
    pub(crate) fn advance(
        &self,
        machine: &Machine,
        found: &mut Differences,
        on_mismatch: &mut dyn FnMut(u64, f64),
    ) -> bool {
        let Some(region) = machine.buffer_region(&self.buffer) else { return false };
        let expected = self.elements().part(found.compared as usize, PART);
        let Some(bytes) = read(machine, region, found.compared, expected.count()) else { return false };
        found.add(Elements { ty: region.element, bytes: &bytes }, expected, self.tolerance, on_mismatch);
        found.compared < self.elements().count() as u64
    }

    pub(crate) fn compare(&self, machine: &Machine) -> BufferComparison {
        let mut differences = Differences::default();
        while self.advance(machine, &mut differences, &mut |_, _| ()) {}
        self.describe(machine, differences)
    }

    pub(crate) fn describe(&self, machine: &Machine, differences: Differences) -> BufferComparison {
        let Differences { compared, mismatches, max_abs_error, .. } = differences;
        let (buffer, region) = (self.buffer.clone(), machine.buffer_region(&self.buffer));
        let name = |index| Some(region?.shape().element_name(&buffer, index));
        let first = differences.first.and_then(|index| {
            let [actual, expected] = self.pair(machine, index)?.map(show);
            Some(format!("{} is {actual} and should be {expected}", name(index)?))
        });
        let largest = match differences.worst.and_then(name) {
            Some(worst) if max_abs_error.is_finite() => {
                format!(" The largest error is {}, in {worst}.", short_float(max_abs_error))
            }
            _ => String::new(),
        };
        let (count, verb) = (grouped(compared), if mismatches == 1 { "differs" } else { "differ" });
        let message = match first {
            Some(first) => format!(
                "{} of the {count} elements of `{buffer}` {verb} from the expected values: {first}.{largest}",
                grouped(mismatches)
            ),
            None => format!("`{buffer}` has the expected values in all {count} elements.{largest}"),
        };
        BufferComparison { first_element: differences.first.and_then(name), buffer, differences, message }
    }
}

fn read(machine: &Machine, region: &Region, first: u64, count: usize) -> Option<Vec<u8>> {
    let size = region.element.size();
    machine.read(Location::Global(region.address + first * size as u64), count * size)
}

/// With enough digits to tell it from any other value of its type.
pub(crate) fn show((ty, bits): Element) -> String {
    match ty.integer(bits) {
        Some(integer) => integer.to_string(),
        None if ty == ElementType::F64 => format!("{:?}", ty.value(bits)),
        None => format!("{:?}", ty.value(bits) as f32),
    }
}
