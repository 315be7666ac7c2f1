//! The range of each subscript of an array, and the condition for subscripts to be injective.

use isl_rs::{DimType, Set};
use itertools::Itertools;
use std::collections::HashSet;
use tessera_model::error::Result;
use tessera_model::index::{Atom, Cond, IndexExpr};
use tessera_model::{isl, limits};

/// An access of `bytes` bytes at `subscripts`, in each iteration of `domain`.
#[derive(Clone, Copy)]
pub struct ArrayReference<'a> {
    pub domain: &'a Set,
    pub subscripts: &'a [IndexExpr],
    pub bytes: i128,
}

/// Returns the minimum and maximum of each subscript over `references`, which must not be empty.
pub fn compute_subscript_ranges(
    references: &[ArrayReference],
    element_size: i128,
) -> Result<Vec<(IndexExpr, IndexExpr)>> {
    check_complexity(references)?;
    let rank = references[0].subscripts.len();
    let compute_range = |dim: usize| {
        let mut values =
            Set::empty(isl::universe_set(&references[0].domain.get_ctx(), 1)?.get_space()?)?;
        for ArrayReference { domain, subscripts, bytes } in references {
            let last_element = if dim + 1 == rank { bytes / element_size - 1 } else { 0 };
            for element in [0, last_element].into_iter().dedup() {
                let subscript = subscripts[dim].clone() + element;
                values = values.union(isl::map_from_exprs(domain, &[subscript])?.range()?)?;
            }
        }
        isl::compute_bounds(values)
    };
    (0..rank).map(compute_range).collect()
}

/// Rejects `references` whose ranges would have very many cases. isl's operation count does not
/// reflect the time that those take.
fn check_complexity(references: &[ArrayReference]) -> Result<()> {
    for dim in 0..references[0].subscripts.len() {
        let starts =
            references.iter().map(|r| r.subscripts[dim].substitute_with(&|_| Some(0.into())));
        let offsets =
            starts.map(|start| start.clone() - start.constant_term()).unique().collect_vec();
        // Any number of multiples of one value give only two cases.
        if !offsets.iter().flat_map(IndexExpr::terms).map(|term| term.0).all_equal() {
            limits::ARRAY_OFFSETS.check_count(offsets.len())?;
        }
    }
    for ArrayReference { domain, subscripts, .. } in references {
        let mut divisions = HashSet::new();
        for subscript in *subscripts {
            subscript.any_atom(&mut |atom| {
                divisions.extend(matches!(atom, Atom::Floor(..)).then(|| atom.clone()));
                false
            });
        }
        limits::SUBSCRIPT_DIVISIONS.check_count(divisions.len())?;
        let pieces = domain.get_basic_set_list()?;
        for index in 0..pieces.size()? {
            let constraint_count = pieces.get_at(index)?.n_constraint()?;
            let condition_count = (constraint_count - 2 * domain.dim(DimType::Set)?).max(0);
            limits::AFFINE_CONDITIONS.check_count(condition_count as usize)?;
        }
    }
    Ok(())
}

/// Returns a condition under which distinct subscripts within `ranges` address disjoint elements:
/// each of `strides` that is in use exceeds the extent of all smaller ones.
pub fn build_injectivity_check(
    ranges: &[(IndexExpr, IndexExpr)],
    strides: &[IndexExpr],
    element_size: i128,
) -> Cond {
    let width = |dim: usize| ranges[dim].1.clone() - ranges[dim].0.clone();
    Cond::all((0..strides.len() - 1).map(|dim| {
        let stride = &strides[dim];
        let extent_if_inner = |other: usize| {
            let extent = width(other) * strides[other].clone();
            match (stride.exact_div(&strides[other]), strides[other].exact_div(stride)) {
                (Some(_), _) => extent,
                (_, Some(ratio)) if ratio.as_constant().is_some() => 0.into(),
                _ => IndexExpr::select(
                    Cond::le(strides[other].clone(), stride.clone()),
                    extent,
                    0.into(),
                ),
            }
        };
        let inner: IndexExpr =
            (0..strides.len()).filter(|&other| other != dim).map(extent_if_inner).sum();
        Cond::any([Cond::Zero(width(dim)), Cond::le(inner + element_size, stride.clone())])
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_must_not_overlap_unless_only_one_is_used() {
        let is_injective = |last_row: i128, last_column: i128| {
            let ranges = [(0.into(), last_row.into()), (0.into(), last_column.into())];
            build_injectivity_check(&ranges, &[80.into(), 8.into()], 8).as_constant()
        };
        assert_eq!(is_injective(3, 9), Some(true));
        assert_eq!(is_injective(3, 10), Some(false));
        assert_eq!(is_injective(0, 10), Some(true));
    }
}
