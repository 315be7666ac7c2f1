//! Micro-kernels. A step in which every point of the register tile is an instance runs in unmasked
//! vectors. A partial tile runs in masked vectors if its strides allow that, and is scalarised
//! otherwise.

mod prefetch;
mod registers;
mod transpose;
mod vectors;

use super::ir::{ControlFlow, IrGenerator, NO_TRANSFORMS};
use crate::llvm::Value;
use itertools::Itertools;
use registers::{LaneGroup, Registers};
use tessera_model::ast::{Assignment, MicroKernel, TileDim};
use tessera_model::index::{Cond, IndexExpr};
use tessera_model::scop::{Access, BinaryOp, Expr, IntPredicate};

/// A partial tile gets a version for each vector count up to this one.
const MAX_NARROW_VERSIONS: i128 = 3;
/// A partial tile with at least this many rows also gets a version with half of them.
const MIN_HALVED_ROWS: i128 = 8;

/// The first and the last step, inclusive.
type StepRange = (Value, Value);

/// The rows, and the vectors in each row, that a version computes.
#[derive(Clone, Copy)]
struct KernelSize {
    rows: i128,
    vectors: i128,
}

fn get_full_size(kernel: &MicroKernel) -> KernelSize {
    KernelSize {
        rows: kernel.rows.count,
        vectors: (kernel.lanes.count + kernel.width - 1) / kernel.width,
    }
}

/// Returns the reduced sizes for the partial tiles of a contraction, in ascending order of work.
fn list_partial_sizes(kernel: &MicroKernel) -> Vec<KernelSize> {
    let KernelSize { rows, vectors } = get_full_size(kernel);
    let is_contraction = rows > 1
        && kernel.promoted_accesses.iter().any(|target| target.uses_iterator(kernel.rows.iterator));
    let narrow =
        (1..vectors.min(MAX_NARROW_VERSIONS + 1)).map(|vectors| KernelSize { rows, vectors });
    let low = (rows >= MIN_HALVED_ROWS).then_some(KernelSize { rows: rows / 2, vectors });
    narrow
        .chain(low)
        .filter(|_| is_contraction)
        .sorted_by_key(|size| size.rows * size.vectors)
        .collect()
}

/// Emits the versions of one micro-kernel, and the tests that choose between them.
pub struct KernelGenerator<'g, 'a> {
    pub ir: &'g mut IrGenerator<'a>,
    pub kernel: &'g MicroKernel,
}

impl<'a> ControlFlow<'a> for KernelGenerator<'_, 'a> {
    fn ir(&mut self) -> &mut IrGenerator<'a> {
        self.ir
    }
}

impl KernelGenerator<'_, '_> {
    pub(super) fn emit_kernel(&mut self) {
        let kernel = self.kernel;
        self.ir.set_source_location(kernel.body[0].stmt);
        let steps = (self.ir.emit_index(&kernel.steps.low), self.ir.emit_index(&kernel.steps.high));
        let domain = &kernel.domain;
        let is_branch_free = kernel
            .body
            .iter()
            .all(|assignment| self.ir.input.scheduled.scop.stmts[assignment.stmt].is_branch_free());
        let promotes_all_writes = kernel
            .body
            .iter()
            .all(|assignment| kernel.promoted_accesses.contains(&assignment.write));
        // A diagonal bound needs a mask register for each vector, which would spill the
        // accumulators.
        let is_diagonal = |cond: &Cond| {
            cond.uses_iterator(kernel.rows.iterator) && cond.uses_iterator(kernel.lanes.iterator)
        };
        let are_masks_free = self.ir.input.target_info.has_predicate_registers
            && !domain.is_instance.clone().into_conjuncts().iter().any(is_diagonal)
            && domain.is_step_invariant()
            && promotes_all_writes
            && !kernel.body.iter().any(|assignment| assignment.value.may_raise_exception())
            && self.list_accesses().all(|access| {
                let is_masked = domain.access_condition(access).is_some();
                self.is_vector(access) && (!is_masked || kernel.promoted_accesses.contains(access))
            });
        let has_nan_fast_path =
            kernel.body.iter().any(|assignment| assignment.speculated_value().is_some());
        // A store that depends on the old value is masked, and TSan does not instrument that.
        let hides_store = self.ir.input.is_thread_sanitized
            && kernel.body.iter().any(|assignment| assignment.elide_silent_store);
        self.ir.accumulators.clone_from(&kernel.promoted_accesses);
        if !is_branch_free
            || hides_store
            || has_nan_fast_path && !(promotes_all_writes && kernel.body.len() == 1)
        {
            self.emit_scalarised(steps);
        } else if domain.is_step_invariant() && domain.is_full.is_true() {
            self.emit_full_version(steps);
        } else if are_masks_free || domain.is_full.as_constant() == Some(false) {
            self.emit_partial_version(steps);
        } else if domain.is_step_invariant() {
            let is_full = self.ir.emit_condition(&domain.is_full);
            self.build_if_else(
                is_full,
                |e| e.emit_full_version(steps),
                |e| e.emit_partial_version(steps),
            );
        } else {
            self.emit_phases(steps);
        }
    }

    /// Emits the partial steps from `low`, the full steps, and the partial steps up to `high`. One
    /// copy of the partial version serves both ends.
    fn emit_phases(&mut self, (low, high): StepRange) {
        let kernel = self.kernel;
        let domain = &kernel.domain;
        let first =
            domain.first_full_steps.iter().cloned().fold(kernel.steps.low.clone(), IndexExpr::max);
        let last =
            domain.last_full_steps.iter().cloned().fold(kernel.steps.high.clone(), IndexExpr::min);
        let has_full = self.ir.emit_condition(&Cond::all([
            domain.is_full.clone(),
            Cond::le(first.clone(), last.clone()),
        ]));
        let (first, last, one) = (
            self.ir.emit_index(&first),
            self.ir.emit_index(&last),
            self.ir.builder.const_int(64, 1),
        );
        let first = self.ir.builder.build_select(
            has_full,
            first,
            self.ir.builder.build_increment(high, one),
        );

        let (before, header) = (self.ir.builder.block(), self.ir.builder.new_block("phase"));
        self.ir.builder.build_br(header);
        self.ir.builder.position_at_end(header);
        let start = self.ir.builder.build_phi(low.llvm_type());
        start.add_incoming(low, before);
        let full = |e: &mut Self| {
            e.emit_full_version((start, last));
            vec![last]
        };
        let end = self.build_merged_if_else(
            self.ir.builder.build_int_compare(IntPredicate::Eq, start, first),
            full,
            |e| {
                let is_early = e.ir.builder.build_int_compare(IntPredicate::Slt, start, first);
                let end = e.ir.builder.build_select(
                    is_early,
                    e.ir.builder.build_binary(BinaryOp::Sub, first, one),
                    high,
                );
                e.emit_partial_version((start, end));
                vec![end]
            },
        )[0];
        start.add_incoming(self.ir.builder.build_increment(end, one), self.ir.builder.block());
        let after = self.ir.builder.new_block("done");
        self.ir.builder.build_cond_br(
            self.ir.builder.build_int_compare(IntPredicate::Slt, end, high),
            header,
            after,
        );
        self.ir.builder.position_at_end(after);
    }

    fn list_accesses(&self) -> impl Iterator<Item = &Access> {
        let kernel = self.kernel;
        kernel.body.iter().flat_map(Assignment::accesses)
    }

    /// Returns whether one instruction can load or store a vector of `access`.
    fn is_vector(&self, access: &Access) -> bool {
        let kernel = self.kernel;
        let is_read = kernel.body.iter().all(|assignment| assignment.write != *access);
        self.is_local(access)
            || self.ir.compute_element_stride(access, kernel.lanes.iterator) == Some(1)
            || is_read && !access.uses_iterator(kernel.lanes.iterator)
    }

    fn emit_full_version(&mut self, steps: StepRange) {
        let kernel = self.kernel;
        self.emit_version(steps, get_full_size(kernel), false);
    }

    fn emit_partial_version(&mut self, steps: StepRange) {
        let kernel = self.kernel;
        let can_mask = |access| {
            self.is_vector(access)
                || kernel.promoted_accesses.contains(access)
                || self.has_masked_transpose(access)
                || self.find_short_stride(access).is_some()
        };
        let is_profitable =
            self.ir.input.target_info.has_masks || !kernel.promoted_accesses.is_empty();
        if kernel.width > 1 && is_profitable && self.list_accesses().all(can_mask) {
            self.emit_smallest_version(steps, &list_partial_sizes(kernel));
        } else {
            self.emit_scalarised(steps);
        }
    }

    /// Emits the first masked version in `sizes` that covers the instances at run time, or else the
    /// version of the full size.
    fn emit_smallest_version(&mut self, steps: StepRange, sizes: &[KernelSize]) {
        let kernel = self.kernel;
        let Some((&size, larger)) = sizes.split_first() else {
            return self.emit_version(steps, get_full_size(kernel), true);
        };
        let suffices = Cond::all([
            Cond::lt(kernel.domain.last_row.clone(), size.rows),
            Cond::lt(kernel.domain.last_lane.clone(), size.vectors * kernel.width),
        ]);
        match suffices.as_constant() {
            Some(true) => self.emit_version(steps, size, true),
            Some(false) => self.emit_smallest_version(steps, larger),
            None => {
                let suffices = self.ir.emit_condition(&suffices);
                self.build_if_else(
                    suffices,
                    |e| e.emit_version(steps, size, true),
                    |e| e.emit_smallest_version(steps, larger),
                );
            }
        }
    }

    fn emit_scalarised(&mut self, steps: StepRange) {
        let kernel = self.kernel;
        self.build_loop(&kernel.steps, steps, Vec::new(), NO_TRANSFORMS, |e, none| {
            e.build_counted_loop(kernel.rows, |e| {
                e.build_counted_loop(kernel.lanes, |e| {
                    let is_instance = e.ir.emit_condition(&kernel.domain.is_instance);
                    e.build_if(is_instance, |e| {
                        kernel.body.iter().for_each(|assignment| e.ir.emit_assignment(assignment))
                    });
                });
            });
            none
        });
    }

    fn emit_version(&mut self, steps: StepRange, size: KernelSize, is_masked: bool) {
        let kernel = self.kernel;
        let vectors = (0..size.rows).cartesian_product(0..size.vectors).map(|(row, n)| {
            let first = n * kernel.width;
            LaneGroup { row, first, lanes: kernel.width.min(kernel.lanes.count - first) as u32 }
        });
        let vectors = vectors.collect_vec();
        let mut registers = Registers::new(kernel, is_masked);
        let promoted = self.load_promoted(&mut registers, &vectors);
        self.prefetch_next_targets(&vectors);
        let promoted =
            self.build_loop(&kernel.steps, steps, promoted, NO_TRANSFORMS, |e, promoted| {
                let mut step = registers.with_promoted_values(promoted);
                for row in vectors.chunk_by(|a, b| a.row == b.row) {
                    for (assignment, &vector) in kernel.body.iter().cartesian_product(row) {
                        e.assign_vector(&mut step, assignment, vector);
                    }
                }
                e.end_step(step)
            });
        if kernel.body.iter().all(|assignment| assignment.speculated_value().is_none()) {
            return self.store_promoted(registers.with_promoted_values(promoted));
        }
        // The fast path has stored nothing yet, so after a NaN the kernel can restart with the slow
        // path.
        let has_nan = self.has_promoted_nan(registers.with_promoted_values(promoted.clone()));
        self.build_if_else(
            has_nan,
            |e| e.emit_scalarised(steps),
            |e| e.store_promoted(registers.with_promoted_values(promoted.clone())),
        );
    }

    fn assign_vector(
        &mut self,
        registers: &mut Registers,
        assignment: &Assignment,
        vector: LaneGroup,
    ) {
        let kernel = self.kernel;
        self.ir.set_source_location(assignment.stmt);
        let expr = assignment.speculated_value().unwrap_or(assignment.value.clone()).rewrite_nodes(
            &mut |node| match node {
                Expr::Index(ty, index) => {
                    Some(Expr::Index(*ty, vector.substitute_position(kernel, index)))
                }
                _ => None,
            },
        );
        let masks = if expr.may_raise_exception() {
            self.list_instance_masks(registers, vector)
        } else {
            Vec::new()
        };
        self.bind_lanes(vector);
        let value = self.ir.emit_expr(&expr, masks, &mut |ir, access| {
            KernelGenerator { ir, kernel }.read_vector(registers, access, vector)
        });
        let value = self.ir.builder.build_splat(value, Some(vector.lanes));
        self.write_vector(registers, &assignment.write, vector, value);
    }

    /// Emits a scalar loop over `extent`, which is the rows or the lanes of the register tile.
    pub(super) fn build_counted_loop(&mut self, extent: TileDim, body: impl FnOnce(&mut Self)) {
        let bounds =
            (self.ir.builder.const_int(64, 0), self.ir.builder.const_int(64, extent.count - 1));
        self.build_loop(&extent.to_range(), bounds, Vec::new(), NO_TRANSFORMS, |e, none| {
            body(e);
            none
        });
    }
}
