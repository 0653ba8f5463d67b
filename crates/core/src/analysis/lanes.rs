//! Which lanes an instruction writes, and which lane it takes each one's data from.
//!
//! The emulator already knows that, so it is asked: a probe with the same lane pattern runs on registers that hold
//! their own lanes' numbers.

use super::instruction_info::{InstructionInfo, Unit, Use};
use crate::isa::info::{Class, Flags};
use crate::isa::{Extension, Field, File, Instruction, Registers, Role, scalar};
use crate::machine::registers::RegisterFile;
use crate::machine::vector::dpp_source;
use crate::machine::{MemoryAccess, ShadowExecution, Transpose, Wave};
use crate::syntax::instruction::parse_plain;

/// The lane that `v_writelane` writes, or that `v_readlane` or `v_readfirstlane` reads.
pub fn selected_lane(instruction: &Instruction, wave: &Wave) -> Option<u8> {
    let select = match instruction.class() {
        Class::ReadFirstLane => wave.registers.exec().trailing_zeros().into(),
        Class::ReadLane | Class::WriteLane => {
            let operand = instruction.operand(Role::Src1)?;
            operand.registers().map(|registers| wave.value(registers, 0)).or(operand.constant())?
        }
        _ => return None,
    };
    Some((select % wave.registers.lane_count() as u64) as u8)
}

/// The lanes whose VGPRs the wave's next instruction may read or write.
#[inline]
pub fn touched_lanes(inst: &InstructionInfo, wave: &Wave) -> u64 {
    match inst.crosses_lanes {
        true => selected_lane(&inst.instruction, wave).map_or(u64::MAX, |lane| 1 << lane),
        false => wave.registers.exec(),
    }
}

/// The lanes of one of its results that the wave's next instruction writes. A scalar register has lane 0 only.
pub fn written_lanes(inst: &InstructionInfo, result: &Use, wave: &Wave) -> u64 {
    match Router::new(inst) {
        Some(router) => router.routes(inst, &wave.registers).written(result),
        None if inst.is(Flags::CONDITIONAL) => wave.registers.scalar[usize::from(scalar::SCC)].into(),
        None if result.is_vector() => touched_lanes(inst, wave),
        None => 1,
    }
}

/// Where one lane of a result gets its data.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Route {
    /// It is not written.
    Kept,
    /// It has no lane to read, and takes 0.
    Zero,
    From(Role, u8),
}

/// The probe for DPP, `v_permlane`, a swizzle or a permute.
pub struct Router {
    probe: Instruction,
    shadow: ShadowExecution,
    /// The operand that moves, its stand-in in the probe, and the VGPR operand that says where, if there is one.
    data: Role,
    probed: Role,
    selector: Option<Role>,
}

impl Router {
    pub fn new(inst: &InstructionInfo) -> Option<Self> {
        let is_vector = |role: &Role| inst.get(*role).is_some_and(Use::is_vector);
        let (data, selector) = match inst.instruction.extension() {
            Extension::Dpp16 | Extension::Dpp8 => {
                let router = Self::with(dpp_move(&inst.instruction)?, Role::Src0, None)?;
                return Some(Self { data: dpp_source(&inst.instruction), ..router });
            }
            _ if inst.is_exchange() && is_vector(&Role::Data) => (Role::Data, Some(Role::Address)),
            _ if inst.is_exchange() => (Role::Address, None),
            _ if inst.class() == Class::Permlane => (Role::Src0, Some(Role::Src1)),
            _ => return None,
        };
        // The operands may be one register, so each gets its own. A field that can only name a VGPR drops the 256.
        let selector = selector.filter(is_vector);
        let mut probe = inst.instruction;
        for (role, number) in [Role::Dst, data].into_iter().chain(selector).zip(256..) {
            probe = probe.with_field(probe.operand(role)?.field, number);
        }
        Self::with(probe, data, selector)
    }

    fn with(probe: Instruction, data: Role, selector: Option<Role>) -> Option<Self> {
        Some(Self { shadow: ShadowExecution::new(probe.isa(), &probe)?, probe, data, probed: data, selector })
    }

    /// For the instruction that this was made of, when it is about to run on `real`.
    pub fn routes(&self, inst: &InstructionInfo, real: &RegisterFile) -> Routes {
        let mut file = RegisterFile::new(self.probe.isa());
        (file.scalar, file.privileged) = (real.scalar, real.privileged);
        let place = |role| self.probe.operand(role).and_then(|operand| operand.registers());
        let sides = [Role::Dst, self.probed].map(|role| place(role).unwrap_or(Registers::vector(0, 1)));
        let tag = |side: usize, lane: usize| (1 + 64 * side + lane) as u32;
        for (side, registers) in sides.into_iter().enumerate() {
            let lanes = file.lanes_mut(registers.file, registers.first).iter_mut().enumerate();
            lanes.for_each(|(lane, value)| *value = tag(side, lane));
        }
        if let Some((to, from)) = self.selector.and_then(|role| place(role).zip(inst.get(role))) {
            file.lanes_mut(to.file, to.first).copy_from_slice(real.lanes(from.registers.file, from.registers.first));
        }
        self.shadow.run(&mut file);
        let route = |side: usize, lane: usize| match file.lanes(sides[side].file, sides[side].first).get(lane) {
            Some(0) => Route::Zero,
            Some(&found) if found != tag(side, lane) => {
                Route::From(if found < tag(1, 0) { Role::Dst } else { self.data }, ((found - 1) % 64) as u8)
            }
            _ => Route::Kept,
        };
        let sides = [0, 1].map(|side| std::array::from_fn(|lane| route(side, lane)));
        Routes { data: self.data, is_push: inst.class() == Class::Permute, sides }
    }
}

/// A move from v1 to v0 with an instruction's DPP.
fn dpp_move(instruction: &Instruction) -> Option<Instruction> {
    let (pattern, fields): (_, &[_]) = match instruction.extension() {
        Extension::Dpp8 => (format!("dpp8:[0,0,0,0,0,0,0,0] fi:{}", instruction.modifier(Field::Fi)), &[Field::Dpp8]),
        _ => ("row_mirror".into(), &[Field::DppCtrl, Field::RowMask, Field::BankMask, Field::BoundCtrl, Field::Fi]),
    };
    let template = parse_plain(instruction.isa(), &format!("v_mov_b32_dpp v0, v1 {pattern}")).ok()?;
    Some(fields.iter().fold(template, |probe, &field| probe.with_field(field, instruction.modifier(field))))
}

/// What one run of an instruction does with each lane.
pub struct Routes {
    data: Role,
    /// Whether the lane that sends the data names the one that gets it.
    is_push: bool,
    /// Of the destination, and of the data operand, which a swap writes as well.
    sides: [[Route; 64]; 2],
}

impl Routes {
    fn of(&self, result: &Use) -> &[Route; 64] {
        &self.sides[usize::from(result.is(self.data))]
    }

    pub fn written(&self, result: &Use) -> u64 {
        let lanes = (0..64).filter(|&lane| self.of(result)[lane] != Route::Kept);
        if result.is_vector() { lanes.fold(0, |mask, lane| mask | 1 << lane) } else { 1 }
    }

    /// The lane of a vector input that one lane of a result depends on, if any.
    pub fn source_lane(&self, inst: &InstructionInfo, [input, result]: [&Use; 2], lane: u8) -> Option<u8> {
        let is_swap = inst.get(self.data).is_some_and(|data| data.writes);
        match self.of(result)[usize::from(lane)] {
            Route::From(role, from) if input.is(role) || self.is_push && !input.is(Role::Dst) => Some(from),
            Route::Kept => (input.role == result.role).then_some(lane),
            _ if is_swap || self.is_push || input.is(self.data) => None,
            // The old value of the destination counts only as an accumulator.
            _ if input.is(Role::Dst) && !inst.is(Flags::ACCUMULATES) => None,
            _ => Some(lane),
        }
    }
}

/// What a transposing load makes of some value for each of its accesses.
pub struct Transposed {
    transpose: Transpose,
    loaded: [u128; 64],
    /// How many lanes load, and how many registers each lane gets.
    loading: usize,
    registers: usize,
}

impl Transposed {
    /// `None` for any other instruction.
    pub fn new(
        inst: &InstructionInfo,
        accesses: &[MemoryAccess],
        value: &dyn Fn(&MemoryAccess) -> u32,
    ) -> Option<Self> {
        let transpose = (inst.unit != Unit::VectorAlu).then(|| Transpose::by_name(inst.instruction.name()))??;
        let result = inst.get(Role::Dst).filter(|it| it.registers.file != File::Scalar)?.registers;
        let mut loaded = [0; 64];
        for of_lane in accesses.chunk_by(|a, b| a.lane == b.lane) {
            let join = |high: u128, it: &MemoryAccess| high << (8 * it.size) | u128::from(value(it));
            loaded[usize::from(of_lane[0].lane?)] = of_lane.iter().rev().fold(0, join);
        }
        let is_halved = 4 * u32::from(result.count) < transpose.bytes();
        let loading = if is_halved { 32 } else { inst.instruction.isa().wave().lanes() };
        Some(Self { transpose, loaded, loading, registers: result.count.into() })
    }

    /// One lane of the result's register `index`.
    pub fn dword(&self, index: u16, lane: usize) -> u32 {
        let index = lane / self.loading * self.registers + usize::from(index);
        (self.transpose.column(lane % self.loading, &self.loaded) >> (32 * index)) as u32
    }

    /// Sets, in what each lane loaded, the bits that become these bits of [`Self::dword`].
    pub fn mark_sources(&self, index: u16, lane: usize, bits: u32, loaded: &mut [u128; 64]) {
        let index = lane / self.loading * self.registers + usize::from(index);
        self.transpose.mark_sources(lane % self.loading, u128::from(bits) << (32 * index), loaded);
    }
}
