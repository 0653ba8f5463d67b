//! The children of one element, brought from one list of [`VirtualNode`]s to the next with little work for the browser.

use web_sys::Node;

use super::node::VirtualNode;

/// What becomes of one place among the children.
pub struct Change {
    /// The old place of the child that belongs here.
    pub from: Option<usize>,
    /// Its look, if that is new.
    pub vnode: Option<VirtualNode>,
}

pub struct Patch(Vec<Step>);

struct Step {
    change: Change,
    /// The old place of the node to use: the child's own, or that of one which has gone.
    source: Option<usize>,
    cost: usize,
}

impl Patch {
    /// In nodes.
    pub fn cost(&self) -> usize {
        self.0.iter().map(|step| step.cost).sum()
    }
}

#[derive(Default)]
pub struct Children(Vec<Child>);

struct Child {
    node: Node,
    vnode: VirtualNode,
    is_behind: bool,
}

impl Children {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether the last update left this child's change out.
    pub fn is_behind(&self, place: usize) -> bool {
        self.0[place].is_behind
    }

    /// New children take over the nodes of those that go, since rows are much alike.
    pub fn plan(&self, changes: Vec<Change>) -> Patch {
        let kept: Vec<_> = changes.iter().filter_map(|change| change.from).collect();
        let mut spare = (0..self.len()).filter(|place| !kept.contains(place));
        let step = |change: Change| {
            let source = change.from.or_else(|| spare.next());
            let old = source.map(|place| &self.0[place].vnode);
            Step { cost: change.vnode.as_ref().map_or(0, |vnode| vnode.cost(old)), source, change }
        };
        Patch(changes.into_iter().map(step).collect())
    }

    /// Once the budget is spent, children keep their old looks, and the list ends at the first that has none.
    pub fn update(&mut self, parent: &Node, Patch(steps): Patch, budget: usize) {
        let mut old: Vec<_> = self.0.drain(..).map(Some).collect();
        let (mut sources, mut spent) = (Vec::new(), 0);
        for Step { change, source, cost } in steps {
            let is_behind = spent > budget && change.vnode.is_some();
            if is_behind && change.from.is_none() {
                break;
            }
            let (node, vnode) = match (source.and_then(|place| old[place].take()), change.vnode) {
                (Some(was), Some(vnode)) if !is_behind => (vnode.patch(was.node, &was.vnode), vnode),
                (Some(was), _) => (was.node, was.vnode),
                (None, Some(vnode)) => (vnode.build(), vnode),
                (None, None) => continue,
            };
            spent += cost;
            sources.push(source);
            self.0.push(Child { node, vnode, is_behind });
        }
        old.into_iter().flatten().for_each(|child| _ = parent.remove_child(&child.node));
        self.put_in_order(parent, &sources);
    }

    fn put_in_order(&self, parent: &Node, sources: &[Option<usize>]) {
        let staying = longest_ascent(&sources.iter().copied().flatten().collect::<Vec<_>>());
        for (place, source) in sources.iter().enumerate().rev() {
            if source.is_none_or(|source| !staying.contains(&source)) {
                _ = parent.insert_before(&self.0[place].node, self.0.get(place + 1).map(|next| &next.node));
            }
        }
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

    /// The children are known by their letters in either case, and show them as they are.
    fn show(children: &mut Children, parent: &Node, letters: &str, budget: usize) -> String {
        let old = parent.text_content().unwrap();
        let change = |letter: char| {
            let from = old.to_lowercase().find(letter.to_ascii_lowercase());
            Change { from, vnode: (!old.contains(letter)).then(|| VirtualNode::span("").text(letter.to_string())) }
        };
        children.update(parent, children.plan(letters.chars().map(change).collect()), budget);
        parent.text_content().unwrap()
    }

    #[wasm_bindgen_test]
    fn children_come_go_and_change_places() {
        let (parent, mut children) = (VirtualNode::new("div").build(), Children::default());
        for letters in ["abcde", "dabe", "xebyad", "dAyb", "mnop", "opqr", "", "q"] {
            assert_eq!(show(&mut children, &parent, letters, 100), letters);
        }
    }

    #[wasm_bindgen_test]
    fn a_jump_to_other_rows_keeps_the_nodes() {
        let (parent, mut children) = (VirtualNode::new("div").build(), Children::default());
        show(&mut children, &parent, "abc", 100);
        let first = parent.first_child();
        assert_eq!(show(&mut children, &parent, "xyz", 100), "xyz");
        assert_eq!(parent.first_child(), first);
    }

    #[wasm_bindgen_test]
    fn a_change_beyond_the_budget_is_finished_by_later_ones() {
        let (parent, mut children) = (VirtualNode::new("div").build(), Children::default());
        show(&mut children, &parent, "abcde", 100);
        assert_eq!(show(&mut children, &parent, "ABCxE", 1), "ABc");
        assert_eq!([0, 1, 2].map(|place| children.is_behind(place)), [false, false, true]);
        assert_eq!(show(&mut children, &parent, "ABCxE", 1), "ABCx");
        assert_eq!(show(&mut children, &parent, "ABCxE", 1), "ABCxE");
    }
}
