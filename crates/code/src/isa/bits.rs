//! Where a field lies in the first four words of an instruction.

/// Up to three runs of bits, as (lowest bit, width), the value's low bits first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bits([(u8, u8); 3]);

impl Bits {
    /// From the tables' `7:0+15`.
    pub fn parse(text: &str) -> Self {
        let mut bits = Self::default();
        for (run, part) in bits.0.iter_mut().zip(text.split('+')) {
            let (high, low) = part.split_once(':').unwrap_or((part, part));
            let (high, low) = (number(high) as u8, number(low) as u8);
            *run = (low, high - low + 1);
        }
        bits
    }

    /// As (lowest bit, width).
    pub fn runs(self) -> impl Iterator<Item = (u32, u32)> {
        self.0.into_iter().take_while(|run| run.1 != 0).map(|(low, width)| (low.into(), width.into()))
    }

    pub fn width(self) -> u32 {
        self.0.iter().map(|run| u32::from(run.1)).sum()
    }

    /// The whole width, for a field that is known to be one run.
    pub fn first_width(self) -> u32 {
        self.0[0].1.into()
    }

    pub fn is_empty(self) -> bool {
        self.0[0].1 == 0
    }

    pub fn max(self) -> u32 {
        ((1u64 << self.width()) - 1) as u32
    }

    #[inline(always)]
    pub fn read(self, from: u128) -> u32 {
        let run = |(low, width): (u8, u8)| ((from >> low) as u64 & ((1 << width) - 1)) as u32;
        let [first, second, third] = self.0;
        if second.1 == 0 { run(first) } else { run(first) | (run(second) | run(third) << second.1) << first.1 }
    }

    /// The value moved to these bits. Those of its bits that do not fit are dropped.
    #[inline(always)]
    pub fn place(self, value: u32) -> u128 {
        let run = |(low, width): (u8, u8), skip: u8| u128::from(u64::from(value) >> skip & ((1 << width) - 1)) << low;
        let [first, second, third] = self.0;
        if second.1 == 0 {
            run(first, 0)
        } else {
            run(first, 0) | run(second, first.1) | run(third, first.1 + second.1)
        }
    }

    #[inline]
    pub fn mask(self) -> u128 {
        self.place(u32::MAX)
    }
}

/// A number in the tables, which are part of the program and are all loaded by a test.
pub fn number(text: &str) -> u32 {
    text.parse().unwrap_or_else(|_| panic!("`{text}` in the instruction tables is not a number"))
}
