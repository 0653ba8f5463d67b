//! How far two results may differ and still pass.

use std::fmt;
use std::str::FromStr;

use crate::analysis::differences;

/// A float passes if it is within `ulps`, or within `atol + rtol * |before|`. Integers must be equal.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    pub ulps: u64,
    pub bounds: differences::Tolerance,
}

impl Tolerance {
    /// Then even the sign of a zero and the bits of a NaN count.
    pub fn is_exact(self) -> bool {
        self == Self::default()
    }
}

/// `2 ulp`, `atol=1e-6 rtol=1e-3`, or nothing for exact.
impl FromStr for Tolerance {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let wrong = || "write a tolerance such as `2 ulp` or `atol=1e-6 rtol=1e-3`, or `exact`".to_owned();
        let text = text.to_ascii_lowercase().replace("ulp", " ulp");
        let mut words = text.split(|it: char| it.is_whitespace() || ",=:".contains(it)).filter(|it| !it.is_empty());
        let bound = |word: Option<&str>| word?.parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0);
        let mut tolerance = Self::default();
        while let Some(word) = words.next() {
            match word {
                "exact" => {}
                "atol" => tolerance.bounds.atol = bound(words.next()).ok_or_else(wrong)?,
                "rtol" => tolerance.bounds.rtol = bound(words.next()).ok_or_else(wrong)?,
                _ => match (word.parse(), words.next()) {
                    (Ok(ulps), Some("ulp" | "ulps")) => tolerance.ulps = ulps,
                    (Ok(0), None) => {}
                    _ => return Err(wrong()),
                },
            }
        }
        Ok(tolerance)
    }
}

impl fmt::Display for Tolerance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bounds = [("atol", self.bounds.atol), ("rtol", self.bounds.rtol)].into_iter().filter(|it| it.1 > 0.0);
        let ulps = (self.ulps > 0).then(|| format!("{} ULP", self.ulps));
        let parts: Vec<_> = ulps.into_iter().chain(bounds.map(|(name, bound)| format!("{name}={bound:?}"))).collect();
        out.write_str(&if parts.is_empty() { "exact".into() } else { parts.join(", ") })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tolerance_is_read_as_people_write_it() {
        let read = |text: &str| text.parse::<Tolerance>().map(|it| it.to_string()).ok();
        for (text, meant) in
            [(" ", "exact"), ("0", "exact"), ("2ULPs", "2 ULP"), ("RTOL = 1e-3, atol 1e-6", "atol=1e-6, rtol=0.001")]
        {
            assert_eq!((read(text).as_deref(), read(meant).as_deref()), (Some(meant), Some(meant)));
        }
        // A bare number could mean any of the three.
        assert_eq!(["2", "1e-6", "atol=-1", "rtol=nan", "atol", "1.5 ulp"].map(read), [const { None }; 6]);
    }
}
