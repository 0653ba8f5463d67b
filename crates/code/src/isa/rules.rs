//! Rules that concern several operands or modifiers at once. The assembler refuses an instruction that breaks one, and
//! a listing marks it.

use super::info::{self, Flags};
use super::spec::{Immediate, Kind, Style};
use super::{Family, Field, File, Format, Instruction, Operand, Registers, Role, Special, Type, Value, scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Violation {
    #[error("it reads more SGPRs and literals than the constant bus carries ({0})")]
    ConstantBus(usize),
    #[error("the {0} operands of the two halves lie in the same VGPR bank")]
    Bank(&'static str),
    #[error("the two halves write the same register")]
    SameDestination,
    #[error("the accumulator must be the destination itself, or not overlap it")]
    PartialAccumulator,
    #[error("`{}` has a value that this instruction does not take on this target", .0.name())]
    Value(Field),
    #[error("{0}")]
    Other(&'static str),
}

impl Violation {
    pub fn cure(self) -> Option<&'static str> {
        match self {
            Self::ConstantBus(_) => Some("move one of them to a VGPR first"),
            Self::Bank(_) => Some("a VGPR's bank is its number modulo 4, and for src2 in VOPD modulo 2"),
            _ => None,
        }
    }
}

impl Instruction {
    pub fn check_rules(&self) -> Result<(), Violation> {
        check(self)
    }
}

fn require(holds: bool, violation: Violation) -> Result<(), Violation> {
    if holds { Ok(()) } else { Err(violation) }
}

pub fn check(instruction: &Instruction) -> Result<(), Violation> {
    for spec in &instruction.form.shape.limited_modifiers {
        let value = spec.bits.read(instruction.bits());
        require(is_valid(instruction, spec.field, spec.style, value), Violation::Value(spec.field))?;
    }
    match instruction.format() {
        Format::Vopd => constant_bus(instruction).and_then(|()| pair(instruction)),
        Format::Image => image_rules(instruction),
        Format::Export | Format::Interp | Format::LdsDirect | Format::Sopc | Format::Sopp => immediates(instruction),
        format if format.is_vector_alu() => {
            constant_bus(instruction)?;
            overlaps(instruction)?;
            packed_scalars(instruction)?;
            immediates(instruction)
        }
        _ => Ok(()),
    }
}

/// The highest value that has a meaning, for fields that could hold more.
fn highest_value(field: Field) -> Option<u32> {
    match field {
        Field::DstSel | Field::Src0Sel | Field::Src1Sel => Some(6),
        Field::DstUnused | Field::MatrixAScaleFmt | Field::MatrixBScaleFmt => Some(2),
        Field::MatrixAFmt | Field::MatrixBFmt => Some(4),
        _ => None,
    }
}

pub fn has_invalid_values(field: Field) -> bool {
    field == Field::DppCtrl || highest_value(field).is_some()
}

fn is_valid(instruction: &Instruction, field: Field, style: Style, value: u32) -> bool {
    match highest_value(field) {
        Some(highest) if style == Style::DwordOnly => value == highest,
        Some(highest) => value <= highest,
        None => is_dpp_control(instruction.isa().family(), value) && (style != Style::RowOnly || value >> 4 == 0x15),
    }
}

fn is_dpp_control(family: Family, control: u32) -> bool {
    let features = family.features();
    match control {
        ..=0xff | 0x101..=0x10f | 0x111..=0x11f | 0x121..=0x12f | 0x140 | 0x141 => true,
        0x130 | 0x134 | 0x138 | 0x13c | 0x142 | 0x143 => features.dpp_wave_controls,
        0x150..=0x15f => features.dpp_row_share,
        0x160..=0x16f => !features.dpp_wave_controls,
        _ => false,
    }
}

fn immediates(instruction: &Instruction) -> Result<(), Violation> {
    let generation = instruction.isa().family().generation();
    for spec in &instruction.form.shape.operands {
        let Kind::Immediate(kind) = spec.kind else { continue };
        let value = spec.bits.read(instruction.bits());
        let valid = match kind {
            Immediate::Attr => value >> 2 <= 32,
            Immediate::Param => value <= 2,
            Immediate::GprIdx => value <= 15,
            Immediate::Target => match value {
                0..=8 | 12..=15 => true,
                9 | 32.. => generation < 11,
                16 | 20 => generation >= 10,
                21 | 22 => generation >= 11,
                _ => false,
            },
            _ => true,
        };
        require(valid, Violation::Value(spec.field))?;
    }
    Ok(())
}

/// What an operand puts on the constant bus, if anything. Equal values share a place.
fn bus_value(instruction: &Instruction, operand: Operand) -> Option<Value> {
    match operand.value {
        Value::Registers(Registers { file: File::Scalar, first, .. }) => {
            let selects_lane =
                first == scalar::M0 && operand.role == Role::Src1 && instruction.info().class == info::Class::WriteLane;
            (!selects_lane).then_some(operand.value)
        }
        Value::Registers(_) | Value::Special(Special::Null | Special::LdsDirect) => None,
        Value::Special(_) => Some(operand.value),
        Value::Inline(_) | Value::Immediate(_) => None,
        // A literal takes a place for each size that it is read at.
        Value::Literal(_) | Value::Literal64(_) => Some(Value::Literal(operand.dwords.into())),
    }
}

fn constant_bus(instruction: &Instruction) -> Result<(), Violation> {
    let limit = if instruction.is(Flags::NARROW_BUS) { 1 } else { instruction.isa().features().constant_bus };
    let explicit = |half: Instruction| half.form.shape.operands.iter().filter(move |spec| half.may_read_scalar(spec));
    let implicit = |half: Instruction| {
        let reads = half.form.shape.implicit.iter().filter(|access| access.reads).map(|access| access.registers);
        reads.filter(|registers| registers.first != scalar::EXEC)
    };
    // Counting candidates settles most instructions, without decoding any.
    if instruction.operations().map(|half| explicit(half).count() + implicit(half).count()).sum::<usize>() <= limit {
        return Ok(());
    }
    let mut users = Vec::new();
    for half in instruction.operations() {
        for value in explicit(half).filter_map(|spec| bus_value(&half, half.read_operand(spec, 0)?)) {
            users.extend(Some(value).filter(|value| !users.contains(value)));
        }
    }
    for registers in instruction.operations().flat_map(implicit) {
        let covers = |user: &Value| match user {
            Value::Registers(user) => user.overlaps(registers) && user.count >= registers.count,
            _ => false,
        };
        users.extend((!users.iter().any(covers)).then_some(Value::Registers(registers)));
    }
    require(users.len() <= limit, Violation::ConstantBus(limit))
}

fn registers_of(instruction: &Instruction, role: Role) -> Option<Registers> {
    instruction.operand(role)?.registers().filter(|registers| registers.file != File::Scalar)
}

fn overlaps(instruction: &Instruction) -> Result<(), Violation> {
    if instruction.is(Flags::WHOLE_ACCUMULATOR)
        && let (Some(result), Some(accumulator)) =
            (registers_of(instruction, Role::Dst), registers_of(instruction, Role::Src2))
    {
        return require(
            result.count <= 4 || result == accumulator || !result.overlaps(accumulator),
            Violation::PartialAccumulator,
        );
    }
    Ok(())
}

/// On gfx1250, packed f32 arithmetic reads only the first SGPR of a pair.
fn packed_scalars(instruction: &Instruction) -> Result<(), Violation> {
    if instruction.format() != Format::Vop3p || !instruction.isa().features().packed_f32_reads_one_sgpr {
        return Ok(());
    }
    let high = instruction.modifier(Field::OpSel) | instruction.modifier(Field::OpSelHi);
    let is_sgpr = |operand: Operand| {
        operand.ty == Type::PackedF32
            && operand.registers().is_some_and(|registers| {
                registers.file == File::Scalar && !(scalar::TTMP0..scalar::M0).contains(&registers.first)
            })
    };
    let mut sources = [Role::Src0, Role::Src1, Role::Src2].into_iter().enumerate();
    require(
        !sources.any(|(place, role)| high >> place & 1 == 1 && instruction.operand(role).is_some_and(is_sgpr)),
        Violation::Other("an SGPR source gives only its low half here, so its op_sel and op_sel_hi must be 0"),
    )
}

/// The halves of a pair read their operands in the same cycles, from different banks.
fn pair(instruction: &Instruction) -> Result<(), Violation> {
    let Some(halves) = instruction.halves() else { return Ok(()) };
    let (family, is_long) = (instruction.isa().family(), instruction.form.shape.encoding.words == 3);
    let both = |role| match halves.map(|half| bank_user(&half, role)) {
        [Some(x), Some(y)] => Some((x, y)),
        _ => None,
    };
    if let Some((x, y)) = both(Role::Dst) {
        require(!x.overlaps(y), Violation::SameDestination)?;
    }
    if is_long && halves.iter().any(|half| half.info().class == info::Class::Dot && half.is(Flags::ACCUMULATES)) {
        return Ok(());
    }
    // From gfx12 on, the second of two moves reads through the src2 port.
    if family.features().vopd_shares_sources && halves.iter().all(|half| half.is(Flags::MOVE)) {
        return Ok(());
    }
    for (role, name, banks) in
        [(Role::Src0, "src0", 4), (Role::Src1, "src1", 4), (Role::Src2, "src2", if is_long { 4 } else { 2 })]
    {
        if let Some((x, y)) = both(role) {
            let collide = x.indices().any(|x| y.indices().any(|y| (x ^ y) & (banks - 1) == 0));
            // The RDNA 4 manual lets both halves read one register. LLVM 22 knows that only of gfx1250.
            let is_shared = family.features().vopd_shares_sources && x.first == y.first;
            require(!collide || is_shared, Violation::Bank(name))?;
        }
    }
    Ok(())
}

/// An accumulator is read as src2.
fn bank_user(half: &Instruction, role: Role) -> Option<Registers> {
    let accumulator = || half.operand(Role::Dst).filter(|result| role == Role::Src2 && result.reads)?.registers();
    registers_of(half, role).or_else(accumulator)
}

fn image_rules(instruction: &Instruction) -> Result<(), Violation> {
    let channels = instruction.modifier(Field::Dmask);
    if instruction.info().memory.is_some_and(|memory| memory.atomic.is_some()) {
        require(matches!(channels, 1 | 3 | 15), Violation::Other("an image atomic's dmask is 0x1, 0x3 or 0xf"))?;
    }
    if instruction.is(Flags::GATHER) {
        require(channels.is_power_of_two(), Violation::Other("a gather's dmask has exactly one bit"))?;
    }
    let is_multisampled = instruction.modifier(Field::Dim) >= 6;
    require(
        is_multisampled || !instruction.is(Flags::MULTISAMPLED),
        Violation::Other("this instruction needs an MSAA dimension"),
    )
}
