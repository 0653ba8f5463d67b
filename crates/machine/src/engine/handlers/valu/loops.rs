//! Loops that are compiled around one operation, and so become SIMD. They answer to the plain loop of a step.

use std::sync::LazyLock;

use multiversion::multiversion;

use super::chunk::{Fused, InDwords, Joined};
use super::{carries, own};
use crate::engine::micro_op::{Handler, PairHandler};
use crate::engine::simd;
use crate::semantics::float::Env;
use crate::semantics::valu::operand::LANE_BITS;
use crate::semantics::valu::operation::{Arithmetic, Controls, Lane, Operation, Visitor, uses_floats};
use crate::semantics::valu::operations;
use crate::semantics::valu::row::{Batch, Masks, RowLoop};
use crate::state::mode::Mode;
use crate::state::registers::LaneRow;

/// The loops that an operation has besides the plain one, which all operations share. These functions return the
/// version for the host's processor, so that it is chosen once, at lowering.
#[derive(Clone, Copy, Debug)]
pub struct Loops {
    pub row: Option<fn() -> RowLoop>,
    /// The handler with the arithmetic compiled into it. The argument says whether the flags are kept.
    pub own: Option<fn(bool) -> Handler>,
    /// The sources that its own handler needs to be the same in all lanes.
    pub uniform: u8,
    /// For a compare: a handler for the relations that the argument has, if they are usual ones.
    pub comparing: Option<fn(u8) -> Option<Handler>>,
    /// Whether it adds the low halves of two numbers.
    pub starts_sum: bool,
    /// If it adds the high halves: the handler for both. The arguments say whether its own flags are kept, and whether
    /// both first sources are uniform.
    pub ends_sum: Option<fn(bool, bool) -> PairHandler>,
}

impl Loops {
    pub fn of(operation: &Operation) -> &'static Self {
        static ALL: LazyLock<Vec<Loops>> = LazyLock::new(|| {
            let mut table = Table(Vec::new());
            operations::visit(&mut table);
            table.0
        });
        &ALL[operation.index]
    }
}

struct Table(Vec<Loops>);

impl Table {
    #[inline(never)]
    fn add(&mut self, row: Option<fn() -> RowLoop>, own: Option<fn(bool) -> Handler>, uniform: u8) {
        self.0.push(Loops { row, own, uniform, comparing: None, starts_sum: false, ends_sum: None });
    }

    fn last(&mut self) -> &mut Loops {
        self.0.last_mut().expect("an operation has just been added")
    }
}

impl Visitor for Table {
    fn plain<A: Arithmetic>(&mut self) {
        self.add(None, None, 0);
    }

    fn quick<A: Arithmetic>(&mut self) {
        self.add(Some(row_loop::<A, true>), None, 0);
    }

    fn hot<A: Arithmetic>(&mut self) {
        self.add(Some(row_loop::<A, false>), Some(own::handler::<A, InDwords>), A::UNIFORM);
    }

    fn compare<A: Arithmetic>(&mut self) {
        self.hot::<A>();
        self.last().comparing = Some(own::comparing::<A>);
    }

    fn low_sum<A: Arithmetic>(&mut self) {
        self.hot::<A>();
        self.last().starts_sum = true;
    }

    fn high_sum<A: Arithmetic>(&mut self) {
        self.hot::<A>();
        self.last().ends_sum = Some(carries::handler::<A>);
    }

    fn wide<A: Arithmetic>(&mut self) {
        self.add(Some(row_loop::<A, false>), Some(own::handler::<A, Joined>), A::UNIFORM);
    }

    fn fused<A: Arithmetic>(&mut self) {
        self.add(Some(row_loop::<A, false>), Some(own::handler::<A, Fused>), A::UNIFORM);
    }
}

/// A closure is compiled with the features of the function around it. An operation that has no handler of its own for
/// the usual MODE, which flushes nothing, gets a second loop for that.
#[multiversion(targets("x86_64+avx512dq+bmi1+bmi2+lzcnt+popcnt", "x86_64+avx2+fma+bmi1+bmi2+lzcnt+popcnt"))]
fn row_loop<A: Arithmetic, const IS_FASTEST: bool>() -> RowLoop {
    |batch, [low, high]| {
        let keeping = batch.mode.with_denormals(true);
        if const { IS_FASTEST && simd::is_usual_host!() && uses_floats(A::SOURCES, A::RESULT) }
            && batch.mode.bits == keeping.bits
        {
            return compute::<A>(batch, keeping, low, high);
        }
        compute::<A>(batch, batch.mode, low, high)
    }
}

#[inline(always)]
fn compute<A: Arithmetic>(batch: &Batch<'_>, mode: Mode, low: &mut LaneRow, high: &mut LaneRow) -> Masks {
    let controls = Controls { clamp: false, ..batch.controls };
    let (mut flags, mut doubts) = (0, 0);
    for (index, &bit) in LANE_BITS.iter().enumerate() {
        let source = |source: usize| batch.source(source, index);
        let lane = Lane {
            env: Env::quick(mode),
            index: batch.first_lane + index as u32,
            carry: batch.carries & bit != 0,
            controls,
        };
        let (value, flag) = A::apply(&lane, [source(0), source(1), source(2)]);
        low.0[index] = value as u32;
        if A::RESULT.is_wide() {
            high.0[index] = (value >> 32) as u32;
        }
        flags |= if flag { bit } else { 0 };
        doubts |= if lane.is_doubtful() { bit } else { 0 };
    }
    Masks { flags: flags & batch.active, doubts: doubts & batch.active }
}
