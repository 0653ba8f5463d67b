//! A grid's workgroups and waves, numbered in dispatch order: by wave in the workgroup, then x, then y, then z.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// In work-items.
    pub size: [u32; 3],
    /// The work-items of a full workgroup.
    pub workgroup: [u32; 3],
    /// How many workgroups each axis has, a partial one included.
    pub counts: [u32; 3],
    lanes: u32,
}

/// The number of a place in a box with these sides, where x counts fastest.
pub fn linear([x, y, z]: [u32; 3], [width, height, _]: [u32; 3]) -> u64 {
    (u64::from(z) * u64::from(height) + u64::from(y)) * u64::from(width) + u64::from(x)
}

/// The inverse of [`linear`].
pub fn coordinates(number: u64, sides: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = sides.map(u64::from);
    if number < width {
        return [number as u32, 0, 0];
    }
    [number % width, number / width % height, number / width / height].map(|id| id as u32)
}

impl Grid {
    /// No size may be 0.
    pub(crate) fn new(size: [u32; 3], workgroup: [u32; 3], lanes: usize) -> Self {
        Self {
            size,
            workgroup,
            counts: [0, 1, 2].map(|axis| size[axis].div_ceil(workgroup[axis])),
            lanes: lanes as u32,
        }
    }

    /// How many of the axes are in use.
    pub fn dimensions(&self) -> u64 {
        (0..3).rfind(|&axis| self.size[axis] > 1 || self.workgroup[axis] > 1).map_or(1, |axis| axis as u64 + 1)
    }

    pub fn workgroup_count(&self) -> u64 {
        self.counts.iter().map(|&count| u64::from(count)).product()
    }

    pub fn wave_count(&self) -> u64 {
        self.waves_of(self.workgroup_count() - 1).end
    }

    /// A workgroup's id in x, y and z.
    pub fn position(&self, workgroup: u64) -> [u32; 3] {
        coordinates(workgroup, self.counts)
    }

    /// The work-items of the workgroup at `position`. The last on an axis may have fewer than the others.
    pub fn shape(&self, position: [u32; 3]) -> [u32; 3] {
        [0, 1, 2].map(|axis| self.workgroup[axis].min(self.size[axis] - position[axis] * self.workgroup[axis]))
    }

    pub fn waves_in(&self, position: [u32; 3]) -> u64 {
        self.shape(position).iter().product::<u32>().div_ceil(self.lanes).into()
    }

    fn waves_in_row(&self, y: u32, z: u32) -> u64 {
        let last = self.counts[0] - 1;
        u64::from(last) * self.waves_in([0, y, z]) + self.waves_in([last, y, z])
    }

    fn waves_in_plane(&self, z: u32) -> u64 {
        let last = self.counts[1] - 1;
        u64::from(last) * self.waves_in_row(0, z) + self.waves_in_row(last, z)
    }

    pub fn waves_of(&self, workgroup: u64) -> Range<u64> {
        if (0..3).all(|axis| self.counts[axis].checked_mul(self.workgroup[axis]) == Some(self.size[axis])) {
            let each = self.waves_in([0; 3]);
            return workgroup * each..(workgroup + 1) * each;
        }
        let [x, y, z] = self.position(workgroup);
        let first = u64::from(z) * self.waves_in_plane(0)
            + u64::from(y) * self.waves_in_row(0, z)
            + u64::from(x) * self.waves_in([0, y, z]);
        first..first + self.waves_in([x, y, z])
    }

    /// `None` if the grid has no such wave.
    pub fn workgroup_of(&self, wave: u64) -> Option<u64> {
        if wave >= self.wave_count() {
            return None;
        }
        let split = |waves: u64, each: u64| ((waves / each) as u32, waves % each);
        let (z, rest) = split(wave, self.waves_in_plane(0));
        let (y, rest) = split(rest, self.waves_in_row(0, z));
        let (x, _) = split(rest, self.waves_in([0, y, z]));
        Some(linear([x, y, z], self.counts))
    }
}

#[cfg(test)]
mod tests {
    use super::Grid;

    #[test]
    fn waves_are_numbered_without_gaps_when_every_axis_is_ragged() {
        let grid = Grid::new([37, 9, 5], [16, 4, 2], 32);
        let mut next = 0;
        for workgroup in 0..grid.workgroup_count() {
            let waves = grid.waves_of(workgroup);
            assert_eq!(waves.start, next);
            next = waves.end;
            assert!(waves.into_iter().all(|wave| grid.workgroup_of(wave) == Some(workgroup)));
        }
        assert_eq!(grid.shape(grid.position(26)), [5, 1, 1]);
        assert_eq!((grid.wave_count(), grid.workgroup_of(next)), (next, None));
    }
}
