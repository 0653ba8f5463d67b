//! gfx1250's clusters of workgroups: which one a workgroup is in, and where.

use wavestep_code::isa::Family;
use wavestep_code::object::Kernel;

use super::grid::{Grid, coordinates, linear};

const MOST_WORKGROUPS: u64 = 16;

/// How many workgroups a cluster has in x, y and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cluster(pub [u32; 3]);

impl Cluster {
    /// Each workgroup is on its own.
    pub const NONE: Self = Self([1; 3]);

    /// What the kernel's `.cluster_dims` asks for.
    pub fn of(kernel: Option<&Kernel>) -> Self {
        kernel.and_then(|kernel| kernel.metadata.as_ref()?.cluster_dims).map_or(Self::NONE, Self)
    }

    /// In workgroups.
    pub fn size(self) -> usize {
        self.0.iter().product::<u32>() as usize
    }

    /// The cluster that has this workgroup. Clusters are numbered as workgroups are: by x, then y, then z.
    pub fn index_of(self, grid: &Grid, workgroup: u64) -> u64 {
        if self == Self::NONE { workgroup } else { linear(self.id(grid.position(workgroup)), self.counts(grid)) }
    }

    /// A workgroup's number within its cluster.
    pub fn rank(self, position: [u32; 3]) -> usize {
        linear(self.place(position), self.0) as usize
    }

    /// The workgroup of this rank in the cluster of this number.
    pub fn member(self, grid: &Grid, cluster: u64, rank: usize) -> u64 {
        if self == Self::NONE {
            return cluster;
        }
        let (id, place) = (coordinates(cluster, self.counts(grid)), coordinates(rank as u64, self.0));
        linear([0, 1, 2].map(|axis| id[axis] * self.0[axis] + place[axis]), grid.counts)
    }

    /// How many clusters each axis has.
    fn counts(self, grid: &Grid) -> [u32; 3] {
        [0, 1, 2].map(|axis| grid.counts[axis] / self.0[axis])
    }

    /// The work-items of one cluster of such workgroups.
    pub fn items(self, workgroup: [u32; 3]) -> [u32; 3] {
        [0, 1, 2].map(|axis| workgroup[axis].saturating_mul(self.0[axis]))
    }

    /// `origin` is what asks for it.
    pub fn check(self, origin: &str, family: Family, grid: &Grid) -> Result<(), String> {
        let (sides, counts) = (self.0, grid.counts);
        let asks = format!("{origin} asks for clusters of {sides:?} workgroups");
        if self != Self::NONE && !family.features().clusters {
            return Err(format!("{asks}, and this target has no clusters"));
        }
        if sides.iter().fold(1, |count: u64, &side| count.saturating_mul(side.into())) > MOST_WORKGROUPS {
            return Err(format!("{asks}, and a cluster has at most {MOST_WORKGROUPS}"));
        }
        if (0..3).any(|axis| !counts[axis].is_multiple_of(sides[axis])) {
            let items = self.items(grid.workgroup);
            return Err(format!(
                "{asks}, and the launch has {counts:?}: make `workgroups` a multiple of {sides:?}, or `grid` of {items:?}"
            ));
        }
        Ok(())
    }

    /// The id of the cluster that has the workgroup at `position`.
    pub fn id(self, position: [u32; 3]) -> [u32; 3] {
        if self == Self::NONE { position } else { [0, 1, 2].map(|axis| position[axis] / self.0[axis]) }
    }

    fn place(self, position: [u32; 3]) -> [u32; 3] {
        [0, 1, 2].map(|axis| position[axis] % self.0[axis])
    }

    /// In four bits each: the workgroup's place in x, y and z, the largest places, and the largest rank.
    pub fn ttmp6(self, position: [u32; 3]) -> u32 {
        if self == Self::NONE {
            return 0;
        }
        let ([x, y, z], [width, height, depth]) = (self.place(position), self.0);
        let digits = [x, y, z, width - 1, height - 1, depth - 1, width * height * depth - 1];
        digits.iter().rev().fold(0, |word, digit| word << 4 | digit)
    }

    /// Bits 9:6 are not 0 in a cluster, and bits 24:21 have the workgroup's rank in it.
    pub fn ib_sts2(self, position: [u32; 3]) -> u32 {
        u32::from(self != Self::NONE) << 6 | (self.rank(position) as u32) << 21
    }
}
