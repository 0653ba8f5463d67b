//! Numbered places for values, which are used again once they are free.

use std::ops::{Index, IndexMut};

const CHUNK: usize = 64;

/// It grows a chunk at a time. One list would need three times its size to double, and WebAssembly never gives memory
/// back.
#[derive(Default)]
pub struct Pool<T> {
    chunks: Vec<Box<[T; CHUNK]>>,
    /// How many places have ever been taken.
    taken: u32,
    free: Vec<u32>,
}

impl<T: Default> Pool<T> {
    /// Whether the next place would be past the first `most`.
    #[inline]
    pub fn is_full(&self, most: u32) -> bool {
        self.taken >= most && self.free.is_empty()
    }

    #[inline(always)]
    pub fn add(&mut self, value: T) -> u32 {
        let place = self.free.pop().unwrap_or_else(|| self.grow());
        self[place] = value;
        place
    }

    #[inline]
    pub fn release(&mut self, place: u32) {
        self.free.push(place);
    }

    fn grow(&mut self) -> u32 {
        if (self.taken as usize).is_multiple_of(CHUNK) {
            self.chunks.push(Box::new(std::array::from_fn(|_| T::default())));
        }
        self.taken += 1;
        self.taken - 1
    }
}

impl<T> Index<u32> for Pool<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, place: u32) -> &T {
        &self.chunks[place as usize / CHUNK][place as usize % CHUNK]
    }
}

impl<T> IndexMut<u32> for Pool<T> {
    #[inline(always)]
    fn index_mut(&mut self, place: u32) -> &mut T {
        &mut self.chunks[place as usize / CHUNK][place as usize % CHUNK]
    }
}
