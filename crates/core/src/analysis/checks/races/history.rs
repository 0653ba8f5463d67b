//! The accesses that a dword remembers: a list, newest first, which all dwords with the same past share.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::FxBuildHasher;

use super::clock::Clock;
use super::manner::Manner;
use super::pool::Pool;

/// One instruction's access to some bytes of a dword.
#[derive(Clone, Debug, Default)]
pub struct Touch {
    pub wave: u64,
    /// Its step, or for most that store nothing its wave's epoch, which lets the rounds of a loop share one node.
    pub time: u64,
    /// The instruction's [`Site::number`](crate::analysis::checks::site::Site::number).
    pub site: u32,
    /// A bit for each.
    pub bytes: u8,
    pub manner: Manner,
    pub changes: bool,
    /// Whether it is the LDS side of a copy.
    pub is_copy: bool,
    /// What the wave knew when it stored. Any store may turn out to be a flag.
    pub clock: Option<Rc<Clock>>,
}

impl Touch {
    /// Whether it gives its bytes a value that owes nothing to the accesses before it.
    #[inline]
    pub fn replaces(&self) -> bool {
        self.changes && self.manner.stores()
    }

    #[inline]
    fn key(&self) -> (u64, u64, u32, u8, bool) {
        (self.wave, self.time, self.site, self.bytes | (self.manner as u8) << 4, self.changes)
    }
}

/// The number of a list's first node.
pub type History = u32;

pub const EMPTY: History = 0;
/// Higher numbers are no histories.
pub const MOST_NODES: History = 1 << 28;
const RECENT: usize = 256;

#[derive(Default)]
struct Node {
    touch: Touch,
    next: History,
    /// How many dwords and nodes lead to it.
    users: u32,
}

pub struct Histories {
    nodes: Pool<Node>,
    /// Those that have lost their last user since [`Self::collect`]. Until then their numbers stay good.
    unused: Vec<History>,
    /// By a hash of their contents, so that a list is seldom made twice.
    recent: Box<[History; RECENT]>,
    kept: Vec<History>,
}

impl Default for Histories {
    fn default() -> Self {
        let mut nodes = Pool::default();
        let recent = Box::new([nodes.add(Node::default()); RECENT]);
        Self { nodes, unused: Vec::new(), recent, kept: Vec::new() }
    }
}

impl Histories {
    #[inline]
    pub fn touches(&self, mut history: History) -> impl Iterator<Item = &Touch> + Clone {
        std::iter::from_fn(move || {
            let node = (history != EMPTY).then(|| &self.nodes[history])?;
            history = node.next;
            Some(&node.touch)
        })
    }

    /// A history with this touch, and then those of another that `keeps` is true of.
    #[inline]
    pub fn extended(&mut self, history: History, touch: Touch, mut keeps: impl FnMut(&Touch) -> bool) -> History {
        let (mut at, mut tail, mut copied) = (history, history, 0);
        self.kept.clear();
        while at != EMPTY {
            let node = &self.nodes[at];
            match keeps(&node.touch) {
                true => self.kept.push(at),
                false => (tail, copied) = (node.next, self.kept.len()),
            }
            at = node.next;
        }
        for index in (0..copied).rev() {
            tail = self.node(self.nodes[self.kept[index]].touch.clone(), tail);
        }
        self.node(touch, tail)
    }

    fn node(&mut self, touch: Touch, next: History) -> History {
        let place = FxBuildHasher.hash_one((touch.key(), next)) as usize % RECENT;
        let known = &self.nodes[self.recent[place]];
        if known.next == next && known.touch.key() == touch.key() {
            return self.recent[place];
        }
        if self.nodes.is_full(MOST_NODES) {
            return next;
        }
        let history = self.nodes.add(Node { touch, next, users: 0 });
        self.hold(next, 1);
        self.recent[place] = history;
        history
    }

    /// So many dwords have gone from one history to another.
    #[inline]
    pub fn transfer(&mut self, from: History, to: History, dwords: u32) {
        self.hold(to, dwords);
        self.let_go(from, dwords);
    }

    #[inline]
    fn hold(&mut self, history: History, users: u32) {
        if history != EMPTY {
            self.nodes[history].users += users;
        }
    }

    #[inline]
    fn let_go(&mut self, history: History, users: u32) {
        if history != EMPTY {
            let node = &mut self.nodes[history];
            node.users -= users;
            if node.users == 0 {
                self.unused.push(history);
            }
        }
    }

    /// Frees the nodes that nothing leads to. A free one touches no bytes.
    #[inline]
    pub fn collect(&mut self) {
        while let Some(history) = self.unused.pop() {
            let node = &mut self.nodes[history];
            if node.users == 0 && node.touch.bytes != 0 {
                let next = std::mem::take(node).next;
                self.nodes.release(history);
                self.let_go(next, 1);
            }
        }
    }
}
