//! Long work that can stop and go on later, so that the page's worker can answer requests in between.
//!
//! Such work is an `async fn` that awaits only [`pause`] and other such work. No executor or thread takes part.

use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};

/// How many items of a loop make one piece: about a millisecond's worth of instructions to analyse.
const ITEMS_IN_A_PIECE: usize = 1024;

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

#[cfg(test)]
mod tests {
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
}
