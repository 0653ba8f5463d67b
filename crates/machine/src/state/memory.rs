//! Global memory: named regions of copy-on-write pages, with nothing mapped between them.

use std::cell::Cell;
use std::rc::Rc;

use super::number::ElementType;
use super::shape::Shape;

pub const PAGE_SIZE: usize = 16 << 10;
/// How far ahead of a load of consecutive addresses it pays to prefetch.
pub const PREFETCH_DISTANCE: usize = 4 << 10;

/// Aligned, so that a row of lanes at an aligned address lies in the fewest cache lines.
#[derive(Clone, Debug)]
#[repr(align(64))]
struct Page([u8; PAGE_SIZE]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RegionKind {
    Buffer,
    Arguments,
    Scratch,
    /// The queue, its signal, the dispatch packet and the like.
    Runtime,
    Code,
    Constants,
    Variables,
}

#[derive(Clone, Debug)]
pub struct Region {
    pub name: Rc<str>,
    pub kind: RegionKind,
    pub address: u64,
    /// In bytes, below 4 GiB.
    pub size: u64,
    pub element: ElementType,
    /// If the launch gives it one.
    pub(crate) shape: Option<Rc<Shape>>,
    pages: Vec<Rc<Page>>,
}

/// Splits `length` bytes from `offset` at page boundaries: the page, the place in it, and the place in the whole.
fn spans(offset: usize, length: usize) -> impl Iterator<Item = (usize, std::ops::Range<usize>, usize)> {
    let mut done = 0;
    std::iter::from_fn(move || {
        let (start, before) = ((offset + done) % PAGE_SIZE, done);
        done += (length - done).min(PAGE_SIZE - start);
        (done > before).then(|| ((offset + before) / PAGE_SIZE, start..start + done - before, before))
    })
}

impl Region {
    /// All zeros, which take no memory until they are written.
    pub(crate) fn new(name: &str, kind: RegionKind, address: u64, size: u64) -> Self {
        let mut region =
            Self { name: name.into(), kind, address, size: 0, element: ElementType::U32, shape: None, pages: vec![] };
        region.grow(size);
        region
    }

    pub(crate) fn holding(name: &str, kind: RegionKind, address: u64, bytes: &[u8]) -> Self {
        let mut region = Self::new(name, kind, address, bytes.len() as u64);
        region.write(0, bytes);
        region
    }

    pub(crate) fn grow(&mut self, size: u64) {
        if size > self.size {
            self.size = size;
            self.pages.resize(size.div_ceil(PAGE_SIZE as u64) as usize, Rc::new(Page([0; PAGE_SIZE])));
        }
    }

    #[inline]
    pub fn end(&self) -> u64 {
        self.address + self.size
    }

    #[inline]
    pub fn contains(&self, address: u64) -> bool {
        address.wrapping_sub(self.address) < self.size
    }

    /// Whether a kernel may store to it.
    #[inline]
    pub fn is_writable(&self) -> bool {
        !matches!(self.kind, RegionKind::Code | RegionKind::Constants)
    }

    /// One axis, unless the launch gives it more.
    pub fn shape(&self) -> Shape {
        self.shape.as_deref().cloned().unwrap_or_else(|| Shape(vec![self.size / self.element.size() as u64]))
    }

    /// The element that has this byte: `out[3, 17]`.
    pub fn element_name(&self, address: u64) -> String {
        self.shape().element_name(&self.name, (address - self.address) / self.element.size() as u64)
    }

    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = vec![0; self.size as usize];
        self.read(0, &mut bytes);
        bytes
    }

    #[inline]
    pub(crate) fn page_mut(&mut self, index: usize) -> &mut [u8; PAGE_SIZE] {
        &mut Rc::make_mut(&mut self.pages[index]).0
    }

    /// The bytes at an offset, unless they cross into another page.
    #[inline(always)]
    pub(crate) fn in_one_page(&self, offset: usize, length: usize) -> Option<&[u8]> {
        self.pages.get(offset / PAGE_SIZE)?.0[offset % PAGE_SIZE..].get(..length)
    }

    /// As [`Self::in_one_page`], unless a snapshot shares the page.
    #[inline(always)]
    pub(crate) fn in_own_page(&mut self, offset: usize, length: usize) -> Option<&mut [u8]> {
        Rc::get_mut(self.pages.get_mut(offset / PAGE_SIZE)?)?.0[offset % PAGE_SIZE..].get_mut(..length)
    }

    /// Where `length` bytes at `address` lie in the region, if all of them do.
    #[inline(always)]
    pub(crate) fn offset_of(&self, address: u64, length: usize) -> Option<usize> {
        let offset = address.wrapping_sub(self.address);
        (offset.checked_add(length as u64)? <= self.size).then_some(offset as usize)
    }

    /// The bytes at an address, if they lie in one of its pages.
    #[inline(always)]
    pub(crate) fn at(&self, address: u64, length: usize) -> Option<&[u8]> {
        self.in_one_page(self.offset_of(address, length)?, length)
    }

    /// As [`Self::at`], unless a snapshot shares the page.
    #[inline(always)]
    pub(crate) fn at_mut(&mut self, address: u64, length: usize) -> Option<&mut [u8]> {
        self.in_own_page(self.offset_of(address, length)?, length)
    }

    /// Asks the host's cache for bytes that will probably be read soon, if the region has them. A kernel goes through
    /// its buffers too slowly for the host to see where it is heading.
    #[inline(always)]
    pub(crate) fn prefetch(&self, offset: usize, length: usize) {
        #[cfg(target_arch = "x86_64")]
        if let Some(page) = self.pages.get(offset / PAGE_SIZE) {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            for line in 0..length.div_ceil(64) {
                let place = page.0.as_ptr().wrapping_add(offset % PAGE_SIZE + 64 * line);
                // SAFETY: every x86-64 has this instruction, and it neither reads nor faults.
                unsafe { _mm_prefetch::<_MM_HINT_T0>(place.cast()) };
            }
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = (offset, length);
    }

    pub(crate) fn pages(&self) -> impl Iterator<Item = &[u8; PAGE_SIZE]> {
        self.pages.iter().map(|page| &page.0)
    }

    #[inline(always)]
    pub(crate) fn read(&self, offset: usize, out: &mut [u8]) {
        match self.in_one_page(offset, out.len()) {
            Some(bytes) => out.copy_from_slice(bytes),
            None => self.read_across_pages(offset, out),
        }
    }

    #[inline(always)]
    pub(crate) fn write(&mut self, offset: usize, bytes: &[u8]) {
        if (1..=PAGE_SIZE - offset % PAGE_SIZE).contains(&bytes.len()) {
            self.page_mut(offset / PAGE_SIZE)[offset % PAGE_SIZE..][..bytes.len()].copy_from_slice(bytes);
        } else {
            self.write_across_pages(offset, bytes);
        }
    }

    fn read_across_pages(&self, offset: usize, out: &mut [u8]) {
        for (page, range, at) in spans(offset, out.len()) {
            out[at..at + range.len()].copy_from_slice(&self.pages[page].0[range]);
        }
    }

    fn write_across_pages(&mut self, offset: usize, bytes: &[u8]) {
        for (page, range, at) in spans(offset, bytes.len()) {
            let part = &bytes[at..at + range.len()];
            self.page_mut(page)[range].copy_from_slice(part);
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Memory {
    /// In address order, without overlap.
    regions: Vec<Region>,
}

impl Memory {
    #[inline]
    pub fn regions(&self) -> &[Region] {
        &self.regions
    }

    pub fn buffer(&self, name: &str) -> Option<&Region> {
        self.regions.iter().find(|region| region.kind == RegionKind::Buffer && *region.name == *name)
    }

    /// A region that has any of these addresses.
    pub fn overlapping(&self, address: u64, size: u64) -> Option<&Region> {
        self.regions.iter().find(|other| address < other.end() && other.address < address + size)
    }

    pub fn map(&mut self, region: Region) {
        let index = self.regions.partition_point(|other| (other.address, other.size) < (region.address, region.size));
        self.regions.insert(index, region);
    }

    /// The index of the last region that starts at or before `address`, or else of the first.
    #[inline]
    fn candidate(&self, address: u64) -> usize {
        self.regions.partition_point(|region| region.address <= address).saturating_sub(1)
    }

    #[inline]
    pub fn region_at(&self, address: u64) -> Option<&Region> {
        self.regions.get(self.candidate(address)).filter(|region| region.contains(address))
    }

    #[inline(always)]
    pub fn region_mut(&mut self, index: usize) -> Option<&mut Region> {
        self.regions.get_mut(index)
    }

    /// The region at `address`. An instruction mostly stays in one, which `hint` remembers.
    #[inline(always)]
    pub fn find(&mut self, address: u64, hint: &Cell<usize>) -> Option<&mut Region> {
        if self.regions.get(hint.get()).is_none_or(|region| !region.contains(address)) {
            self.remember(address, hint);
        }
        self.regions.get_mut(hint.get()).filter(|region| region.contains(address))
    }

    /// Sets the hint for next time.
    #[cold]
    pub fn remember(&self, address: u64, hint: &Cell<usize>) {
        hint.set(self.candidate(address));
    }

    /// The region that starts at or before `address`, however short it is.
    #[inline]
    pub fn region_from(&mut self, address: u64) -> &mut Region {
        let index = self.candidate(address);
        &mut self.regions[index]
    }

    /// Whether all of `length` bytes are mapped, and if `writing`, writable. They may lie in several regions.
    pub fn allows(&self, address: u64, length: usize, writing: bool) -> bool {
        let mut next = address;
        while next - address < length as u64 {
            match self.region_at(next) {
                Some(region) if !writing || region.is_writable() => next = region.end(),
                _ => return false,
            }
        }
        true
    }

    /// Stops at the first byte that is not mapped.
    pub fn read(&self, mut address: u64, mut out: &mut [u8]) {
        while let Some(region) = self.region_at(address).filter(|_| !out.is_empty()) {
            let (part, rest) = out.split_at_mut((region.end() - address).min(out.len() as u64) as usize);
            region.read((address - region.address) as usize, part);
            (address, out) = (region.end(), rest);
        }
    }

    /// Stops at the first byte that is not mapped.
    pub fn write(&mut self, mut address: u64, mut bytes: &[u8]) {
        while !bytes.is_empty() && self.region_at(address).is_some() {
            let region = self.region_from(address);
            let (part, rest) = bytes.split_at((region.end() - address).min(bytes.len() as u64) as usize);
            region.write((address - region.address) as usize, part);
            (address, bytes) = (region.end(), rest);
        }
    }

    /// Says where a bad address lies, by the nearest buffer or any region that is nearer.
    pub fn whereabouts(&self, address: u64) -> String {
        const FAR: u64 = 1 << 31;
        let distance =
            |region: &&Region| region.address.saturating_sub(address).max(address.saturating_sub(region.end()));
        let candidates =
            self.regions.iter().filter(|region| region.kind == RegionKind::Buffer || distance(region) < FAR);
        let Some(region) = self.region_at(address).or_else(|| candidates.min_by_key(distance)) else {
            return "the launch has no buffers".into();
        };
        let noun = if region.kind == RegionKind::Buffer { "buffer " } else { "" };
        let what = format!("{noun}`{}` ({} bytes at {:#x})", region.name, region.size, region.address);
        let inside = address.wrapping_sub(region.address);
        match distance(&region) {
            _ if region.contains(address) && !region.is_writable() => format!("that is in read-only {what}"),
            _ if region.contains(address) && region.kind == RegionKind::Scratch => {
                "that is outside this wave's scratch memory".into()
            }
            _ if region.contains(address) => {
                format!("the access starts at byte {inside} of {what} and runs past its end")
            }
            FAR.. => format!("nothing is mapped near it; the nearest is {what}"),
            bytes if address < region.address => format!("that is {bytes} bytes before {what}"),
            0 => format!("that is the first byte past the end of {what}"),
            bytes => format!("that is {bytes} bytes past the end of {what}"),
        }
    }

    /// Lets go of each page that `other` has with the same bytes, and shares that one until either writes.
    pub fn share_pages_with(&mut self, other: &Self) {
        for (ours, theirs) in self.regions.iter_mut().zip(&other.regions) {
            let are_equal: Vec<_> = ours.pages().zip(theirs.pages()).map(|(own, other)| own == other).collect();
            let equal = ours.pages.iter_mut().zip(&theirs.pages).zip(are_equal).filter(|it| it.1);
            equal.for_each(|((own, other), _)| *own = other.clone());
        }
    }

    pub fn shares_page(&self, other: &Self, address: u64) -> bool {
        let page = |memory: &Self| {
            let region = memory.region_at(address)?;
            Some(Rc::as_ptr(&region.pages[(address - region.address) as usize / PAGE_SIZE]))
        };
        page(self) == page(other)
    }

    pub fn bytes_not_shared_with(&self, other: &Self) -> usize {
        let of_region = |(ours, theirs): (&Region, &Region)| {
            let shared = |index: usize, page| theirs.pages.get(index).is_some_and(|other| Rc::ptr_eq(page, other));
            let blank = |index: usize, page| index > 0 && Rc::ptr_eq(page, &ours.pages[index - 1]);
            let own =
                ours.pages.iter().enumerate().filter(|&(index, page)| !shared(index, page) && !blank(index, page));
            own.count() * PAGE_SIZE + size_of_val(&*ours.pages) + size_of::<Region>()
        };
        self.regions.iter().zip(&other.regions).map(of_region).sum()
    }
}
