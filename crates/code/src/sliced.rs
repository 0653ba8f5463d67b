//! Long work that can stop and go on later, so that the page's worker can answer requests in between.
//!
//! Such work is an `async fn` that awaits only [`pause`] and other such work. No executor or thread takes part.

use std::cell::RefCell;
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

/// How many items of a loop make one piece: about a millisecond's worth of instructions to analyse.
const ITEMS_IN_A_PIECE: usize = 1024;
/// An item that is freed may hold a whole block of instructions.
const FREED_IN_A_PIECE: usize = 16;

/// Work under way. Dropping it gives the work up.
pub struct Sliced<T>(Pin<Box<dyn Future<Output = T>>>);

impl<T> Sliced<T> {
    pub fn new(work: impl Future<Output = T> + 'static) -> Self {
        Self(Box::pin(work))
    }

    /// Works up to the next pause, and on from there while `has_time`. It must not be called again after its result.
    pub fn advance(&mut self, has_time: &dyn Fn() -> bool) -> Option<T> {
        loop {
            match self.0.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                Poll::Ready(result) => return Some(result),
                Poll::Pending if has_time() => {}
                Poll::Pending => return None,
            }
        }
    }
}

impl<T> std::fmt::Debug for Sliced<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Sliced")
    }
}

/// Does all of the work now.
pub fn at_once<T>(work: impl Future<Output = T>) -> T {
    let mut work = pin!(work);
    loop {
        if let Poll::Ready(result) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return result;
        }
    }
}

/// A place where the work may stop.
pub fn pause() -> Pause {
    Pause(true)
}

/// A pause for the body of a loop, which is one only after every so many items.
pub fn pause_at(index: usize) -> Pause {
    Pause((index + 1).is_multiple_of(ITEMS_IN_A_PIECE))
}

#[must_use = "a pause must be awaited"]
pub struct Pause(bool);

impl Future for Pause {
    type Output = ();

    #[inline]
    fn poll(mut self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        if std::mem::take(&mut self.0) { Poll::Pending } else { Poll::Ready(()) }
    }
}

/// Each frees one item at a time.
type Discarded = Vec<Box<dyn Iterator<Item = ()>>>;

thread_local! {
    /// `None` unless somebody has undertaken to call [`free_discarded`]. A drop cannot pause, nor be handed a list.
    static DISCARDED: RefCell<Option<Discarded>> = const { RefCell::new(None) };
}

/// From now on, long lists that are discarded on this thread wait for [`free_discarded`].
pub fn put_off_freeing() {
    DISCARDED.with_borrow_mut(|all| _ = all.get_or_insert_default());
}

/// For the `Drop` of what has an item for each instruction, since freeing those takes longer than a slice.
pub fn discard(items: impl ExactSizeIterator + 'static) {
    if items.len() > ITEMS_IN_A_PIECE {
        put_back(Box::new(items.map(drop)));
    }
}

fn put_back(items: Box<dyn Iterator<Item = ()>>) {
    let mut items = Some(items);
    _ = DISCARDED.try_with(|all| all.borrow_mut().iter_mut().for_each(|all| all.extend(items.take())));
}

pub async fn free_discarded() {
    while let Some(mut items) = DISCARDED.with_borrow_mut(|all| all.as_mut()?.pop()) {
        if items.nth(FREED_IN_A_PIECE).is_some() {
            put_back(items);
        }
        pause().await;
    }
}

#[cfg(test)]
mod tests {
    use std::rc::Rc;

    use super::*;

    async fn sum(count: usize) -> usize {
        let mut sum = 0;
        for index in 0..count {
            sum += index;
            pause_at(index).await;
        }
        sum
    }

    #[test]
    fn work_stops_at_each_pause_and_ends_as_it_would_at_once() {
        let mut work = Sliced::new(sum(3000));
        assert_eq!([(); 3].map(|()| work.advance(&|| false)), [None, None, Some(4_498_500)]);
        assert_eq!(at_once(sum(3000)), 4_498_500);
    }

    #[test]
    fn a_long_list_is_freed_at_once_unless_that_is_put_off_and_then_in_pieces() {
        let item = Rc::new(());
        let others = || Rc::strong_count(&item) - 1;
        discard(vec![item.clone(); 3000].into_iter());
        assert_eq!(others(), 0);
        put_off_freeing();
        discard(vec![item.clone(); 3000].into_iter());
        Sliced::new(free_discarded()).advance(&|| false);
        assert!((1000..3000).contains(&others()));
        at_once(free_discarded());
        assert_eq!(others(), 0);
    }
}
