//! Which accesses of a history a new one races with, and which of them must be remembered after it.
//!
//! An access is *current* in the bytes that no store has replaced since, and *stale* in the others. Each rule gives the
//! same answer whichever of two accesses runs first.

use super::history::{Histories, History, Touch};
use super::viewpoint::Viewpoint;
use crate::machine::ALL_BYTES;

/// How many reads or atomics are kept besides a new one: of its own workgroup, and of others. Whichever wave stores
/// next, one of those that are kept is not its own.
const OWN_PEERS: usize = 1;
const OTHER_PEERS: usize = 3;
/// Of the stores of one value, one for each live wave is kept, up to this many.
const MOST_EQUAL_STORES: usize = 64;

/// For a walk through a history: gives the bytes in which each touch is current.
#[inline]
fn currency(mut current: u8) -> impl FnMut(&Touch) -> u8 {
    move |touch| {
        let bytes = touch.bytes & current;
        current &= if touch.replaces() { !touch.bytes } else { ALL_BYTES };
        bytes
    }
}

/// The touches that are current in any of these bytes.
#[inline]
pub fn current(histories: &Histories, history: History, bytes: u8) -> impl Iterator<Item = &Touch> {
    let mut current_bytes = currency(bytes);
    histories.touches(history).filter(move |touch| current_bytes(touch) != 0)
}

/// What has been changed in one dword, with a bit for each byte.
#[derive(Clone, Copy)]
pub struct Changes {
    /// By the new access.
    pub now: u8,
    pub ever: u8,
}

/// Calls `meet` with each access that `later` must follow and does not, and with the bytes whose value depends on
/// their order. There are none only where a copy may not have arrived yet, which is a fault whatever it brings.
#[inline]
pub fn conflicts<'a>(
    history: impl Iterator<Item = &'a Touch>,
    later: &Touch,
    changes: Changes,
    view: &Viewpoint<'_>,
    mut meet: impl FnMut(&Touch, u8),
) {
    // A read that follows any store of the present value gets that value, whichever store comes first.
    let (mut current_bytes, mut agreed) = (currency(later.bytes), 0);
    for earlier in history {
        let (shared, current) = (earlier.bytes & later.bytes, current_bytes(earlier));
        if shared == 0 || !earlier.manner.races_with(later.manner) {
            continue;
        }
        if view.follows(earlier) {
            agreed |= if earlier.manner.stores() { current } else { 0 };
            continue;
        }
        let bytes = match (later.manner.reads(), earlier.manner.stores()) {
            (true, true) if earlier.changes => current & changes.ever & !agreed,
            (true, true) => 0,
            (true, false) => current & changes.ever,
            (false, _) if later.changes => current & changes.now,
            (false, false) if !earlier.manner.reads() => shared & changes.ever,
            (false, _) => shared & !current & changes.ever,
        };
        if bytes != 0 || later.manner.reads() && earlier.is_copy && current != 0 {
            meet(earlier, bytes);
        }
    }
}

/// The history after one more access.
#[inline]
pub fn successor(histories: &mut Histories, history: History, touch: Touch, view: &Viewpoint<'_>) -> History {
    let is_alike = |it: &Touch| (it.manner, it.is_copy) == (touch.manner, touch.is_copy);
    let stands_for_it = |it: &Touch| {
        let is_repeat = (it.wave, it.time) == (touch.wave, touch.time) && it.changes >= touch.changes;
        is_alike(it) && touch.bytes & !it.bytes == 0 && (is_repeat || !it.manner.stores() && view.is_orphan(it))
    };
    if current(histories, history, touch.bytes).any(stands_for_it) {
        history
    } else if touch.replaces() {
        after_change(histories, history, touch)
    } else if touch.manner.stores() {
        after_equal_store(histories, history, touch, view)
    } else {
        let (mut current_bytes, mut room) = (currency(ALL_BYTES), [OTHER_PEERS, OWN_PEERS]);
        histories.extended(history, touch.clone(), |earlier| {
            let is_peer = current_bytes(earlier) != 0 && is_alike(earlier) && earlier.bytes & !touch.bytes == 0;
            !is_peer || !view.follows(earlier) && take(&mut room[usize::from(view.shares_workgroup(earlier))])
        })
    }
}

#[inline]
fn take(room: &mut usize) -> bool {
    room.checked_sub(1).map(|left| *room = left).is_some()
}

/// One stale access is kept for each byte: a later store of the new value races with that, and not with this one.
#[inline]
fn after_change(histories: &mut Histories, history: History, store: Touch) -> History {
    let (mut current_bytes, mut witnessed) = (currency(!store.bytes), 0);
    histories.extended(history, store, |earlier| {
        let current = current_bytes(earlier);
        let is_witness = earlier.bytes & !current & !witnessed != 0;
        witnessed |= earlier.bytes & !current;
        current != 0 || is_witness
    })
}

/// Each live wave's store is kept, since it lets that wave read. Of those that this one follows, the oldest will do.
fn after_equal_store(histories: &mut Histories, history: History, store: Touch, view: &Viewpoint<'_>) -> History {
    let followed = current(histories, history, store.bytes).filter(|it| it.manner.stores() && view.follows(it));
    let oldest = followed.last().map(|it| it.time);
    let (bytes, mut current_bytes, mut room, mut ended) = (store.bytes, currency(ALL_BYTES), MOST_EQUAL_STORES, 1);
    histories.extended(history, store, |earlier| {
        let is_peer = current_bytes(earlier) != 0 && earlier.manner.stores() && earlier.bytes & !bytes == 0;
        let is_needed = earlier.changes
            || match view.follows(earlier) {
                true => Some(earlier.time) == oldest,
                false => !is_peer || !view.has_ended(earlier) || take(&mut ended),
            };
        // With no room, the store that changed the value goes too, so that no read races for want of its own.
        !is_peer || is_needed && take(&mut room)
    })
}
