//! Numbered ranges of addresses on each side, and which of them a run has touched.

use std::ops::Range;

use crate::order::sort_by_number;

/// An item's addresses on each side.
pub type Ranges = [Option<Range<u64>>; 2];

pub struct Spans {
    /// In order. Two ranges are the same, or apart.
    ranges: [Vec<(Range<u64>, usize)>; 2],
    pub is_touched: Vec<bool>,
}

impl Spans {
    /// Each item has a range on one side or on both, and is touched when either is.
    pub fn new(items: impl Iterator<Item = Ranges>) -> Self {
        let (mut ranges, mut is_touched) = ([Vec::new(), Vec::new()], Vec::new());
        for item in items {
            ranges.iter_mut().zip(item).for_each(|(all, own)| all.extend(own.map(|own| (own, is_touched.len()))));
            is_touched.push(false);
        }
        ranges.iter_mut().for_each(|ranges| sort_by_number(ranges, |(range, _)| range.start));
        Self { ranges, is_touched }
    }

    pub fn touch(&mut self, side: usize, address: u64, size: u64) {
        let ranges = &self.ranges[side];
        let from = ranges[ranges.partition_point(|(range, _)| range.end <= address)..].iter();
        for (_, item) in from.take_while(|(range, _)| range.start < address.saturating_add(size)) {
            self.is_touched[*item] = true;
        }
    }
}
