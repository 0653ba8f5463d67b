//! An element whose children are [`Sketch`]es of items that change.

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use leptos::html::Div;
use leptos::prelude::*;
use web_sys::Element;

use super::Sketch;

/// A list with more new rows than this has a frame to itself, so that a page full of new lists is never one long task.
const MANY: usize = 24;

/// The `node_ref` of an empty `div`, which then has a child for each item. A child stays with its item's key, and is
/// drawn again only when the item differs.
pub fn sketched<K: PartialEq + Send + Sync + 'static, T: PartialEq + Send + Sync + 'static>(
    items: impl Fn() -> Vec<(K, T)> + Send + Sync + 'static,
    draw: fn(&T) -> Sketch,
) -> NodeRef<Div> {
    let (node, items) = (NodeRef::<Div>::new(), Memo::new(move |_| Arc::new(items())));
    let (mut shown, mut children) = (Arc::<Vec<(K, T)>>::default(), Children::default());
    let retry = ArcTrigger::new();
    Effect::new(move || {
        let Some(parent) = node.get() else { return };
        let new = items.get();
        let change = |(key, item): &(K, T)| {
            let from = shown.iter().position(|(old_key, _)| old_key == key);
            Change { from, sketch: from.is_none_or(|from| shown[from].1 != *item).then(|| draw(item)) }
        };
        let changes: Vec<_> = new.iter().map(change).collect();
        if changes.iter().filter(|change| change.sketch.is_some()).count() > MANY && !take_frame() {
            retry.track();
            let retry = retry.clone();
            return after_frame(move || retry.notify());
        }
        children.update(&parent, changes);
        shown = new;
    });
    node
}

/// Likewise, for items that are known by their numbers.
pub fn sketched_rows<T: PartialEq + Send + Sync + 'static>(
    rows: Memo<Range<usize>>,
    pick: impl Fn(usize) -> Option<T> + Send + Sync + 'static,
    draw: fn(&T) -> Sketch,
) -> NodeRef<Div> {
    sketched(move || rows.get().filter_map(|row| Some((row, pick(row)?))).collect(), draw)
}

/// Whether the coming frame was free.
fn take_frame() -> bool {
    thread_local!(static IS_TAKEN: Cell<bool> = const { Cell::new(false) });
    let was_free = !IS_TAKEN.replace(true);
    if was_free {
        after_frame(|| IS_TAKEN.set(false));
    }
    was_free
}

fn after_frame(action: impl FnOnce() + 'static) {
    request_animation_frame(|| set_timeout(action, Duration::ZERO));
}

/// What becomes of one place among the children.
struct Change {
    /// The old place of the child that comes here.
    from: Option<usize>,
    /// Its look, if that is new.
    sketch: Option<Sketch>,
}

#[derive(Default)]
struct Children(Vec<(Element, Sketch)>);

impl Children {
    fn update(&mut self, parent: &Element, changes: Vec<Change>) {
        let staying = longest_ascent(&changes.iter().filter_map(|change| change.from).collect::<Vec<_>>());
        let mut old: Vec<_> = self.0.drain(..).map(Some).collect();
        for Change { from, sketch } in changes.into_iter().rev() {
            let child = match (from.and_then(|from| old[from].take()), sketch) {
                (Some((element, was)), Some(sketch)) => (sketch.patch(element, &was), sketch),
                (None, Some(sketch)) => (sketch.build(), sketch),
                (Some(child), None) => child,
                (None, None) => continue,
            };
            if from.is_none_or(|from| !staying.contains(&from)) {
                _ = parent.insert_before(&child.0, self.0.last().map(|(next, _)| next.as_ref()));
            }
            self.0.push(child);
        }
        self.0.reverse();
        old.into_iter().flatten().for_each(|(element, _)| element.remove());
    }
}

/// The most numbers that are in order already. A child that is moved has to be laid out anew.
fn longest_ascent(numbers: &[usize]) -> Vec<usize> {
    // For each length, the index of the lowest end of such a run.
    let (mut ends, mut previous) = (Vec::<usize>::new(), Vec::new());
    for (index, number) in numbers.iter().enumerate() {
        let length = ends.partition_point(|&end| numbers[end] < *number);
        previous.push(length.checked_sub(1).map(|shorter| ends[shorter]));
        match ends.get_mut(length) {
            Some(end) => *end = index,
            None => ends.push(index),
        }
    }
    std::iter::successors(ends.last().copied(), |&index| previous[index]).map(|index| numbers[index]).collect()
}

#[cfg(test)]
mod tests {
    use wasm_bindgen_test::wasm_bindgen_test;

    use super::*;

    #[wasm_bindgen_test]
    fn rows_that_come_to_the_top_leave_the_others_in_place() {
        assert_eq!(longest_ascent(&[7, 8, 9, 0, 1, 3, 2, 4]), [4, 2, 1, 0]);
    }

    #[wasm_bindgen_test]
    fn children_come_go_and_change_places() {
        let (parent, mut children, mut old) = (Sketch::new("div").build(), Children::default(), "");
        for letters in ["abcde", "dabe", "xebyad", "dayb", "", "q"] {
            let change = |letter: char| {
                let from = old.find(letter);
                Change { from, sketch: from.is_none().then(|| Sketch::span("").text(letter.to_string())) }
            };
            children.update(&parent, letters.chars().map(change).collect());
            assert_eq!(parent.text_content().unwrap(), letters);
            old = letters;
        }
    }
}
