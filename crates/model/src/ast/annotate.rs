//! The annotations that a generated innermost loop inherits from source loops.

use crate::schedule::{BandMember, CarriedDependences};
use crate::scop::{Hints, LoopId, Scop, StmtId};
use itertools::Itertools;

#[derive(Default)]
pub struct Annotations {
    /// The ids of the source loops whose iterators the loop's schedule uses.
    pub source_loops: Vec<LoopId>,
    pub hints: Hints,
}

impl Annotations {
    /// Returns the annotations of the innermost loop that `member` generates around the statements
    /// `body`.
    pub fn from_loop(scop: &Scop, member: &BandMember, body: &[StmtId]) -> Annotations {
        let source_loops_of = |id: &StmtId| {
            let loops = scop.stmts[*id].loops.iter().copied().enumerate();
            loops
                .filter(|&(d, _)| member.schedule[id].uses_iterator(d))
                .map(|(_, loop_id)| loop_id)
                .collect_vec()
        };
        // A hint on an outer source loop does not permit reordering a reduction that the generated
        // loop carries.
        let was_innermost =
            |id: &StmtId| source_loops_of(id).iter().eq(scop.stmts[*id].loops.last());
        let may_reorder = body.iter().all(|id| !source_loops_of(id).is_empty())
            && (member.carried == CarriedDependences::Nothing || body.iter().all(was_innermost));
        let sources = body.iter().flat_map(source_loops_of).sorted().dedup().collect_vec();
        let hints = sources.iter().map(|&loop_id| scop.source_loop(loop_id).hints).collect_vec();
        Annotations {
            source_loops: sources,
            hints: Hints::merge_all(&hints.iter().collect_vec(), may_reorder),
        }
    }
}
