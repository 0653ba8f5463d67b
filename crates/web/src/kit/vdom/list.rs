//! An element whose children are [`VirtualNode`]s of items that change.

use std::ops::Range;
use std::sync::Arc;

use leptos::html::Div;
use leptos::prelude::*;

use super::children::{Change, Children};
use super::node::VirtualNode;
use crate::kit::frames::{after_frame, take_frame};

/// A change to more nodes than this waits for a frame of its own.
const FEW_NODES: usize = 300;
/// One to more than this takes several, from the top down.
const NODES_IN_A_FRAME: usize = 800;

/// The `node_ref` of an empty `div`, which then has a child for each item. A child stays with its item's key, and is
/// drawn again only when the item differs.
pub fn keyed_children<K: PartialEq + Send + Sync + 'static, T: PartialEq + Send + Sync + 'static>(
    items: impl Fn() -> Vec<(K, T)> + Send + Sync + 'static,
    draw: fn(&T) -> VirtualNode,
) -> NodeRef<Div> {
    let (node, items) = (NodeRef::<Div>::new(), Memo::new(move |_| Arc::new(items())));
    let (mut shown, mut children) = (Arc::<Vec<(K, T)>>::default(), Children::default());
    let retry = ArcTrigger::new();
    Effect::new(move || {
        let Some(parent) = node.get() else { return };
        let new = items.get();
        let change = |(key, item): &(K, T)| {
            let from = shown[..children.len()].iter().position(|(old_key, _)| old_key == key);
            let differs = from.is_none_or(|from| children.is_behind(from) || shown[from].1 != *item);
            Change { from, vnode: differs.then(|| draw(item)) }
        };
        let plan = children.plan(new.iter().map(change).collect());
        let cost = plan.cost();
        let has_frame = cost <= FEW_NODES || take_frame();
        if has_frame {
            children.update(&parent, plan, NODES_IN_A_FRAME);
            shown = new;
        }
        if !has_frame || cost > NODES_IN_A_FRAME {
            retry.track();
            let retry = retry.clone();
            after_frame(move || retry.notify());
        }
    });
    node
}

/// Likewise, for items that are known by their numbers.
pub fn keyed_rows<T: PartialEq + Send + Sync + 'static>(
    rows: Memo<Range<usize>>,
    pick: impl Fn(usize) -> Option<T> + Send + Sync + 'static,
    draw: fn(&T) -> VirtualNode,
) -> NodeRef<Div> {
    keyed_children(move || rows.get().filter_map(|row| Some((row, pick(row)?))).collect(), draw)
}
