//! Finds the phis whose value is already available in an array element.
//!
//! The analysis is optimistic. It proposes elements from the accesses of the incoming values, and
//! discards proposals until each remaining one follows, by induction, from all of them.

use super::phis::DataPhi;
use crate::frontend::accesses::{AccessRecord, AccessTable};
use crate::frontend::domains::ProgramPoint;
use crate::frontend::index::IndexAnalysis;
use crate::llvm::Value;
use itertools::Itertools;
use std::rc::Rc;
use tessera_model::error::Result;
use tessera_model::index::{Cond, IndexExpr};
use tessera_model::isl;
use tessera_model::limits::MAX_DEMOTION_CANDIDATES;
use tessera_model::scop::Access;

/// Adds to `table` a read for each of `phis` whose value is available, and returns the others.
pub fn read_from_available_elements(
    indices: &mut IndexAnalysis,
    table: &mut AccessTable,
    phis: Vec<DataPhi>,
) -> Result<Vec<DataPhi>> {
    let mut candidates = propose_elements(indices, table, &phis)?;
    loop {
        let proposals = phis.iter().zip(&candidates);
        let reads = proposals.filter_map(|(phi, all)| Some(phi.build_read(all.first()?.clone())));
        let records = table.records.iter().cloned().chain(reads).collect_vec();
        let mut availability = Availability { indices, table, records: &records };
        let mut has_converged = true;
        for (phi, elements) in phis.iter().zip(&mut candidates).filter(|pair| !pair.1.is_empty()) {
            if !availability.is_phi_in_element(phi, &elements[0])? {
                elements.remove(0);
                has_converged = false;
            }
        }
        if has_converged {
            table.records = records;
            let unavailable = phis.into_iter().zip(candidates).filter(|pair| pair.1.is_empty());
            return Ok(unavailable.map(|pair| pair.0).collect());
        }
    }
}

/// Returns the candidate elements of each of `phis`: those where its incoming values are accessed,
/// including the candidates of other phis.
fn propose_elements(
    indices: &mut IndexAnalysis,
    table: &AccessTable,
    phis: &[DataPhi],
) -> Result<Vec<Vec<Access>>> {
    let flow = indices.flow;
    let mut records = table.records.clone();
    let mut candidates = vec![Vec::new(); phis.len()];
    loop {
        let record_count = records.len();
        for (phi, elements) in phis.iter().zip(&mut candidates) {
            let sources =
                if phi.backedge.is_some() { phi.backedge.as_slice() } else { &phi.incoming };
            let mut found = Vec::new();
            for (value, point) in sources {
                for record in records.iter().filter(|r| r.is_available(flow, *value, point)) {
                    let element = record.last_element_at(indices, point)?;
                    found.push(match phi.backedge {
                        Some(_) => shift_iteration(&element, point.loops.len() - 1, -1),
                        None => element,
                    });
                }
            }
            for element in found {
                if elements.len() < MAX_DEMOTION_CANDIDATES && !elements.contains(&element) {
                    records.push(phi.build_read(element.clone()));
                    elements.push(element);
                }
            }
        }
        if records.len() == record_count {
            return Ok(candidates);
        }
    }
}

/// Returns `element` as it is `distance` iterations later in the loop at `depth`.
fn shift_iteration(element: &Access, depth: usize, distance: i128) -> Access {
    element.map_subscripts(&|subscript| {
        subscript.substitute_iterator(depth, &(IndexExpr::iterator(depth) + distance))
    })
}

/// Checks proposals under the induction hypothesis.
struct Availability<'s, 'a> {
    indices: &'s mut IndexAnalysis<'a>,
    table: &'s AccessTable,
    /// The records of `table`, and a read for the first candidate of each phi.
    records: &'s [AccessRecord],
}

impl Availability<'_, '_> {
    /// Whether `element` holds the incoming value of `phi` on each of its edges.
    fn is_phi_in_element(&mut self, phi: &DataPhi, element: &Access) -> Result<bool> {
        let mut on_entry = element.clone();
        if let Some((value, latch)) = &phi.backedge {
            let depth = latch.loops.len() - 1;
            let last = self.indices.last_iteration(latch.loops[depth])?;
            let domain = isl::intersect_condition(
                &latch.domain,
                &Cond::lt(IndexExpr::iterator(depth), last),
            )?;
            let backedge = ProgramPoint { domain: Rc::new(domain), ..latch.clone() };
            if !self.is_value_in_element(*value, &shift_iteration(element, depth, 1), &backedge)? {
                return Ok(false);
            }
            on_entry = element
                .map_subscripts(&|subscript| subscript.substitute_iterator(depth, &0.into()));
        }
        for (value, point) in &phi.incoming {
            if !self.is_value_in_element(*value, &on_entry, point)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether `element` holds `value` at each execution of `point`.
    fn is_value_in_element(
        &mut self,
        value: Value,
        element: &Access,
        point: &ProgramPoint,
    ) -> Result<bool> {
        let flow = self.indices.flow;
        let same_array = self.records.iter().filter(|r| r.element.array == element.array);
        for record in same_array.filter(|record| record.is_available(flow, value, point)) {
            let accessed = record.last_element_at(self.indices, point)?;
            let subscripts = accessed.subscripts.iter().zip(&element.subscripts);
            let differences = subscripts.map(|(a, b)| Cond::NonZero(a.clone() - b.clone()));
            let is_same = accessed == *element
                || isl::intersect_condition(&point.domain, &Cond::any(differences))?.is_empty()?;
            if is_same && self.table.is_unclobbered(self.indices, element, &record.point, point)? {
                return Ok(true);
            }
        }
        Ok(point.domain.is_empty()?)
    }
}
