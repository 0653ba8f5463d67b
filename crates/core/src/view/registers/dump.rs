//! Registers that were pasted, not run: a crash dump's, or a few values typed in.

use crate::input::DumpedRegister;
use crate::isa::{File, Isa, Registers, Target};
use crate::view::common::numbers::Numbers;
use crate::view::*;

/// For decoding when neither the user nor the input has named a target.
const FALLBACK_TARGET: &str = "gfx942";

#[derive(Clone, Copy)]
pub struct Dump<'a>(pub &'a [DumpedRegister]);

impl Session {
    /// The source's dump. It gives way to the wave once the dump's code is stepped.
    pub(in crate::view) fn dump(&self) -> Option<Dump<'_>> {
        let registers = self.opened.input.as_ref().ok()?.registers();
        let has_run = self.debugger().is_ok_and(|debugger| debugger.step() > 0);
        (!registers.is_empty() && !has_run).then_some(Dump(registers))
    }

    pub(in crate::view) fn refuse_dump(&self) -> Result<(), Failure> {
        self.dump()
            .map_or(Ok(()), |_| Err(Failure::new("These registers are the crash dump's: edit them in the source.")))
    }

    /// The target to decode registers and descriptors for, even with no program.
    pub(in crate::view) fn isa(&self) -> Isa {
        let source = &self.document.source;
        let chosen = source.target.or(self.opened.named_targets().first().copied());
        let target: Target = chosen.unwrap_or_else(|| FALLBACK_TARGET.parse().expect("it is a processor's name"));
        let wave = source.wave.filter(|&wave| target.supports(wave)).unwrap_or(target.default_wave());
        let of_code = self.code.as_ref().ok().and_then(|code| code.program().isa().ok());
        of_code.unwrap_or_else(|| Isa::new(target, wave).expect("the target has this wave size"))
    }
}

impl Dump<'_> {
    fn values(self, name: &str) -> Option<Vec<u64>> {
        self.0.iter().find(|register| register.name == name).map(|register| register.values.clone())
    }

    pub fn value(self, name: &str) -> Option<u64> {
        self.values(name)?.first().copied()
    }

    /// A lane mask, given whole or in halves.
    fn mask(self, name: &str) -> Option<u64> {
        let half = |suffix| self.value(&format!("{name}_{suffix}"));
        self.value(name).or_else(|| Some(half("lo")? | half("hi").unwrap_or(0) << 32))
    }

    /// The numbered registers of one kind with their lanes. A 64-bit format has a row for each pair.
    fn rows(self, is_scalar: bool, format: NumberFormat) -> Vec<(Registers, Vec<u64>)> {
        let count = format.bytes().div_ceil(4) as u16;
        let row = |dumped: &DumpedRegister| {
            let low: Registers = dumped.name.parse().ok().filter(|it: &Registers| it.name().is_none())?;
            let high =
                (count == 2).then(|| self.values(&Registers { first: low.first + 1, ..low }.to_string())).flatten();
            let highs = high.into_iter().flatten().chain(std::iter::repeat(0));
            let values = dumped.values.iter().zip(highs).map(|(low, high)| low | high << 32).collect();
            ((low.file == File::Scalar) == is_scalar && low.first.is_multiple_of(count))
                .then_some((Registers { count, ..low }, values))
        };
        self.0.iter().filter_map(row).collect()
    }

    pub fn registers_view(self, isa: Isa, request: &GetRegisters) -> RegistersView {
        let numbers = Numbers::new(request.format, isa.family());
        let show = |registers: Registers, bits| numbers.show_packed(bits, 4 * u32::from(registers.count));
        let named = |name: String| RegisterName { name, ..RegisterName::default() };
        let scalar = |name, value| ScalarView { register: named(name), value, pointer: None, just_written: false };
        let is_special = |it: &&DumpedRegister| it.name.parse::<Registers>().ok().is_none_or(|it| it.name().is_some());
        let special = |it: &DumpedRegister| Some(scalar(it.name.clone(), format!("{:08x}", it.values.first()?)));
        let numbered = |(it, values): (Registers, Vec<u64>)| Some(scalar(it.to_string(), show(it, *values.first()?)));

        let vectors = self.rows(false, request.format);
        let lane_count = vectors.iter().map(|row| row.1.len().next_multiple_of(32)).max().unwrap_or(isa.wave().lanes());
        let lane_count = lane_count.min(64) as u32;
        let vector = |(registers, values): &(Registers, Vec<u64>)| {
            let lanes = request.lanes.start..request.lanes.end.min(lane_count);
            let value = |lane| values.get(lane as usize).map_or("·".into(), |&bits| show(*registers, bits));
            VectorView {
                register: named(registers.to_string()),
                values: lanes.map(value).collect(),
                pointers: Vec::new(),
                just_written: 0,
                watched: 0,
            }
        };
        RegistersView {
            is_dump: true,
            lane_count,
            exec: self.mask("exec").unwrap_or(u64::MAX),
            vcc: self.mask("vcc").unwrap_or(0),
            specials: self.0.iter().filter(is_special).filter_map(special).collect(),
            scalars: self.rows(true, request.format).into_iter().filter_map(numbered).collect(),
            vector_count: vectors.len(),
            vectors: vectors.iter().take(request.rows.end).skip(request.rows.start).map(vector).collect(),
            ..RegistersView::default()
        }
    }
}
