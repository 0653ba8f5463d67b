//! Registers that were pasted, not run: a crash dump's, or a few values typed in.

use crate::api::{CodeAddress, CodePart};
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

    /// The instruction that the dump marks as its wave's next.
    pub(in crate::view) fn dump_site(&self) -> Option<CodeAddress> {
        let line = self.opened.input.as_ref().ok()?.dump_extent().stop_line?;
        let address = self.code().ok()?.program().lines.iter().find(|it| it.line == line)?.address;
        Some(CodeAddress { part: CodePart::Program, address })
    }

    pub(in crate::view) fn dump_message(&self) -> Option<String> {
        let place = self.whereabouts(self.dump().and(self.dump_site())?);
        Some(format!("The dump's wave stopped at {place}. A step starts a new wave at the first instruction."))
    }

    pub(in crate::view) fn dump_note(&self) -> Option<String> {
        let waves = Some(self.opened.input.as_ref().ok()?.dump_extent().waves).filter(|&waves| waves > 1)?;
        Some(format!("This dump has {waves} waves, and the first is shown. To see another, delete those above it."))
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

    /// The numbered registers of one kind, each with its type and its lanes. A 64-bit type takes in the next register.
    fn rows(self, is_scalar: bool, request: &GetRegisters) -> Vec<(Registers, RegisterType, Vec<u64>)> {
        let hex = RegisterType::Common(NumberFormat::Hex);
        let row = |dumped: &DumpedRegister| {
            let low: Registers = dumped.name.parse().ok().filter(|it: &Registers| it.name().is_none())?;
            let ty = RegisterType::at(low, |it| request.choice(it).or(request.common_type(it)).unwrap_or(hex));
            let high = ty.registers(low).each().nth(1).and_then(|high| self.values(&high.to_string()));
            let highs = high.into_iter().flatten().chain(std::iter::repeat(0));
            let values = dumped.values.iter().zip(highs).map(|(low, high)| low | high << 32).collect();
            let is_shown = !is_scalar || ty != RegisterType::HighHalf;
            ((low.file == File::Scalar) == is_scalar && is_shown).then_some((low, ty, values))
        };
        self.0.iter().filter_map(row).collect()
    }

    pub fn registers_view(self, isa: Isa, request: &GetRegisters) -> RegistersView {
        let show = |ty: RegisterType, bits| {
            Numbers::new(ty.format(), isa.family()).show_packed(bits, ty.format().bytes().max(4))
        };
        let scalar = |name, ty, value| {
            let register = RegisterName::plain(name, ty);
            ScalarView { register, value, pointer: None, code: None, just_written: false }
        };
        let is_special = |it: &&DumpedRegister| it.name.parse::<Registers>().ok().is_none_or(|it| it.name().is_some());
        let special = |it: &DumpedRegister| {
            let value = format!("{:08x}", it.values.first()?);
            Some(scalar(it.name.clone(), RegisterType::Common(NumberFormat::Hex64), value))
        };
        let numbered = |(it, ty, values): (Registers, RegisterType, Vec<u64>)| {
            Some(scalar(ty.registers(it).to_string(), ty, show(ty, *values.first()?)))
        };

        let vectors = self.rows(false, request);
        let lane_count = vectors.iter().map(|row| row.2.len().next_multiple_of(32)).max().unwrap_or(isa.wave().lanes());
        let lane_count = lane_count.min(64) as u32;
        let vector = |(register, ty, values): &(Registers, RegisterType, Vec<u64>)| {
            let lanes = request.lanes.start..request.lanes.end.min(lane_count);
            let value = |lane| values.get(lane as usize).map_or("·".into(), |&bits| show(*ty, bits));
            VectorView {
                register: RegisterName::plain(register.to_string(), *ty),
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
            scalars: self.rows(true, request).into_iter().filter_map(numbered).collect(),
            vector_count: vectors.len(),
            vectors: vectors.iter().take(request.rows.end).skip(request.rows.start).map(vector).collect(),
            ..RegistersView::default()
        }
    }
}
