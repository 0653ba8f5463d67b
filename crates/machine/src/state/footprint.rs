//! The bytes that one memory instruction touched, as runs of consecutive dwords.

use std::ops::Range;

use super::access::{AccessKind, GROUP_LANES, MemoryRecord, Space};
use super::registers::active_lanes;

/// In a set of a dword's bytes, which has a bit for each.
pub const ALL_BYTES: u8 = 15;

/// Consecutive dwords, with the same bytes touched in each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Span {
    pub kind: AccessKind,
    /// An address divided by 4.
    pub first: u64,
    pub count: usize,
    pub bytes: u8,
}

impl Span {
    #[inline]
    pub fn end(&self) -> u64 {
        self.first + self.count as u64
    }

    /// The addresses of its bytes.
    #[inline]
    pub fn ranges(self) -> impl Iterator<Item = Range<u64>> {
        let (all, is_whole) = (4 * self.first..4 * self.end(), self.bytes == ALL_BYTES);
        let singles = all.clone().take_while(move |_| !is_whole).filter(move |byte| self.bytes >> (byte % 4) & 1 == 1);
        is_whole.then_some(all).into_iter().chain(singles.map(|byte| byte..byte + 1))
    }
}

/// A [`MemoryRecord`] without its lanes and values. Most instructions have one span. Spans may overlap.
#[derive(Debug, Default)]
pub struct Footprint([Spans; 3]);

#[derive(Debug, Default)]
struct Spans {
    list: Vec<Span>,
    /// For each dword of each span that is not read, the bytes that got another value.
    changes: Vec<u8>,
}

impl Footprint {
    /// Each with the changed bytes of its dwords. A read has none.
    #[inline]
    pub fn spans(&self, space: Space) -> impl Iterator<Item = (Span, &[u8])> + Clone {
        let Spans { list, changes } = &self.0[space as usize];
        list.iter().scan(&changes[..], |rest, &span| {
            let (own, others) = rest.split_at(if span.kind == AccessKind::Read { 0 } else { span.count });
            *rest = others;
            Some((span, own))
        })
    }

    /// As [`Self::spans`], without their changes.
    #[inline]
    pub fn list(&self, space: Space) -> &[Span] {
        &self.0[space as usize].list
    }

    #[inline]
    pub fn reaches(&self, space: Space) -> bool {
        !self.0[space as usize].list.is_empty()
    }

    #[inline]
    pub fn span_count(&self) -> usize {
        self.0.iter().map(|spans| spans.list.len()).sum()
    }

    /// Makes it that of this record.
    #[inline]
    pub fn set(&mut self, record: &MemoryRecord) {
        for spans in &mut self.0 {
            spans.list.clear();
            spans.changes.clear();
        }
        match record.space_of_rows() {
            Some(space) if record.kind == AccessKind::Read => self.0[space as usize].add_loaded_rows(record),
            Some(space) => self.0[space as usize].add_stored_rows(record),
            None if record.is_empty() => {}
            None => self.add_accesses(record),
        }
    }

    fn add_accesses(&mut self, record: &MemoryRecord) {
        for (index, access) in record.accesses().iter().enumerate() {
            let flipped = record.previous(index).map_or(u64::MAX, |old| old ^ access.value);
            self.0[access.space as usize].add(access.kind, access.address, access.size.into(), flipped);
        }
    }
}

/// The registers whose bytes follow one another in memory: their places in the record, their distance from a lane's
/// address, and their bytes.
#[inline]
fn adjacent_rows(record: &MemoryRecord) -> impl Iterator<Item = (Range<usize>, u64, u64)> {
    let (size, mut end) = (u64::from(record.pieces[0].size), 0);
    record.registers.chunk_by(move |a, b| a.1 + size == b.1).map(move |adjacent| {
        end += adjacent.len();
        (end - adjacent.len()..end, adjacent[0].1, size * adjacent.len() as u64)
    })
}

impl Spans {
    fn add_loaded_rows(&mut self, record: &MemoryRecord) {
        for (_, distance, length) in adjacent_rows(record) {
            let (mut start, mut end, mut lanes) = (0, 0, record.exec);
            while lanes != 0 {
                // Lanes whose bytes join up are taken at once.
                let lane = lanes.trailing_zeros() as usize;
                let is_group = lane.is_multiple_of(GROUP_LANES)
                    && (lanes >> lane) as u16 == u16::MAX
                    && u64::from(record.strides[lane / GROUP_LANES]) <= length;
                let last = if is_group { lane + GROUP_LANES - 1 } else { lane };
                let next = record.addresses[lane] + distance;
                if !(start..=end).contains(&next) {
                    self.add_read(start, end);
                    (start, end) = (next, next);
                }
                end = end.max(record.addresses[last % 64] + distance + length);
                lanes &= !1 << last;
            }
            self.add_read(start, end);
        }
    }

    fn add_stored_rows(&mut self, record: &MemoryRecord) {
        let (kind, size, lanes) = (record.kind, record.pieces[0].size, record.values.len() / record.registers.len());
        for (rows, distance, length) in adjacent_rows(record) {
            if let Some(start) =
                consecutive(record, length).map(|it| it + distance).filter(|it| size == 4 && it % 4 == 0)
            {
                let count = rows.len() * record.exec.count_ones() as usize;
                self.list.push(Span { kind, first: start / 4, count, bytes: ALL_BYTES });
                self.add_changes(record, rows);
                continue;
            }
            for lane in active_lanes(record.exec) {
                let flipped = |row: usize| {
                    let index = row * lanes + lane;
                    record.previous_rows.get(index).map_or(u32::MAX, |old| old ^ record.values[index])
                };
                let start = record.addresses[lane] + distance;
                if size == 4 && start.is_multiple_of(4) && self.add_whole(kind, start / 4, rows.len()) {
                    rows.clone().for_each(|row| self.changes.push(nonzero_bytes(flipped(row))));
                    continue;
                }
                for (row, address) in rows.clone().zip((start..).step_by(size as usize)) {
                    self.add(kind, address, size, flipped(row).into());
                }
            }
        }
    }

    /// Adds whole dwords without their changes, unless the first is the one that was added last.
    #[inline]
    fn add_whole(&mut self, kind: AccessKind, first: u64, count: usize) -> bool {
        match self.list.last_mut() {
            Some(last) if last.end() == first + 1 => return false,
            Some(last) if (last.end(), last.bytes) == (first, ALL_BYTES) => last.count += count,
            _ => self.list.push(Span { kind, first, count, bytes: ALL_BYTES }),
        }
        true
    }

    /// Those of some whole registers of neighbouring lanes, lane after lane.
    fn add_changes(&mut self, record: &MemoryRecord, rows: Range<usize>) {
        let (first, count) = (record.exec.trailing_zeros() as usize, record.exec.count_ones() as usize);
        let (lanes, start) = (record.values.len() / record.registers.len(), self.changes.len());
        self.changes.resize(start + count * rows.len(), ALL_BYTES);
        for (place, row) in rows.clone().enumerate() {
            let active = row * lanes + first..row * lanes + first + count;
            let Some(old) = record.previous_rows.get(active.clone()) else { return };
            let changes = old.iter().zip(&record.values[active]).map(|(old, new)| nonzero_bytes(old ^ new));
            match rows.len() {
                1 => self.changes[start..].iter_mut().zip(changes).for_each(|(to, it)| *to = it),
                step => {
                    self.changes[start + place..].iter_mut().step_by(step).zip(changes).for_each(|(to, it)| *to = it)
                }
            }
        }
    }

    #[inline(always)]
    fn add_read(&mut self, start: u64, end: u64) {
        if !(start | end).is_multiple_of(4) {
            self.add_ragged_read(start, end);
        } else if start < end {
            let count = ((end - start) / 4) as usize;
            self.list.push(Span { kind: AccessKind::Read, first: start / 4, count, bytes: ALL_BYTES });
        }
    }

    fn add_ragged_read(&mut self, mut start: u64, end: u64) {
        while start < end {
            let (offset, left) = (start % 4, end - start);
            let (count, size) = if offset == 0 && left >= 4 { (left / 4, 4) } else { (1, left.min(4 - offset)) };
            let bytes = ALL_BYTES >> (4 - size) << offset;
            self.list.push(Span { kind: AccessKind::Read, first: start / 4, count: count as usize, bytes });
            start += count * size;
        }
    }

    /// At most 8 bytes, of which these bits were flipped.
    #[inline]
    fn add(&mut self, kind: AccessKind, address: u64, size: u32, flipped: u64) {
        let (mut dword, offset) = (address / 4, address % 4);
        let (mut bytes, mut flipped) = (((1_u32 << size) - 1) << offset, u128::from(flipped) << (8 * offset));
        while bytes != 0 {
            let own = bytes as u8 & ALL_BYTES;
            self.add_dword(kind, dword, own, own & nonzero_bytes(flipped as u32));
            (dword, bytes, flipped) = (dword + 1, bytes >> 4, flipped >> 32);
        }
    }

    #[inline]
    fn add_dword(&mut self, kind: AccessKind, dword: u64, mut bytes: u8, mut changed: u8) {
        let is_read = kind == AccessKind::Read;
        // Neighbouring lanes often share a dword, which is then taken back and added anew.
        if let Some(last) = self.list.last_mut().filter(|last| last.kind == kind && last.end() == dword + 1) {
            (bytes, last.count) = (bytes | last.bytes, last.count - 1);
            self.list.pop_if(|last| last.count == 0);
            changed |= self.changes.pop_if(|_| !is_read).unwrap_or(0);
        }
        match self.list.last_mut() {
            Some(last) if (last.kind, last.end(), last.bytes) == (kind, dword, bytes) => last.count += 1,
            _ => self.list.push(Span { kind, first: dword, count: 1, bytes }),
        }
        if !is_read {
            self.changes.push(changed);
        }
    }
}

/// The first lane's address, if the lanes are neighbours and each starts `length` bytes after the one before.
#[inline]
fn consecutive(record: &MemoryRecord, length: u64) -> Option<u64> {
    let (first, count) = (record.exec.trailing_zeros() as usize, record.exec.count_ones() as usize);
    let addresses = record.addresses.get(first..first + count)?;
    let are_neighbours = record.exec.checked_ilog2()? as usize + 1 == first + count;
    let has_width = addresses[count - 1].wrapping_sub(addresses[0]) == length * (count as u64 - 1);
    let gaps = || addresses.iter().zip(&addresses[1..]).fold(0, |gaps, (a, b)| gaps | b.wrapping_sub(*a) ^ length);
    (are_neighbours && has_width && gaps() == 0).then_some(addresses[0])
}

#[inline]
fn nonzero_bytes(bits: u32) -> u8 {
    // Without a branch or a multiplication, so that a loop of these is vectorised on any host.
    let tops = (((bits & 0x7f7f_7f7f) + 0x7f7f_7f7f) | bits) & 0x8080_8080;
    (tops >> 7 | tops >> 14 | tops >> 21 | tops >> 28) as u8 & ALL_BYTES
}
