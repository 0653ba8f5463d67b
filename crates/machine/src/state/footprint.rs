//! The bytes that one memory instruction touched, as runs of consecutive dwords.

use super::access::{AccessKind, MemoryRecord, Space};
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

    #[inline]
    pub fn reaches(&self, space: Space) -> bool {
        !self.0[space as usize].list.is_empty()
    }

    /// Makes it that of this record.
    pub fn set(&mut self, record: &MemoryRecord) {
        for spans in &mut self.0 {
            spans.list.clear();
            spans.changes.clear();
        }
        match record.space_of_rows() {
            Some(space) => self.0[space as usize].add_rows(record),
            None => {
                for (index, access) in record.accesses().iter().enumerate() {
                    let flipped = record.previous(index).map_or(u64::MAX, |old| old ^ access.value);
                    self.0[access.space as usize].add(access.kind, access.address, access.size.into(), flipped);
                }
            }
        }
    }
}

impl Spans {
    /// For an instruction that moved whole registers.
    fn add_rows(&mut self, record: &MemoryRecord) {
        let (size, lanes) = (record.pieces[0].size, record.values.len() / record.registers.len());
        let mut first_row = 0;
        for adjacent in record.registers.chunk_by(|a, b| a.1 + u64::from(size) == b.1) {
            let (distance, length) = (adjacent[0].1, u64::from(size) * adjacent.len() as u64);
            let rows = first_row..first_row + adjacent.len();
            let flipped = |row: usize, lane: usize| {
                let index = row * lanes + lane;
                record.previous_rows.get(index).map_or(u32::MAX, |old| old ^ record.values[index])
            };
            let start = consecutive(record, length).map(|address| address + distance);
            let total = length * u64::from(record.exec.count_ones());
            match (record.kind, start) {
                (AccessKind::Read, Some(start)) => self.add_read(start, start + total),
                (AccessKind::Read, None) => self.add_reads(record, distance, length),
                (kind, Some(start)) if size == 4 && start % 4 == 0 => {
                    self.list.push(Span { kind, first: start / 4, count: total as usize / 4, bytes: ALL_BYTES });
                    for lane in active_lanes(record.exec) {
                        self.changes.extend(rows.clone().map(|row| nonzero_bytes(flipped(row, lane))));
                    }
                }
                (kind, _) => {
                    for lane in active_lanes(record.exec) {
                        for (row, &(_, distance)) in rows.clone().zip(adjacent) {
                            self.add(kind, record.addresses[lane] + distance, size, flipped(row, lane).into());
                        }
                    }
                }
            }
            first_row = rows.end;
        }
    }

    /// Each lane reads `length` bytes at this distance from its address.
    fn add_reads(&mut self, record: &MemoryRecord, distance: u64, length: u64) {
        let mut starts = active_lanes(record.exec).map(|lane| record.addresses[lane] + distance);
        let Some(mut start) = starts.next() else { return };
        let mut end = start + length;
        for next in starts {
            if !(start..=end).contains(&next) {
                self.add_read(start, end);
                (start, end) = (next, next);
            }
            end = end.max(next + length);
        }
        self.add_read(start, end);
    }

    fn add_read(&mut self, mut start: u64, end: u64) {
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
    let gaps = addresses.iter().zip(&addresses[1..]).fold(0, |gaps, (a, b)| gaps | b.wrapping_sub(*a) ^ length);
    (are_neighbours && gaps == 0).then_some(addresses[0])
}

#[inline]
fn nonzero_bytes(bits: u32) -> u8 {
    let [a, b, c, d] = bits.to_le_bytes().map(|byte| u8::from(byte != 0));
    a | b << 1 | c << 2 | d << 3
}
