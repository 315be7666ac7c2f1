//! The run-time-check stage: the conditions under which the optimised version may run.

mod address_ranges;
mod alias_checks;
mod assumption_checks;

pub use assumption_checks::build_context;

use super::accesses::AccessTable;
use super::domains::DomainBuilder;
use super::index::IndexAnalysis;
use itertools::Itertools;
use tessera_model::error::{RejectReason, Result};
use tessera_model::index::Cond;
use tessera_model::limits;
use tessera_model::scop::{RuntimeChecks, Stmt, StmtId};
use typed_index_collections::TiSlice;

/// Returns the checks for the assumptions, for the shapes of the arrays of `table`, and for their
/// aliasing. Records in `table` which row pointers of each array are used.
pub fn build_run_time_checks(
    indices: &mut IndexAnalysis,
    domains: &DomainBuilder,
    table: &mut AccessTable,
    stmts: &TiSlice<StmtId, Stmt>,
) -> Result<RuntimeChecks> {
    let mut conditions = assumption_checks::build_assumption_checks(indices, domains)?;
    let mut footprints = Vec::new();
    for array in table.arrays.keys().collect_vec() {
        footprints.extend(address_ranges::compute_footprint(
            indices,
            table,
            array,
            &mut conditions,
        )?);
    }
    if stmts.iter().any(Stmt::sets_errno) {
        alias_checks::check_errno_unaccessed(indices.symbols, &footprints)?;
    }
    let disjoint = alias_checks::build_alias_checks(indices, &footprints)?;
    let conjunction = Cond::all(conditions);
    if conjunction.as_constant() == Some(false) {
        return Err(RejectReason::UnsatisfiableChecks.into());
    }
    limits::PARAMETERS.check_count(indices.symbols.params.len())?;
    let conditions = assumption_checks::remove_implied(
        conjunction.into_conjuncts(),
        indices.symbols.param_ranges(),
    );
    let accessed = footprints.into_iter().map(|footprint| footprint.range);
    let spans = accessed.chain(indices.invariants.hoisted_load_ranges.clone()).collect();
    Ok(RuntimeChecks { conditions, disjoint, address_ranges: spans })
}
