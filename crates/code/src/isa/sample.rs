//! A valid instruction of each form, for references and tests.

use super::info::AtomicOp::{CompareSwap, FloatCompareSwap};
use super::info::{self, Flags};
use super::spec::{Class, Kind, OperandSpec, Style};
use super::{Encoder, Field, File, Form, Format, Instruction, Registers, Setting, Special, Value, image, scalar};

const ROW_CONTROL: u32 = 0x151;
const SWAP_NEIGHBOURS: u32 = 0xb1;
const MSAA: u32 = 6;

/// The next registers that no operand has yet.
struct Free {
    vector: u16,
    scalar: u16,
}

impl Free {
    fn take(&mut self, file: File, count: u16) -> Registers {
        let next = if file == File::Scalar { &mut self.scalar } else { &mut self.vector };
        let first = *next;
        *next += count.next_multiple_of(4);
        Registers { file, first, count }
    }
}

pub fn of(form: &'static Form) -> Option<Instruction> {
    let encoding = form.shape.encoding;
    let mut free = Free { vector: 0, scalar: 0 };
    if encoding.format != Format::Vopd {
        return fill(Encoder::new(form), &mut free).map(Encoder::finish);
    }
    let is_x = encoding.name.ends_with('x');
    let is_other_half =
        |other: &&Form| other.shape.encoding.words == encoding.words && other.shape.encoding.name != encoding.name;
    let other = form.shape.isa.forms("v_dual_mov_b32").iter().find(is_other_half)?;
    let (x, y) = if is_x { (form, other) } else { (other, form) };
    let first = fill(Encoder::new(x), &mut free)?;
    // Other banks than X's. Two even destinations need the longer encoding.
    free.vector += u16::from(encoding.words) - 1;
    fill(first.then(y), &mut free).map(Encoder::finish)
}

fn fill(mut encoder: Encoder, free: &mut Free) -> Option<Encoder> {
    let form = encoder.draft().form();
    for spec in &form.shape.modifiers {
        let value = match spec.field {
            Field::DppCtrl if spec.style == Style::RowOnly => ROW_CONTROL,
            Field::DppCtrl => SWAP_NEIGHBOURS,
            Field::Dmask
                if matches!(form.info.memory.and_then(|it| it.atomic), Some(CompareSwap | FloatCompareSwap)) =>
            {
                3
            }
            Field::Dmask => 1,
            Field::Dim if form.info.is(Flags::MULTISAMPLED) => MSAA,
            _ => continue,
        };
        encoder.modifier(spec, value, u32::MAX).ok()?;
    }
    for spec in &form.shape.operands {
        if spec.is_image_address() {
            let sizes = image::address_sizes(encoder.draft(), spec, false);
            let runs: Vec<_> = (0..sizes.len()).map(|part| free.take(File::Vector, sizes.get(part).1)).collect();
            encoder.addresses(spec, &runs).ok()?;
        } else {
            let value = value_for(encoder.draft(), spec, free);
            encoder.operand(spec, &Setting { value, ..Setting::OFF }).ok()?;
        }
    }
    Some(encoder)
}

fn value_for(draft: &Instruction, spec: &OperandSpec, free: &mut Free) -> Option<Value> {
    let count = draft.dwords(spec);
    // A second SGPR would break the constant bus limit of older targets.
    let is_lane_select = spec.field == Field::Src1 && draft.info().class == info::Class::WriteLane;
    Some(match spec.kind {
        Kind::Off => return None,
        Kind::Vcc => Value::Registers(Registers::scalar(scalar::VCC, count)),
        Kind::M0 => Value::Registers(Registers::scalar(scalar::M0, 1)),
        Kind::Null => Value::Special(Special::Null),
        Kind::Immediate(_) => Value::Immediate(if spec.field == Field::Literal { 0x1000 } else { 0 }),
        Kind::Constant { .. } if count == 2 => Value::Literal64(0x4009_21fb_5444_2d18),
        Kind::Constant { .. } => Value::Literal(0x1234),
        Kind::Export => Value::Registers(free.take(File::Vector, 1)),
        Kind::Source(class) if class.contains(Class::VGPR) => Value::Registers(free.take(File::Vector, count)),
        Kind::Source(class) if class.contains(Class::AGPR) => Value::Registers(free.take(File::Accumulator, count)),
        Kind::Source(class) if class.contains(Class::SGPR) && !is_lane_select => {
            Value::Registers(free.take(File::Scalar, count))
        }
        Kind::Source(class) if class.contains(Class::INLINE) => Value::Inline(128),
        Kind::Source(_) => Value::Special(Special::Null),
    })
}
