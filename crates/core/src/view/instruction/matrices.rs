//! The operands of a matrix instruction, element by element.

use super::values::WaveSnapshots;
use crate::isa::{File, Instruction, Registers};
use crate::machine::matrix::{Element, ElementPlace, Matrix, Shape};
use crate::text::short_number;
use crate::view::{MatrixCell, MatrixView};

pub fn draw(
    shape: &Shape,
    instruction: &Instruction,
    block: usize,
    vgpr_msb: u8,
    moment: Option<&WaveSnapshots<'_>>,
) -> Vec<MatrixView> {
    let view = |matrix: Matrix| {
        let operand = shape.operand(instruction, matrix)?;
        let vectors = operand.registers().filter(|registers| registers.file != File::Scalar);
        let vectors =
            vectors.map(|registers| Registers { first: registers.first + operand.bank(vgpr_msb), ..registers });
        let (element, (rows, columns)) = (shape.elements[matrix as usize], shape.size(matrix));
        let wave = moment.and_then(|it| if matrix == Matrix::D { it.after.as_ref() } else { Some(&it.before) });
        let cell = |at: usize| {
            let Some(Registers { file, first, .. }) = vectors else {
                let value = operand.constant().map(|code| show(element, code));
                return MatrixCell { value, register: String::new(), lane: 0, bits: None };
            };
            let ElementPlace { register, lane, bit } =
                shape.locate(matrix, block % shape.blocks, at / columns, at % columns);
            let end = bit + element.bits();
            let registers = Registers { file, first: first + register, count: end.div_ceil(32) as u16 };
            MatrixCell {
                value: wave.map(|wave| show(element, wave.value(registers, lane) >> bit)),
                register: registers.to_string(),
                lane: lane as u32,
                bits: (element.bits() < 32).then_some(bit..end),
            }
        };
        let stored = if shape.is_sparse && matrix == Matrix::A { " (two of every four)" } else { "" };
        let place = vectors.map_or("all alike".into(), |registers| format!("in {registers}"));
        Some(MatrixView {
            name: format!("{matrix:?}"),
            summary: format!("{rows}×{columns} {}{stored}, {place}", shape.element_names[matrix as usize]),
            columns,
            cells: (0..rows * columns).map(cell).collect(),
        })
    };
    [Matrix::A, Matrix::B, Matrix::C, Matrix::D].into_iter().filter_map(view).collect()
}

/// The number in the low bits with all its digits, and in short.
fn show(element: Element, bits: u64) -> [String; 2] {
    let value = element.value(bits & u64::MAX >> (64 - element.bits()));
    let is_wide = element.bits() == 64 || matches!(element, Element::Integer { .. });
    let text = if is_wide { format!("{value:?}") } else { format!("{:?}", value as f32) };
    [text.strip_suffix(".0").unwrap_or(&text).into(), short_number(value)]
}
