//! The `llvm.loop` metadata of source loops, and how a generated loop inherits it.

use itertools::Itertools;
use std::collections::BTreeMap;

pub const VECTORISE_ENABLE: &str = "llvm.loop.vectorize.enable";
pub const VECTORISE_WIDTH: &str = "llvm.loop.vectorize.width";
const UNROLL_DISABLE: &str = "llvm.loop.unroll.disable";
const UNROLL_COUNT: &str = "llvm.loop.unroll.count";
const UNROLL_ENABLE: &str = "llvm.loop.unroll.enable";

/// The metadata properties that generated loops inherit.
pub const HINTS: [&str; 6] = [
    VECTORISE_ENABLE,
    VECTORISE_WIDTH,
    "llvm.loop.interleave.count",
    UNROLL_DISABLE,
    UNROLL_COUNT,
    UNROLL_ENABLE,
];

/// Maps each property of a loop to its operand, or to 1 if it has no operand.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Hints(pub BTreeMap<&'static str, i64>);

#[derive(Debug, Clone, Default)]
pub struct SourceLoop {
    pub line: Option<u32>,
    pub hints: Hints,
    /// Index-set splitting has removed the boundary iterations of this loop.
    pub is_interior: bool,
}

impl Hints {
    pub fn forbids_vectorisation(&self) -> bool {
        self.0.get(VECTORISE_ENABLE) == Some(&0) || self.0.get(VECTORISE_WIDTH) == Some(&1)
    }

    /// Returns whether the hints request vectorisation, which allows LLVM to reorder floating-point
    /// reductions.
    pub fn permits_reordering(&self) -> bool {
        !self.forbids_vectorisation()
            && (self.0.contains_key(VECTORISE_ENABLE) || self.0.contains_key(VECTORISE_WIDTH))
    }

    /// Returns the properties without `unroll.enable`, for which LLVM warns if it cannot unroll the
    /// loop.
    pub fn list_warning_free(&self) -> Vec<(&'static str, i64)> {
        let properties = self.0.iter().map(|(&name, &value)| (name, value));
        properties.filter(|(name, _)| *name != UNROLL_ENABLE).collect()
    }

    /// Returns the hints of a loop generated from source loops with `loop_hints`. Each property
    /// takes its minimum, and only the most conservative unroll property is kept. A vectorisation
    /// request is kept only if every loop has one and `may_reorder` is true.
    pub fn merge_all(loop_hints: &[&Hints], may_reorder: bool) -> Hints {
        let entries = loop_hints.iter().flat_map(|hints| hints.0.clone());
        let mut merged = Hints(entries.into_grouping_map().min().into_iter().collect());
        let unrolling = [UNROLL_DISABLE, UNROLL_COUNT, UNROLL_ENABLE];
        for overridden in
            unrolling.into_iter().filter(|name| merged.0.contains_key(name)).skip(1).collect_vec()
        {
            merged.0.remove(overridden);
        }
        if merged.forbids_vectorisation() {
            merged.0.remove(VECTORISE_ENABLE);
            merged.0.insert(VECTORISE_WIDTH, 1);
        } else if !may_reorder || !loop_hints.iter().all(|hints| hints.permits_reordering()) {
            merged.0.retain(|name, _| ![VECTORISE_ENABLE, VECTORISE_WIDTH].contains(name));
        }
        merged
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merge_hints(
        loop_hints: &[&[(&'static str, i64)]],
        may_reorder: bool,
    ) -> Vec<(&'static str, i64)> {
        let loop_hints =
            loop_hints.iter().map(|entries| Hints(entries.iter().copied().collect())).collect_vec();
        Hints::merge_all(&loop_hints.iter().collect_vec(), may_reorder).0.into_iter().collect()
    }

    #[test]
    fn merge_keeps_the_most_conservative_hint() {
        assert_eq!(
            merge_hints(&[&[(UNROLL_COUNT, 4)], &[(UNROLL_COUNT, 2)], &[(UNROLL_ENABLE, 1)]], true),
            [(UNROLL_COUNT, 2)]
        );
        assert_eq!(
            merge_hints(&[&[(UNROLL_COUNT, 4)], &[(UNROLL_DISABLE, 1)]], true),
            [(UNROLL_DISABLE, 1)]
        );
        assert_eq!(
            merge_hints(
                &[&[(VECTORISE_ENABLE, 1), (VECTORISE_WIDTH, 8)], &[(VECTORISE_WIDTH, 1)]],
                true
            ),
            [(VECTORISE_WIDTH, 1)]
        );
    }

    #[test]
    fn merge_keeps_a_vectorisation_request_only_if_every_loop_has_one() {
        let (narrow, wide) = (
            [(VECTORISE_ENABLE, 1), (VECTORISE_WIDTH, 4)],
            [(VECTORISE_ENABLE, 1), (VECTORISE_WIDTH, 8)],
        );
        assert_eq!(merge_hints(&[&narrow, &wide], true), narrow);
        assert_eq!(merge_hints(&[&narrow, &[]], true), []);
        assert_eq!(merge_hints(&[&narrow], false), []);
    }
}
