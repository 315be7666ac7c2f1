//! Rewrites that reorder statement instances, split loops or change storage, to expose parallelism
//! and contractions to the scheduler.

pub(crate) mod array_expansion;
mod coalesce;
pub(crate) mod copy_in;
pub(crate) mod index_set_splitting;
pub(crate) mod privatisation;
pub(crate) mod unskew;

pub use coalesce::coalesce_reduction_loops;

use crate::error::Result;
use crate::rewrite::RewrittenScop;

/// Applies every transform except coalescing, whose profit is known only after scheduling. `model`
/// must be canonical.
pub fn apply_transforms(model: &mut RewrittenScop, has_threads: bool) -> Result<()> {
    unskew::unskew_interval_dp(model)?;
    copy_in::remove_anti_dependences(model)?;
    index_set_splitting::split_index_sets(model)?;
    privatisation::privatise_reductions(model, has_threads)?;
    array_expansion::expand_privatisable_arrays(model)
}
