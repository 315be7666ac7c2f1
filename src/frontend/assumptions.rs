//! The conditions under which the model describes the region.

use super::cfg::BlockId;
use tessera_model::index::Cond;

/// A condition that must hold at each execution of `block`.
pub struct Assumption {
    pub block: BlockId,
    /// The number of loops around `block`, from the outermost, over which `cond` ranges.
    pub depth: usize,
    pub cond: Cond,
}

/// The assumptions that the stages have made so far. They become run-time checks.
#[derive(Default)]
pub struct Assumptions(Vec<Assumption>);

impl Assumptions {
    /// Adds each conjunct of `conds` that is not trivially true.
    pub fn add_all(&mut self, block: BlockId, depth: usize, conds: impl IntoIterator<Item = Cond>) {
        let conds = Cond::all(conds).into_conjuncts().into_iter().filter(|cond| !cond.is_true());
        self.0.extend(conds.map(|cond| Assumption { block, depth, cond }));
    }

    pub fn invariant_conditions(&self) -> impl Iterator<Item = Cond> {
        self.0.iter().map(|assumption| assumption.cond.clone()).filter(Cond::is_invariant)
    }

    /// Removes and returns all assumptions, sorted by block.
    pub fn take_in_program_order(&mut self) -> Vec<Assumption> {
        self.0.sort_by_key(|assumption| assumption.block);
        std::mem::take(&mut self.0)
    }
}
