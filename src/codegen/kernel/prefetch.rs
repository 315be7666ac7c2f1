//! Software prefetches for the current micro-kernel and the next one.

use super::KernelGenerator;
use super::registers::LaneGroup;
use crate::codegen::ir::CACHE_LINE_BYTES;
use itertools::Itertools;
use tessera_model::index::IndexExpr;
use tessera_model::scop::{Access, Type};

/// The prefetch distance, in rows, of an access that advances by one row in each step.
const ROW_PREFETCH_DISTANCE: i128 = 16;
/// The prefetch distance, in steps, of a packed column operand, which streams from L2.
const PACKED_PREFETCH_DISTANCE: i128 = 8;
/// The hardware prefetcher follows a stride of fewer bytes than this.
const MIN_PREFETCHED_STEP: i128 = 512;

impl KernelGenerator<'_, '_> {
    /// Prefetches the cache line in which `vector` of `access` ends, `ahead` iterations of
    /// `iterator` from now.
    fn emit_prefetch(
        &mut self,
        access: &Access,
        vector: LaneGroup,
        (iterator, ahead): (usize, i128),
    ) {
        let kernel = self.kernel;
        let end = (vector.first + i128::from(vector.lanes)) * access.ty.bytes();
        if end % CACHE_LINE_BYTES == 0 || vector.first + kernel.width >= kernel.lanes.count {
            let later = access.map_subscripts(&|index| {
                index.substitute_iterator(iterator, &(IndexExpr::iterator(iterator) + ahead))
            });
            let at = self.emit_lane_address(&later, vector, vector.lanes - 1);
            // Data for the next micro-kernel would be evicted from L1 before its use, so it goes to
            // L2.
            let locality = if iterator == kernel.steps.iterator { 3 } else { 2 };
            let [read, locality, data] =
                [0, locality, 1].map(|n| self.ir.builder.convert_type(Type::Int(32)).const_int(n));
            self.ir.builder.call_intrinsic(
                "prefetch",
                self.ir.builder.void(),
                &[at, read, locality, data],
            );
        }
    }

    /// Prefetches the accumulators of the next micro-kernel, which would otherwise stall on loading
    /// their initial values.
    pub(super) fn prefetch_next_targets(&mut self, vectors: &[LaneGroup]) {
        let kernel = self.kernel;
        let Some(next) = self.ir.enclosing_loop.innermost.filter(|_| kernel.rows.count > 1) else {
            return;
        };
        let targets = kernel
            .promoted_accesses
            .iter()
            .filter(|target| target.uses_iterator(kernel.rows.iterator));
        for (target, &vector) in targets.cartesian_product(vectors) {
            self.emit_prefetch(target, vector, next);
        }
    }

    pub(super) fn prefetch_later_step(&mut self, access: &Access, vector: LaneGroup) {
        let kernel = self.kernel;
        if self.ir.input.scheduled.scop.arrays[access.array].is_packed_buffer()
            && access.uses_iterator(kernel.lanes.iterator)
        {
            return self.emit_prefetch(
                access,
                vector,
                (kernel.steps.iterator, PACKED_PREFETCH_DISTANCE),
            );
        }
        let is_short = |slope: i128| (slope * access.ty.bytes()).abs() < MIN_PREFETCHED_STEP;
        let is_copy =
            self.ir.input.scheduled.scop.arrays[kernel.body[0].write.array].is_packed_buffer();
        let has_long_stride =
            !self.ir.compute_element_stride(access, kernel.steps.iterator).is_some_and(is_short);
        if has_long_stride
            && !is_copy
            && kernel.width > 1
            && self.ir.compute_element_stride(access, kernel.lanes.iterator) == Some(1)
        {
            let rows =
                if access.uses_iterator(kernel.rows.iterator) { kernel.rows.count } else { 1 };
            self.emit_prefetch(
                access,
                vector,
                (kernel.steps.iterator, (ROW_PREFETCH_DISTANCE / rows).max(1)),
            );
        }
    }
}
