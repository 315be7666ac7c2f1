//! The phis that need a memory location.

use crate::frontend::accesses::{AccessRecord, AccessedValue};
use crate::frontend::diagnostics::require_type;
use crate::frontend::domains::{DomainBuilder, Position, ProgramPoint, Step};
use crate::frontend::index::IndexAnalysis;
use crate::llvm::{Opcode, Value};
use tessera_model::error::Result;
use tessera_model::limits;
use tessera_model::scop::{Access, Type};

/// A phi that has no closed form. A join of data-dependent branches is not one: it becomes a
/// conditional expression.
pub struct DataPhi {
    pub value: Value,
    pub ty: Type,
    pub point: ProgramPoint,
    /// The value on each live forward edge, and the point of that edge.
    pub incoming: Vec<(Value, ProgramPoint)>,
    /// For a header phi, the value on the back edge and the point at the end of the latch.
    pub backedge: Option<(Value, ProgramPoint)>,
}

impl DataPhi {
    /// Returns the back edge of a header phi, and the phi's own point otherwise.
    pub fn last_point(&self) -> &ProgramPoint {
        self.backedge.as_ref().map_or(&self.point, |pair| &pair.1)
    }

    /// Returns the record that reads the phi's value from `element`.
    pub fn build_read(&self, element: Access) -> AccessRecord {
        let (point, value) = (self.point.clone(), AccessedValue::Ssa(self.value));
        AccessRecord { point, element, is_write: false, value, origin: self.value }
    }
}

pub fn collect_data_phis(
    indices: &mut IndexAnalysis,
    domains: &DomainBuilder,
) -> Result<Vec<DataPhi>> {
    let (flow, view) = (indices.flow, indices.view);
    let mut phis = Vec::new();
    for (block, value) in flow.live_instructions() {
        let is_data_phi = value.has_opcode(Opcode::Phi)
            && flow.skip_trivial_phis(value) == value
            && indices.analyse_value(value).is_none()
            && !flow.is_data_dependent_join(block);
        if !is_data_phi {
            continue;
        }
        let mut backedge = None;
        if let Some(id) = view.cfg.loop_with_header(block) {
            let latch = view.find_latch(id)?;
            let point =
                domains.build_block_point(indices, latch, Position::BackEdge(phis.len()))?;
            backedge = Some((flow.skip_trivial_phis(view.incoming_value(value, latch)), point));
        }
        let ty = require_type(value)?;
        let point = domains.build_block_point(indices, block, Position::Phis(Step::Read))?;
        let incoming = domains.build_edge_points(indices, value, block.into(), phis.len())?;
        phis.push(DataPhi { value, ty, point, incoming, backedge });
        limits::DEMOTED_SCALARS.check_count(phis.len())?;
    }
    Ok(phis)
}
