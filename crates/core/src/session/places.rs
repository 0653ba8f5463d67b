//! Between the machine's addresses and values, and the rows, regions and names that the user sees.

use super::Session;
use super::numbers::Numbers;
use super::protocol::{Failure, Format, Place, RegionView};
use super::rows::{Part, Site};
use crate::debugger::{Debugger, Spot};
use crate::isa::{File, Registers};
use crate::machine::{CODE_BASE, HANDLER_BASE, Machine, Region, RegionKind};

impl Site {
    pub fn of_pc(pc: u64) -> Self {
        let (part, base) = if pc >= HANDLER_BASE { (Part::Handler, HANDLER_BASE) } else { (Part::Program, CODE_BASE) };
        Self { part, address: pc.wrapping_sub(base) }
    }

    pub fn pc(self) -> u64 {
        self.address.wrapping_add(if self.part == Part::Handler { HANDLER_BASE } else { CODE_BASE })
    }
}

impl Session {
    pub(super) fn row_of_pc(&self, pc: u64) -> Option<usize> {
        self.rows.row_of(Site::of_pc(pc))
    }

    /// In the editor's text.
    pub(super) fn line_of(&self, site: Site) -> Option<u32> {
        self.code.as_ref().ok().filter(|_| site.part == Part::Program)?.program().line_at(site.address)
    }

    /// "line 14", else the offset that the listing shows.
    pub(super) fn whereabouts(&self, site: Site) -> String {
        let line = self.line_of(site).or(self.handler_line(site)).map(|line| format!("line {line}"));
        let offset = || Some(format!("offset {}", self.rows.view(self.rows.row_of(site)?)?.address));
        match (line.or_else(offset), site.part) {
            (Some(place), Part::Program) => place,
            (Some(place), Part::Handler) => format!("{place} of the trap handler"),
            (None, _) => format!("{:#x}", site.pc()),
        }
    }
}

/// What the Memory panel can show.
#[derive(Clone, Copy)]
pub enum Area<'a> {
    Global(&'a Region),
    /// That of this wave's workgroup.
    Lds(u64),
    /// This wave's, one lane's after another's.
    Scratch(u64),
}

impl<'a> Area<'a> {
    /// The launch's buffers first.
    pub fn all(debugger: &'a Debugger) -> impl Iterator<Item = Self> {
        use RegionKind::*;
        let (machine, wave) = (debugger.machine(), debugger.followed());
        let of_kind = |kind| machine.regions().filter(move |region| region.kind == kind).map(Self::Global);
        let own = [Self::Lds(wave), Self::Scratch(wave)].into_iter().filter(|area| area.size(machine) > 0);
        let rest = [Variables, Constants, Runtime, Code].into_iter().flat_map(of_kind);
        of_kind(Buffer).chain(of_kind(Arguments)).chain(own).chain(rest)
    }

    pub fn by_id(debugger: &'a Debugger, id: &str) -> Result<Self, Failure> {
        Self::all(debugger).find(|area| area.id() == id).ok_or_else(|| format!("This launch has no `{id}`.").into())
    }

    /// The area of a spot in memory, and its offset there.
    pub fn of(machine: &'a Machine, spot: Spot) -> Option<(Self, u64)> {
        Some(match spot {
            Spot::Register { .. } => return None,
            Spot::Global { address, .. } => {
                machine.region_at(address).map(|region| (Self::Global(region), address - region.address))?
            }
            Spot::Lds { wave, offset, .. } => (Self::Lds(wave), offset.into()),
            Spot::Scratch { wave, lane, offset, .. } => {
                (Self::Scratch(wave), u64::from(lane) * u64::from(machine.scratch_bytes()) + u64::from(offset))
            }
        })
    }

    /// A buffer's is its name. The others have a prefix, so that no buffer hides them.
    pub fn id(self) -> String {
        match self {
            Self::Global(region) if region.kind == RegionKind::Buffer => region.name.to_string(),
            Self::Global(region) => format!("@{}", region.name),
            Self::Lds(_) => "@lds".into(),
            Self::Scratch(_) => "@scratch".into(),
        }
    }

    pub fn name(self) -> &'a str {
        match self {
            Self::Global(region) => &region.name,
            Self::Lds(_) => "LDS",
            Self::Scratch(_) => "scratch",
        }
    }

    pub fn size(self, machine: &Machine) -> u64 {
        match self {
            Self::Global(region) => region.size,
            Self::Lds(_) => machine.lds_bytes().into(),
            Self::Scratch(_) => u64::from(machine.scratch_bytes()) * machine.isa().wave().lanes() as u64,
        }
    }

    pub fn view(self, machine: &Machine) -> RegionView {
        let region = if let Self::Global(region) = self { Some(region) } else { None };
        let buffer = region.filter(|region| region.kind == RegionKind::Buffer);
        RegionView {
            id: self.id(),
            label: self.name().into(),
            address: region.map(|region| format!("{:#x}", region.address)).unwrap_or_default(),
            bytes: self.size(machine),
            bytes_a_lane: matches!(self, Self::Scratch(_)).then(|| machine.scratch_bytes()),
            format: buffer.and_then(|buffer| Format::from_label(buffer.element.name())).unwrap_or_default(),
            is_buffer: buffer.is_some(),
            is_main: region.is_none_or(|region| matches!(region.kind, RegionKind::Buffer | RegionKind::Arguments)),
            last_access: None,
        }
    }

    /// `offset` must be inside the area.
    pub fn spot(self, machine: &Machine, offset: u64, size: u32) -> Spot {
        let (size, per_lane) = (size.min(8) as u8, u64::from(machine.scratch_bytes()).max(1));
        match self {
            Self::Global(region) => Spot::Global { address: region.address + offset, size },
            Self::Lds(wave) => Spot::Lds { wave, offset: offset as u32, size },
            Self::Scratch(wave) => {
                Spot::Scratch { wave, lane: (offset / per_lane) as u8, offset: (offset % per_lane) as u32, size }
            }
        }
    }
}

pub fn spot_of(debugger: &Debugger, place: &Place) -> Result<Spot, Failure> {
    let machine = debugger.machine();
    match *place {
        Place::Register { wave, ref name, lane } => {
            let registers: Registers = name.parse()?;
            let lane = lane.filter(|_| registers.file != File::Scalar);
            if wave >= machine.wave_count() || lane.is_some_and(|lane| lane as usize >= machine.isa().wave().lanes()) {
                return Err(Failure::new("This launch has no such wave or lane."));
            }
            Ok(Spot::Register { wave, registers, lane: lane.map(|lane| lane as u8) })
        }
        Place::Memory { ref region, offset, bytes } => {
            let area = Area::by_id(debugger, region)?;
            if bytes == 0 || offset.saturating_add(bytes.into()) > area.size(machine) {
                return Err(format!("{} has {} bytes.", area.name(), area.size(machine)).into());
            }
            Ok(area.spot(machine, offset, bytes))
        }
    }
}

pub fn place_of(machine: &Machine, spot: Spot) -> Option<Place> {
    if let Spot::Register { wave, registers, lane } = spot {
        return Some(Place::Register { wave, name: registers.to_string(), lane: lane.map(u32::from) });
    }
    Area::of(machine, spot).map(|(area, offset)| Place::Memory { region: area.id(), offset, bytes: spot.size() })
}

/// "v2 in lane 17", "out[17]", "LDS + 68".
pub fn label_of(machine: &Machine, spot: Spot) -> String {
    match spot {
        Spot::Register { registers, lane: Some(lane), .. } => format!("{registers} in lane {lane}"),
        Spot::Register { registers, .. } => registers.to_string(),
        Spot::Global { address, .. } => pointer(machine, address).unwrap_or_else(|| format!("{address:#x}")),
        _ => Area::of(machine, spot).map(|(area, offset)| area.view(machine).name_at(offset)).unwrap_or_default(),
    }
}

/// The name of an address in a region or just past its end, where loops stop. Code counts in hex, as the listing does.
pub fn pointer(machine: &Machine, address: u64) -> Option<String> {
    let region = machine.region_at(address).or_else(|| machine.region_at(address.checked_sub(1)?))?;
    let offset = address - region.address;
    Some(match region.kind {
        RegionKind::Code => format!("{} + {offset:#x}", region.name),
        _ => Area::Global(region).view(machine).name_at(offset),
    })
}

/// Reads what [`pointer`] writes, a region's name alone, or its name plus a number of bytes.
pub fn parse_pointer(machine: &Machine, text: &str) -> Option<u64> {
    let number = |text: &str| Numbers::new(Format::U64, machine.isa().family()).parse_packed(text, 8).ok();
    let region = |name: &str| machine.regions().find(|region| *region.name == *name.trim());
    let (start, bytes) = text.rsplit_once('+').unwrap_or((text, "0"));
    let bytes = number(bytes.trim().trim_end_matches("bytes").trim_end_matches("byte"))?;
    let element = || {
        let (name, index) = start.trim().strip_suffix(']')?.rsplit_once('[')?;
        let region = region(name).filter(|region| region.kind == RegionKind::Buffer)?;
        Some(region.address.wrapping_add(number(index)?.wrapping_mul(region.element.size() as u64)))
    };
    Some(region(start).map(|region| region.address).or_else(element)?.wrapping_add(bytes))
}

/// The type that the launch gives to a spot in one of its buffers.
pub fn element_format(machine: &Machine, spot: Spot) -> Option<Format> {
    let view = Area::of(machine, spot)?.0.view(machine);
    view.is_buffer.then_some(view.format)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_element_has_one_name_which_reads_back() {
        let session = Session::with("s_endpgm", "gfx900", r#"{"buffers": [{"name": "x", "type": "f64", "count": 4}]}"#);
        let machine = session.debugger().unwrap().machine();
        let base = parse_pointer(machine, "x").unwrap();
        for (offset, name) in [(0, "x[0]"), (16, "x[2]"), (17, "x[2] + 1 byte"), (20, "x[2] + 4 bytes"), (32, "x[4]")] {
            assert_eq!(label_of(machine, Spot::Global { address: base + offset, size: 1 }), name);
            assert_eq!(parse_pointer(machine, name), Some(base + offset));
        }
        assert_eq!(parse_pointer(machine, "x + 0x10"), Some(base + 16));
    }
}
