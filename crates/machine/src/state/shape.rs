//! The axes of a buffer, in C order: the last counts fastest.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::number::Integer;

/// Without axes it is one element.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape(pub Vec<u64>);

impl Shape {
    pub fn of(axes: &[Integer]) -> Self {
        Self(axes.iter().map(|axis| axis.0).collect())
    }

    /// As a launch has it.
    pub fn axes(&self) -> Vec<Integer> {
        self.0.iter().copied().map(Integer).collect()
    }

    pub fn count(&self) -> u64 {
        self.0.iter().fold(1, |count, &axis| count.saturating_mul(axis))
    }

    /// The place of an element on each axis. An index past the end goes on along the first.
    pub fn coordinates(&self, mut index: u64) -> Vec<u64> {
        let mut coordinates = vec![0; self.0.len().max(1)];
        for (place, &axis) in coordinates.iter_mut().zip(&self.0).skip(1).rev() {
            (*place, index) = (index % axis.max(1), index / axis.max(1));
        }
        coordinates[0] = index;
        coordinates
    }

    /// The inverse of [`Self::coordinates`]. A lone number is a flat index.
    pub fn index(&self, coordinates: &[u64]) -> Option<u64> {
        let (&first, rest) = coordinates.split_first()?;
        if !rest.is_empty() && coordinates.len() != self.0.len() {
            return None;
        }
        let step = |index: u64, (&place, &axis): (&u64, &u64)| {
            index.checked_mul(axis)?.checked_add(place).filter(|_| place < axis)
        };
        rest.iter().zip(self.0.iter().skip(1)).try_fold(first, step)
    }

    /// `out[3, 17]`.
    pub fn element_name(&self, buffer: &str, index: u64) -> String {
        format!("{buffer}{:?}", self.coordinates(index))
    }
}

/// As in a launch file: `[8, 32]`.
impl fmt::Display for Shape {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:?}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::Shape;

    #[test]
    fn an_element_is_named_by_its_place_on_each_axis() {
        let shape = Shape(vec![2, 4, 32]);
        assert_eq!(
            [0, 241, 256].map(|index| shape.element_name("x", index)),
            ["x[0, 0, 0]", "x[1, 3, 17]", "x[2, 0, 0]"]
        );
        assert_eq!(
            [&[1, 3, 17][..], &[241], &[0, 4, 0], &[1, 3]].map(|it| shape.index(it)),
            [Some(241), Some(241), None, None]
        );
        assert_eq!(Shape::default().element_name("x", 0), "x[0]");
    }
}
