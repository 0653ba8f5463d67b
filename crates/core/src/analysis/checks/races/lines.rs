//! Each dword's history, and which of its bytes have ever been changed. Neighbours mostly have one history, which
//! each half of a line of them then holds only once.

use std::ops::Range;

use super::history::{History, MOST_NODES};
use super::pool::Pool;
use crate::machine::Span;

const DWORDS: usize = 16;
/// A wave32 that moves a byte in each lane covers so many.
const HALF: usize = DWORDS / 2;

/// Four bits for each dword of a line: one for each of its bytes.
#[derive(Clone, Copy, Default)]
pub struct Bytes(u64);

impl Bytes {
    const FIRST_OF_EACH: u64 = u64::MAX / 15;

    /// These bytes of each dword from `first` on.
    #[inline]
    pub fn listed(first: usize, bytes: &[u8]) -> Self {
        let pack = |eight: [u8; 8]| {
            let bits = u64::from_le_bytes(eight);
            let bits = (bits | bits >> 4) & 0x00ff_00ff_00ff_00ff;
            let bits = (bits | bits >> 8) & 0x0000_ffff_0000_ffff;
            (bits | bits >> 16) & 0xffff_ffff
        };
        let (eights, rest) = bytes.as_chunks();
        let high = rest.iter().rev().fold(0, |high, &own| high << 4 | u64::from(own));
        Self(eights.iter().rev().fold(high, |high, &eight| high << 32 | pack(eight)) << (4 * first))
    }

    /// The same bytes of each of these dwords, of which there is at least one.
    #[inline]
    pub fn repeated(dwords: &Range<usize>, bytes: u8) -> Self {
        Self((Self::FIRST_OF_EACH >> (4 * (DWORDS - dwords.len())) << (4 * dwords.start)) * u64::from(bytes))
    }

    #[inline]
    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline]
    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    #[inline]
    pub fn of(self, dword: usize) -> u8 {
        (self.0 >> (4 * dword)) as u8 & 15
    }

    /// How many dwords from this one on are like it in having some byte or none. That may be more than the line has.
    #[inline]
    pub fn count_alike(self, dword: usize) -> usize {
        if self.0 == 0 {
            return DWORDS;
        }
        let pairs = self.0 | self.0 >> 2;
        let has_any = (pairs | pairs >> 1) >> (4 * dword);
        let unlike = (has_any ^ (has_any & 1).wrapping_neg()) & Self::FIRST_OF_EACH;
        unlike.trailing_zeros() as usize / 4
    }
}

#[derive(Clone, Copy, Default)]
pub struct Line {
    pub changed: Bytes,
    /// That of all the dwords of each half. Or the first is [`MOST_NODES`] plus its place among the [`Mixed`] lines.
    halves: [History; 2],
}

/// The number of each line that a span reaches, its dwords there, and how many of the span's came before those.
#[inline]
pub fn lines_of(span: &Span) -> impl Iterator<Item = (u64, Range<usize>, usize)> + use<> {
    let (first, count, mut done) = (span.first, span.count, 0);
    std::iter::from_fn(move || {
        let (dword, before) = (first + done as u64, done);
        let start = dword as usize % DWORDS;
        done = count.min(done + DWORDS - start);
        (done > before).then(|| (dword / DWORDS as u64, start..start + done - before, before))
    })
}

/// The histories of the lines that have several in one half.
#[derive(Default)]
pub struct Mixed(Pool<[History; DWORDS]>);

impl Mixed {
    /// The history of the first of these dwords, and those from there on that have it.
    #[inline(always)]
    pub fn first_run(&self, line: &Line, dwords: Range<usize>) -> (History, Range<usize>) {
        let [low, high] = line.halves;
        match low.checked_sub(MOST_NODES) {
            None if low == high || dwords.start >= HALF => (high, dwords),
            None => (low, dwords.start..dwords.end.min(HALF)),
            Some(place) => {
                let histories = &self.0[place][dwords.clone()];
                let count = histories.iter().take_while(|&&history| history == histories[0]).count();
                (histories[0], dwords.start..dwords.start + count)
            }
        }
    }

    #[inline(always)]
    pub fn set(&mut self, line: &mut Line, dwords: Range<usize>, history: History) {
        match (line.halves[0].checked_sub(MOST_NODES), dwords.start, dwords.end) {
            (place, 0, DWORDS) => {
                place.into_iter().for_each(|place| self.0.release(place));
                line.halves = [history; 2];
            }
            (None, 0, HALF) => line.halves[0] = history,
            (None, HALF, DWORDS) => line.halves[1] = history,
            (place, ..) => {
                let place = place.unwrap_or_else(|| self.split(line));
                self.0[place][dwords].iter_mut().for_each(|own| *own = history);
            }
        }
    }

    fn split(&mut self, line: &mut Line) -> u32 {
        let place = self.0.add(std::array::from_fn(|dword| line.halves[dword / HALF]));
        line.halves[0] = MOST_NODES + place;
        place
    }
}
