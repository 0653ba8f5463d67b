//! The registers of one wave: all that a vector ALU instruction reads or writes.

use bytemuck::{Pod, Zeroable};
use wavestep_code::isa::{Family, Features, File, Isa, Special, scalar};

use super::mode::{Exceptions, Mode};

/// Lanes are stored and processed in rows of this many, so that one compiled loop serves both wave sizes.
pub const ROW_LANES: usize = 32;

/// One register of a wave32, or half of one of a wave64.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct LaneRow(pub [u32; ROW_LANES]);

impl LaneRow {
    pub const ZERO: Self = Self([0; ROW_LANES]);
}

/// The scalar registers, padded with zeros so that a byte indexes them without a check.
pub type Scalars = [u32; 256];

/// A place in that padding, for an operand that is no register.
pub const ALWAYS_ZERO: u8 = u8::MAX;

static NEVER_WRITTEN: [LaneRow; 2] = [LaneRow::ZERO; 2];

/// The values that [`RegisterFile::set_special`] keeps: all but those that follow from other registers.
const STORED_SPECIALS: usize = Special::LdsDirect as usize + 1;

/// Scalar and vector registers, MODE and the exception flags. Vector registers take no memory until they are first
/// written, and read as 0 until then.
#[derive(Clone, Debug)]
pub struct RegisterFile {
    /// Indexed as [`scalar`], and without regard to privilege: instructions go through [`Self::read_scalar`] and
    /// [`Self::write_scalar`].
    pub scalar: Scalars,
    pub mode: Mode,
    /// The sticky arithmetic exception flags.
    pub exceptions: Exceptions,
    /// Whether vector instructions work out their exception flags, which takes them off their fast paths. They always
    /// do if this is set, and never otherwise.
    pub tracks_exceptions: bool,
    /// STATUS.PRIV.
    pub privileged: bool,
    specials: [u64; STORED_SPECIALS],
    /// The VGPRs and the AGPRs.
    files: [Vec<LaneRow>; 2],
    rows_per_register: usize,
    family: Family,
}

impl RegisterFile {
    /// All zeros.
    pub fn new(isa: Isa) -> Self {
        let (family, rows_per_register) = (isa.family(), isa.wave().lanes() / ROW_LANES);
        Self {
            scalar: [0; _],
            mode: Mode::new(family, 0),
            exceptions: Exceptions::empty(),
            tracks_exceptions: false,
            privileged: false,
            specials: [0; STORED_SPECIALS],
            files: [Vec::new(), Vec::new()],
            rows_per_register,
            family,
        }
    }

    #[inline]
    pub fn features(&self) -> &'static Features {
        self.family.features()
    }

    pub fn family(&self) -> Family {
        self.family
    }

    #[inline]
    pub fn rows_per_register(&self) -> usize {
        self.rows_per_register
    }

    #[inline]
    pub fn lane_count(&self) -> usize {
        self.rows_per_register * ROW_LANES
    }

    /// A mask with the bit of every lane set.
    #[inline]
    pub fn all_lanes(&self) -> u64 {
        u64::MAX >> (64 - self.lane_count())
    }

    /// Without the upper half on wave32.
    #[inline]
    pub fn exec(&self) -> u64 {
        self.scalar_pair(scalar::EXEC) & self.all_lanes()
    }

    /// Without the upper half on wave32.
    #[inline]
    pub fn vcc(&self) -> u64 {
        self.scalar_pair(scalar::VCC) & self.all_lanes()
    }

    /// Two scalar registers, without regard to privilege.
    #[inline]
    pub fn scalar_pair(&self, first: u16) -> u64 {
        u64::from(self.scalar[usize::from(first)]) | u64::from(self.scalar[usize::from(first) + 1]) << 32
    }

    #[inline]
    fn is_locked(&self, index: u16) -> bool {
        (scalar::TTMP0..scalar::M0).contains(&index) && !self.privileged
    }

    /// As an instruction reads it: before gfx12, a ttmp is 0 outside a trap handler.
    #[inline]
    pub fn read_scalar(&self, index: u16) -> u32 {
        if self.is_locked(index) && !self.features().readable_ttmps {
            return 0;
        }
        self.scalar.get(usize::from(index)).copied().unwrap_or(0)
    }

    #[inline]
    pub fn read_scalar_pair(&self, first: u16) -> u64 {
        u64::from(self.read_scalar(first)) | u64::from(self.read_scalar(first + 1)) << 32
    }

    /// As an instruction writes it: a write to a ttmp is dropped outside a trap handler.
    #[inline]
    pub fn write_scalar(&mut self, index: u16, value: u32) {
        if !self.is_locked(index) && usize::from(index) < scalar::COUNT {
            self.scalar[usize::from(index)] = value;
        }
    }

    /// Writes one bit for each lane: one register on wave32, and two on wave64.
    #[inline]
    pub fn write_mask(&mut self, first: u16, mask: u64) {
        self.write_scalar(first, mask as u32);
        if self.rows_per_register == 2 {
            self.write_scalar(first + 1, (mask >> 32) as u32);
        }
    }

    /// The value that a 64-bit operand reads. A 32-bit one takes its low half.
    #[inline(never)]
    pub fn special(&self, special: Special) -> u64 {
        match special {
            Special::Vccz => (self.vcc() == 0).into(),
            Special::Execz => (self.exec() == 0).into(),
            Special::Scc => self.scalar[usize::from(scalar::SCC)].into(),
            _ => self.specials[special as usize],
        }
    }

    /// Sets an aperture, the flat scratch base, or the value that the next `lds_direct` source reads.
    pub fn set_special(&mut self, special: Special, value: u64) {
        self.specials[special as usize] = value;
    }

    /// How many registers of a vector file have memory. All the others are 0.
    pub fn allocated(&self, file: File) -> u16 {
        (self.file(file).len() / self.rows_per_register) as u16
    }

    /// The lanes of a VGPR or AGPR, by its real number.
    #[inline]
    pub fn lanes(&self, file: File, index: u16) -> &[u32] {
        bytemuck::cast_slice(self.rows(file, index))
    }

    #[inline]
    pub fn lanes_mut(&mut self, file: File, index: u16) -> &mut [u32] {
        bytemuck::cast_slice_mut(self.rows_mut(file, index, 1))
    }

    /// The one or two rows of a register.
    #[inline]
    pub fn rows(&self, file: File, index: u16) -> &[LaneRow] {
        let (first, rows) = (usize::from(index) * self.rows_per_register, self.rows_per_register);
        self.file(file).get(first..first + rows).unwrap_or(&NEVER_WRITTEN[..rows])
    }

    /// Row 0 or, on wave64, row 1 of a register.
    #[inline(always)]
    pub fn row(&self, file: File, index: u16, row: usize) -> &LaneRow {
        self.file(file).get(usize::from(index) * self.rows_per_register + row).unwrap_or(&NEVER_WRITTEN[0])
    }

    /// Gives memory to the first `count` VGPRs.
    #[inline(always)]
    pub fn reserve_vgprs(&mut self, count: u16) {
        let rows = usize::from(count) * self.rows_per_register;
        if self.files[0].len() < rows {
            grow(&mut self.files[0], rows);
        }
    }

    /// Gives the first VGPRs these rows, and sets all other VGPRs and AGPRs to 0. They keep their memory.
    #[inline(always)]
    pub fn reset_vectors(&mut self, first: &[LaneRow]) {
        let [vgprs, agprs] = &mut self.files;
        if vgprs.len() < first.len() {
            grow(vgprs, first.len());
        }
        let (set, rest) = vgprs.split_at_mut(first.len());
        match (set, first) {
            // The usual case is too short to be worth a call.
            ([set], [first]) => *set = *first,
            (set, _) => set.copy_from_slice(first),
        }
        bytemuck::fill_zeroes(rest);
        if !agprs.is_empty() {
            bytemuck::fill_zeroes(agprs);
        }
    }

    /// The rows of all the VGPRs that have memory.
    #[inline(always)]
    pub fn vgpr_rows(&self) -> &[LaneRow] {
        &self.files[0]
    }

    #[inline(always)]
    pub fn vgpr_rows_mut(&mut self) -> &mut [LaneRow] {
        &mut self.files[0]
    }

    #[inline(always)]
    pub fn scalars_and_vgprs(&mut self) -> (&Scalars, &mut [LaneRow]) {
        (&self.scalar, &mut self.files[0])
    }

    #[inline(always)]
    pub fn row_mut(&mut self, file: File, index: u16, row: usize) -> &mut LaneRow {
        let first = usize::from(index) * self.rows_per_register;
        let rows = &mut self.files[usize::from(file == File::Accumulator)];
        if rows.len() <= first + row {
            grow(rows, first + self.rows_per_register);
        }
        &mut rows[first + row]
    }

    /// The rows of `count` consecutive registers, one register after the other.
    #[inline]
    pub fn rows_mut(&mut self, file: File, first: u16, count: u16) -> &mut [LaneRow] {
        let start = usize::from(first) * self.rows_per_register;
        let end = start + usize::from(count) * self.rows_per_register;
        let rows = &mut self.files[usize::from(file == File::Accumulator)];
        if rows.len() < end {
            grow(rows, end);
        }
        &mut rows[start..end]
    }

    #[inline]
    fn file(&self, file: File) -> &[LaneRow] {
        &self.files[usize::from(file == File::Accumulator)]
    }
}

#[cold]
fn grow(rows: &mut Vec<LaneRow>, length: usize) {
    rows.resize(length, LaneRow::ZERO);
}

/// The numbers of a mask's set bits.
#[inline(always)]
pub fn active_lanes(mut mask: u64) -> impl Iterator<Item = usize> + Clone {
    std::iter::from_fn(move || {
        let lane = (mask != 0).then_some(mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lane
    })
}
