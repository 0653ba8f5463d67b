//! The footprint of a record, whichever path made that.

use std::collections::BTreeMap;

use crate::state::access::{AccessKind, MemoryRecord, Space};
use crate::state::footprint::Footprint;

/// By space, whether they are read, and address.
type Bytes<T> = BTreeMap<(Space, bool, u64), T>;

/// Whether each byte was changed.
fn touched(record: &MemoryRecord) -> Bytes<bool> {
    let (mut footprint, mut bytes) = (Footprint::default(), Bytes::new());
    footprint.set(record);
    for space in [Space::Global, Space::Lds, Space::Scratch] {
        for (span, changes) in footprint.spans(space) {
            for byte in (0..4 * span.count).filter(|byte| span.bytes >> (byte % 4) & 1 == 1) {
                let is_changed = changes.get(byte / 4).is_some_and(|changed| changed >> (byte % 4) & 1 == 1);
                let key = (space, span.kind == AccessKind::Read, 4 * span.first + byte as u64);
                *bytes.entry(key).or_default() |= is_changed;
            }
        }
    }
    bytes
}

/// Both footprints have the bytes that the reference lists. A byte is changed if any lane gave it another value.
pub fn assert_agree(record: &MemoryRecord, reference: &MemoryRecord) {
    let mut expected = Bytes::<bool>::new();
    for (index, access) in reference.accesses().iter().enumerate() {
        let flipped = reference.previous(index).map_or(u64::MAX, |old| old ^ access.value).to_le_bytes();
        for (address, &bits) in (access.address..).zip(&flipped[..access.size.into()]) {
            let is_read = access.kind == AccessKind::Read;
            *expected.entry((access.space, is_read, address)).or_default() |= !is_read && bits != 0;
        }
    }
    assert_eq!(touched(reference), expected);
    let without_scratch_changes = |bytes: Bytes<bool>| -> Vec<_> {
        bytes.into_iter().map(|(key, is_changed)| (key, is_changed && key.0 != Space::Scratch)).collect()
    };
    assert_eq!(without_scratch_changes(touched(record)), without_scratch_changes(expected));
}
