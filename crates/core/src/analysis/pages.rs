//! A value for each part of an address space, such as a dword. Only the pages that have been asked for take memory.

use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Pages<T> {
    pages: Vec<Box<[T]>>,
    /// Where each page is in that list, and the last one that was looked up, counted from 1.
    places: FxHashMap<u64, usize>,
    latest: (u64, usize),
}

impl<T: Copy + Default> Pages<T> {
    const PAGE: usize = (4096 / size_of::<T>()).next_power_of_two();

    /// The values from the part `first` on: `count` of them, or as many as are left in its page.
    #[inline(always)]
    fn run(&mut self, first: u64, count: usize) -> &mut [T] {
        let start = first as usize % Self::PAGE;
        &mut self.page_of(first)[start..Self::PAGE.min(start + count)]
    }

    #[inline(always)]
    pub fn at(&mut self, part: u64) -> &mut T {
        &mut self.page_of(part)[part as usize % Self::PAGE]
    }

    #[inline(always)]
    fn page_of(&mut self, part: u64) -> &mut [T] {
        let page = part / Self::PAGE as u64;
        let place = if self.latest.0 == page + 1 { self.latest.1 } else { self.find(page) };
        &mut self.pages[place]
    }

    pub fn get(&self, part: u64) -> T {
        let page = self.places.get(&(part / Self::PAGE as u64));
        page.map_or(T::default(), |&place| self.pages[place][part as usize % Self::PAGE])
    }

    /// Calls `visit` with the values of `count` parts, a page at a time.
    #[inline]
    pub fn for_each_run(&mut self, first: u64, count: usize, mut visit: impl FnMut(&mut [T])) {
        let mut done = 0;
        while done < count {
            let values = self.run(first + done as u64, count - done);
            visit(values);
            done += values.len();
        }
    }

    #[inline(never)]
    fn find(&mut self, page: u64) -> usize {
        let place = *self.places.entry(page).or_insert_with(|| {
            self.pages.push(vec![T::default(); Self::PAGE].into());
            self.pages.len() - 1
        });
        self.latest = (page + 1, place);
        place
    }
}
