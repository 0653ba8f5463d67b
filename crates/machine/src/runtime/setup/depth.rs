//! Whether a kernel's waves get the workgroup's id in z in the upper half of `ttmp7`, from gfx12 on.
//!
//! Hardware puts it there even if the descriptor does not enable it, and AITER's kernels rely on that. LLVM assumes the
//! opposite, and reads all of `ttmp7` as the id in y. So a kernel that does not enable z gets it if it looks for it.

use wavestep_code::isa::info::Flags;
use wavestep_code::isa::{Instruction, Isa, Registers, Role, scalar};
use wavestep_code::object::descriptor::{WORKGROUP_ID_Y, WORKGROUP_ID_Z};
use wavestep_code::object::{Kernel, Program};

const TTMP7: Registers = Registers::scalar(scalar::TTMP0 + 7, 1);

pub fn takes_id_in_z(program: &Program, kernel: &Kernel, isa: Isa) -> bool {
    let takes_z = |instruction: Instruction| match kernel.descriptor.has(WORKGROUP_ID_Y) {
        true => extracts_upper_half(&instruction),
        // A compiler reads it only after enabling one of the two.
        false => instruction.accesses(0).any(|it| it.reads && it.registers.overlaps(TTMP7)),
    };
    kernel.descriptor.has(WORKGROUP_ID_Z) || instructions(program, kernel, isa).any(takes_z)
}

fn extracts_upper_half(instruction: &Instruction) -> bool {
    instruction.is(Flags::SHIFTS_DOWN)
        && instruction.operand(Role::Src0).and_then(|source| source.registers()) == Some(TTMP7)
        && instruction.operand(Role::Src1).and_then(|count| count.constant()).is_some_and(|count| count & 31 == 16)
}

fn instructions(program: &Program, kernel: &Kernel, isa: Isa) -> impl Iterator<Item = Instruction> {
    let (code, range) = (program.bytes_at(kernel.entry), program.function_range(kernel.entry));
    let mut code = &code[..code.len().min((range.end - range.start) as usize)];
    let next = move || {
        let decoded = (!code.is_empty()).then(|| isa.decode(code).ok())?;
        code = code.get(decoded.map_or(4, |instruction| instruction.size())..).unwrap_or_default();
        Some(decoded)
    };
    std::iter::from_fn(next).flatten()
}
