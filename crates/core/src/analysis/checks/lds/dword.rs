//! Who last touched one dword of LDS.

/// An access to some bytes of a dword. With no bytes, there has been none.
#[derive(Clone, Copy, Default)]
pub struct Touch {
    pub step: u64,
    /// The number that its workgroup gave the instruction.
    pub instruction: u32,
    /// The wave's place in the workgroup.
    pub slot: u8,
    /// A bit for each.
    pub bytes: u8,
    pub manner: Manner,
    /// Whether it copies between memory and LDS.
    pub is_copy: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Manner {
    #[default]
    Read,
    Write,
    Atomic,
}

#[derive(Clone, Copy, Default)]
pub struct Dword {
    /// The latest write, and the latest that it has not made irrelevant: one of other bytes, or a plain one under
    /// atomics.
    writes: [Touch; 2],
    /// The latest read, and the latest by another wave or of another kind than that.
    reads: [Touch; 2],
    /// What it holds, in the bytes that have been written.
    value: u32,
    written: u8,
    /// A bit for each slot that has itself written the present value, and so reads it whichever write comes first.
    agreeing: u32,
}

impl Dword {
    /// Records an access, and calls `meet` with the earlier ones that it must come after, except the wave's own DS
    /// ones.
    #[inline]
    pub fn record(&mut self, touch: Touch, value: u32, mut meet: impl FnMut(Touch)) {
        let mut meet = |earlier: &Touch| {
            if earlier.bytes & touch.bytes != 0 && (earlier.slot != touch.slot || earlier.is_copy && !touch.is_copy) {
                meet(*earlier);
            }
        };
        if touch.manner != Manner::Read {
            return self.write(touch, value, &mut meet);
        }
        if self.agreeing >> touch.slot & 1 == 0 {
            self.writes.iter().for_each(meet);
        }
        let latest = self.reads[0];
        if (latest.slot, latest.is_copy) != (touch.slot, touch.is_copy) {
            self.reads[1] = latest;
        }
        self.reads[0] = joined(latest, touch);
    }

    fn write(&mut self, touch: Touch, value: u32, meet: &mut impl FnMut(&Touch)) {
        let bits = u32::from_le_bytes([0, 1, 2, 3].map(|byte| 0xff * (touch.bytes >> byte & 1)));
        let latest = self.writes[0];
        let changes = self.written & touch.bytes != touch.bytes || (self.value ^ value) & bits != 0;
        if changes {
            let commutes = |earlier: &&Touch| [earlier.manner, touch.manner] == [Manner::Atomic; 2];
            self.writes.iter().filter(|it| !commutes(it)).chain(&self.reads).for_each(meet);
        }
        let agrees = !changes && touch.manner == Manner::Write && latest.manner == Manner::Write && !latest.is_copy;
        self.agreeing = if agrees { self.agreeing | 1 << latest.slot } else { 0 } & !(1 << touch.slot);
        let remainder = |earlier: Touch| match (earlier.manner, touch.manner) {
            (Manner::Write, Manner::Atomic) => earlier,
            _ => Touch { bytes: earlier.bytes & !touch.bytes, ..earlier },
        };
        let older = Some(remainder(latest)).filter(|it| it.bytes != 0 && it.step != touch.step);
        self.writes = [joined(latest, touch), older.unwrap_or(remainder(self.writes[1]))];
        (self.value, self.written) = (self.value & !bits | value & bits, self.written | touch.bytes);
    }
}

/// The lanes of one instruction may each touch a part.
#[inline]
fn joined(earlier: Touch, touch: Touch) -> Touch {
    Touch { bytes: touch.bytes | if earlier.step == touch.step { earlier.bytes } else { 0 }, ..touch }
}
