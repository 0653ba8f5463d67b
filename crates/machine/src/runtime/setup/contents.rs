//! What a buffer holds at the start of a run.

use std::rc::Rc;

use wavestep_code::object::Bytes;
use wavestep_code::sliced::{at_once, pause};

use crate::runtime::launch::{Buffer, Pattern};
use crate::state::hash::Hasher;
use crate::state::memory::{PAGE_SIZE, Region, RegionKind};
use crate::state::number::{ElementType, Number};

const PAGES_IN_A_PIECE: usize = 4;

/// All zeros until it is filled. Runs that are given copies of one share its pages until they write to them.
#[derive(Clone, Debug)]
pub struct Contents {
    source: Source,
    region: Region,
    is_filled: bool,
}

#[derive(Clone, Debug, PartialEq)]
enum Source {
    File(Bytes),
    Values(Rc<[u64]>),
    Constant(u64),
    Iota,
    Random(Hasher),
}

impl Contents {
    pub(super) fn new(buffer: &Buffer, size: u64, file: Option<Bytes>) -> Result<Self, String> {
        let element = buffer.element();
        let source = match (file, &buffer.values, buffer.init) {
            (Some(bytes), ..) => Source::File(bytes),
            (_, Some(values), _) => {
                Source::Values(values.iter().map(|&value| element.encode(value)).collect::<Result<_, _>>()?)
            }
            (.., Some(Pattern::Iota)) => Source::Iota,
            (.., Some(Pattern::Random)) => {
                let mut seed = Hasher::default();
                seed.bytes(buffer.name.as_bytes());
                Source::Random(seed)
            }
            _ => {
                let value = buffer.fill.filter(|&value| value != Number::Integer(0));
                Source::Constant(value.map_or(Ok(0), |value| element.encode(value))?)
            }
        };
        let mut region = Region::new("", RegionKind::Buffer, 0, size);
        region.element = element;
        Ok(Self { is_filled: source == Source::Constant(0), source, region })
    }

    /// How many bytes [`Self::fill`] has to write.
    pub fn unfilled_bytes(&self) -> u64 {
        if self.is_filled { 0 } else { self.region.size }
    }

    /// Whether the two are sure to be the same once they are filled. Files are not compared byte by byte.
    pub fn is_like(&self, other: &Self) -> bool {
        let has_same_source = match (&self.source, &other.source) {
            (Source::File(own), Source::File(other)) => std::ptr::eq(&own[..], &other[..]),
            (own, other) => own == other,
        };
        has_same_source && (self.region.size, self.region.element) == (other.region.size, other.region.element)
    }

    pub fn filled(mut self) -> Self {
        at_once(self.fill());
        self
    }

    pub async fn fill(&mut self) {
        for page in 0..self.unfilled_bytes().div_ceil(PAGE_SIZE as u64) as usize {
            self.fill_page(page);
            if (page + 1).is_multiple_of(PAGES_IN_A_PIECE) {
                pause().await;
            }
        }
        self.is_filled = true;
    }

    pub(super) fn into_region(self) -> Region {
        self.region
    }

    fn fill_page(&mut self, page: usize) {
        let (element, region) = (self.region.element, &mut self.region);
        let count = region.size / element.size() as u64;
        match &self.source {
            Source::File(bytes) => {
                bytes.chunks(PAGE_SIZE).nth(page).into_iter().for_each(|part| region.write(page * PAGE_SIZE, part));
            }
            Source::Values(bits) => generate(region, page, bits.len() as u64, &|index| bits[index as usize]),
            &Source::Constant(bits) => generate(region, page, count, &|_| bits),
            Source::Iota => generate(region, page, count, &|index| element.float_bits(index as f64).unwrap_or(index)),
            // The usual type is worth a loop of its own.
            &Source::Random(seed) if element == ElementType::F32 => {
                generate_sized::<4>(region, page, count, |index| random(ElementType::F32, seed, index));
            }
            &Source::Random(seed) => generate(region, page, count, &|index| random(element, seed, index)),
        }
    }
}

/// Changing this changes [`crate::RUN_VERSION`].
#[inline(always)]
fn random(element: ElementType, mut seed: Hasher, index: u64) -> u64 {
    seed.word(index);
    let bits = seed.finish();
    let value = (bits as i64 >> 11) as f64 / (1u64 << 52) as f64;
    let ignored: u64 = if matches!(element, ElementType::F16 | ElementType::Bf16) { u32::MAX.into() } else { 0 };
    element.float_bits(f64::from_bits(value.to_bits() & !ignored)).unwrap_or(bits)
}

/// Writes those of the first `count` elements that lie in one page.
fn generate(region: &mut Region, page: usize, count: u64, bits: &dyn Fn(u64) -> u64) {
    match region.element.size() {
        1 => generate_sized::<1>(region, page, count, bits),
        2 => generate_sized::<2>(region, page, count, bits),
        4 => generate_sized::<4>(region, page, count, bits),
        _ => generate_sized::<8>(region, page, count, bits),
    }
}

fn generate_sized<const SIZE: usize>(region: &mut Region, page: usize, count: u64, bits: impl Fn(u64) -> u64) {
    let first = (page * (PAGE_SIZE / SIZE)) as u64;
    if first < count {
        for (place, index) in region.page_mut(page).as_chunks_mut::<SIZE>().0.iter_mut().zip(first..count) {
            place.copy_from_slice(&bits(index).to_le_bytes()[..SIZE]);
        }
    }
}
