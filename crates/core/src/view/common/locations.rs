//! Between the machine's addresses and values, and the rows, regions and names that the user sees.

use super::numbers::Numbers;
use crate::api::state::MemoryRegion;
use crate::api::{CodeAddress, CodePart};
use crate::debugger::Location;
use crate::machine::launch::Shape;
use crate::machine::{Machine, RegionKind};
use crate::view::message::messages;
use crate::view::{NumberFormat, Session};

messages! {
    #[derive(Default)]
    pub struct RegionView {
        pub id: String,
        pub label: String,
        /// In hex. Empty for LDS and scratch.
        pub address: String,
        /// Of code: the offset that the listing gives its first byte.
        pub listed_from: Option<u64>,
        pub bytes: u64,
        /// Of scratch.
        pub bytes_a_lane: Option<u32>,
        /// The type that the launch gives it.
        pub format: NumberFormat,
        /// A buffer's, in elements of that type.
        pub shape: Shape,
        /// One of the launch's buffers, which [`UploadBuffer`] can replace.
        pub is_buffer: bool,
        /// A buffer, the arguments, LDS or scratch, and not the code or what the runtime keeps.
        pub is_main: bool,
        /// The lowest offset in the followed wave's last memory access, if that was here.
        pub last_access: Option<u64>,
        /// Some of it has wrong values at the end of the run.
        pub has_errors: bool,
        /// Some of it fed the value whose inputs were last asked for.
        pub has_inputs: bool,
    }
}

impl RegionView {
    /// What the byte at this offset is called everywhere: "dst[3, 17]" by a buffer's own type and shape, else "LDS + 0x44".
    pub fn name_at(&self, offset: u64) -> String {
        let (name, size) = (&self.label, u64::from(self.format.bytes()));
        match (self.bytes_a_lane.map(|bytes| u64::from(bytes.max(1))), offset % size) {
            (Some(bytes), _) => format!("{name} + {:#x} in lane {}", offset % bytes, offset / bytes),
            _ if !self.is_buffer => match self.listed_from {
                Some(first) => format!("offset {:04X}", first + offset),
                None => format!("{name} + {offset:#x}"),
            },
            (_, 0) => self.shape.element_name(name, offset / size),
            (_, rest) => {
                let element = self.shape.element_name(name, offset / size);
                format!("{element} + {rest} byte{}", if rest == 1 { "" } else { "s" })
            }
        }
    }
}

impl Session {
    pub(in crate::view) fn row_of_pc(&self, pc: u64) -> Option<usize> {
        self.rows.row_of(CodeAddress::of_pc(pc))
    }

    /// In the editor's text.
    pub(in crate::view) fn line_of(&self, site: CodeAddress) -> Option<u32> {
        self.code.as_ref().ok()?.line_of(site)
    }

    /// "a.hip:7", else "line 14" of the assembly, else the offset that the listing shows.
    pub(in crate::view) fn whereabouts(&self, site: CodeAddress) -> String {
        if let Some(place) = self.place_of(site) {
            return place.label;
        }
        let line = self.line_of(site).or(self.handler_line(site)).map(|line| format!("line {line}"));
        let is_code =
            self.rows.row_of(site).is_some() || self.debugger().is_ok_and(|it| is_code(it.machine(), site.pc()));
        match (line, site.part) {
            (Some(line), CodePart::Program) => line,
            (Some(line), CodePart::Handler) => line + OF_HANDLER,
            (None, _) if is_code => offset_of(site),
            (None, _) => format!("{:#x}", site.pc()),
        }
    }
}

const OF_HANDLER: &str = " of the trap handler";

pub fn is_code(machine: &Machine, address: u64) -> bool {
    machine.region_at(address).is_some_and(|region| region.kind == RegionKind::Code)
}

/// "offset 17A0", in the digits that the listing shows.
fn offset_of(site: CodeAddress) -> String {
    format!("offset {:04X}{}", site.address, if site.part == CodePart::Handler { OF_HANDLER } else { "" })
}

fn parse_offset(text: &str) -> Option<u64> {
    let text = text.trim().strip_prefix("offset ")?;
    let (digits, part) = text.strip_suffix(OF_HANDLER).map_or((text, CodePart::Program), |it| (it, CodePart::Handler));
    Some(CodeAddress { part, address: u64::from_str_radix(digits.trim_start_matches("0x"), 16).ok()? }.pc())
}

impl MemoryRegion<'_> {
    pub fn view(self, machine: &Machine) -> RegionView {
        let region = if let Self::Global(region) = self { Some(region) } else { None };
        let buffer = region.filter(|region| region.kind == RegionKind::Buffer);
        RegionView {
            id: self.id(),
            label: self.name().into(),
            address: region.map(|region| format!("{:#x}", region.address)).unwrap_or_default(),
            listed_from: region
                .filter(|it| it.kind == RegionKind::Code)
                .map(|it| CodeAddress::of_pc(it.address).address),
            bytes: self.size(machine),
            bytes_a_lane: matches!(self, Self::Scratch(_)).then(|| machine.scratch_bytes()),
            format: buffer.and_then(|buffer| NumberFormat::from_label(buffer.element.name())).unwrap_or_default(),
            shape: buffer.map(|buffer| buffer.shape()).unwrap_or_default(),
            is_buffer: buffer.is_some(),
            is_main: region.is_none_or(|region| matches!(region.kind, RegionKind::Buffer | RegionKind::Arguments)),
            ..RegionView::default()
        }
    }
}

/// "v2 in lane 17", "out[17]", "LDS + 0x44".
pub fn label_of(machine: &Machine, location: Location) -> String {
    match location {
        Location::Register { registers, lane: Some(lane), .. } => format!("{registers} in lane {lane}"),
        Location::Register { registers, .. } => registers.to_string(),
        Location::Global { address, .. } => pointer(machine, address).unwrap_or_else(|| format!("{address:#x}")),
        _ => MemoryRegion::of(machine, location)
            .map(|(area, offset)| area.view(machine).name_at(offset))
            .unwrap_or_default(),
    }
}

/// The name of an address in a region or just past its end, where loops stop.
pub fn pointer(machine: &Machine, address: u64) -> Option<String> {
    let region = machine.region_at(address).or_else(|| machine.region_at(address.checked_sub(1)?))?;
    Some(match region.kind {
        RegionKind::Code => offset_of(CodeAddress::of_pc(address)),
        kind if kind != RegionKind::Buffer && address == region.address => region.name.to_string(),
        _ => MemoryRegion::Global(region).view(machine).name_at(address - region.address),
    })
}

/// Reads what [`pointer`] writes, a region's name alone, or its name plus a number of bytes.
pub fn parse_pointer(machine: &Machine, text: &str) -> Option<u64> {
    if let Some(pc) = parse_offset(text) {
        return Some(pc);
    }
    let number = |text: &str| Numbers::new(NumberFormat::U64, machine.isa().family()).parse_packed(text, 8).ok();
    let region = |name: &str| machine.regions().find(|region| *region.name == *name.trim());
    let (start, bytes) = text.rsplit_once('+').unwrap_or((text, "0"));
    let bytes = number(bytes.trim().trim_end_matches("bytes").trim_end_matches("byte"))?;
    let element = || {
        let (name, index) = start.trim().strip_suffix(']')?.rsplit_once('[')?;
        let region = region(name).filter(|region| region.kind == RegionKind::Buffer)?;
        let index = region.shape().index(&index.split(',').map(number).collect::<Option<Vec<_>>>()?)?;
        Some(region.address.wrapping_add(index.wrapping_mul(region.element.size() as u64)))
    };
    Some(region(start).map(|region| region.address).or_else(element)?.wrapping_add(bytes))
}

/// The type that the launch gives to a location in one of its buffers.
pub fn element_format(machine: &Machine, location: Location) -> Option<NumberFormat> {
    let view = MemoryRegion::of(machine, location)?.0.view(machine);
    view.is_buffer.then_some(view.format)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_element_is_named_in_its_shape() {
        let session = Session::with("s_endpgm", "gfx900", r#"{"buffers": [{"name": "x", "shape": [4, 32]}]}"#);
        let machine = session.debugger().unwrap().machine();
        let address = parse_pointer(machine, "x").unwrap() + 4 * (3 * 32 + 17);
        assert_eq!(label_of(machine, Location::Global { address, size: 4 }), "x[3, 17]");
        assert_eq!(
            ["x[3, 17]", "x[113]", "x[0, 32]"].map(|it| parse_pointer(machine, it)),
            [Some(address), Some(address), None]
        );
    }

    #[test]
    fn an_element_has_one_name_which_reads_back() {
        let session = Session::with("s_endpgm", "gfx900", r#"{"buffers": [{"name": "x", "type": "f64", "count": 4}]}"#);
        let machine = session.debugger().unwrap().machine();
        let base = parse_pointer(machine, "x").unwrap();
        for (offset, name) in [(0, "x[0]"), (16, "x[2]"), (17, "x[2] + 1 byte"), (20, "x[2] + 4 bytes"), (32, "x[4]")] {
            assert_eq!(label_of(machine, Location::Global { address: base + offset, size: 1 }), name);
            assert_eq!(parse_pointer(machine, name), Some(base + offset));
        }
        assert_eq!(parse_pointer(machine, "x + 0x10"), Some(base + 16));
    }
}
