//! Local rewrites that bring equivalent source forms to one canonical form. They keep the execution
//! order of the statement instances.

pub(crate) mod if_conversion;
pub(crate) mod loop_shift;
pub(crate) mod reroll;
pub(crate) mod scalar_copy_elimination;

use crate::error::Result;
use crate::rewrite::RewrittenScop;

/// With `preserve_storage`, every value also stays in the memory location or scalar that holds it.
pub fn canonicalise_scop(model: &mut RewrittenScop, preserve_storage: bool) -> Result<()> {
    if_conversion::convert_branches(model)?;
    if !preserve_storage {
        scalar_copy_elimination::eliminate_scalar_copies(model)?;
    }
    if_conversion::convert_predicated_stores(model)?;
    reroll::reroll_loops(model)?;
    loop_shift::shift_loops(model)
}
