//! A value for each dword of an address space. Only the pages that have been asked for take memory.

use rustc_hash::FxHashMap;

const PAGE: usize = 1024;

#[derive(Default)]
pub struct Dwords<T> {
    pages: Vec<Box<[T]>>,
    /// Where each page is in that list, and the last one that was looked up.
    places: FxHashMap<u64, usize>,
    latest: Option<(u64, usize)>,
}

impl<T: Copy + Default> Dwords<T> {
    /// The values from the dword `first` on: `count` of them, or as many as are left in its page.
    #[inline]
    pub fn run(&mut self, first: u64, count: usize) -> &mut [T] {
        let (page, start) = (first / PAGE as u64, first as usize % PAGE);
        let place = match self.latest {
            Some((latest, place)) if latest == page => place,
            _ => self.find(page),
        };
        &mut self.pages[place][start..PAGE.min(start + count)]
    }

    #[inline]
    pub fn at(&mut self, dword: u64) -> &mut T {
        &mut self.run(dword, 1)[0]
    }

    pub fn get(&self, dword: u64) -> T {
        let page = self.places.get(&(dword / PAGE as u64));
        page.map_or(T::default(), |&place| self.pages[place][dword as usize % PAGE])
    }

    /// Calls `visit` with the values of `count` dwords, a page at a time, and with how many came before.
    #[inline]
    pub fn for_each_run(&mut self, first: u64, count: usize, mut visit: impl FnMut(usize, &mut [T])) {
        let mut done = 0;
        while done < count {
            let values = self.run(first + done as u64, count - done);
            visit(done, values);
            done += values.len();
        }
    }

    fn find(&mut self, page: u64) -> usize {
        let place = *self.places.entry(page).or_insert_with(|| {
            self.pages.push(vec![T::default(); PAGE].into());
            self.pages.len() - 1
        });
        self.latest = Some((page, place));
        place
    }
}
