//! Vector loads and stores: broadcast, contiguous, interleaved or gathered, as the stride requires.

use super::KernelGenerator;
use super::registers::LaneGroup;
use crate::llvm::Value;
use itertools::Itertools;
use tessera_model::ast::Assignment;
use tessera_model::index::IndexExpr;
use tessera_model::schedule::MAX_INTERLEAVE_FACTOR;
use tessera_model::scop::{Access, BinaryOp, Type};

const AVX_BYTES: i128 = 32;

impl KernelGenerator<'_, '_> {
    pub(super) fn emit_lane_address(
        &mut self,
        access: &Access,
        vector: LaneGroup,
        lane: u32,
    ) -> Value {
        let kernel = self.kernel;
        let lane = IndexExpr::from(i128::from(lane));
        self.ir.emit_address(
            &vector
                .locate_element(kernel, access)
                .map_subscripts(&|index| index.substitute_iterator(kernel.lanes.iterator, &lane)),
        )
    }

    pub(super) fn is_contiguous(&self, access: &Access, vector: LaneGroup) -> bool {
        let kernel = self.kernel;
        vector.lanes == 1
            || self.ir.compute_element_stride(access, kernel.lanes.iterator) == Some(1)
    }

    /// Returns the address of the first lane if `access` is contiguous, and a vector of addresses
    /// otherwise.
    fn emit_vector_address(&mut self, access: &Access, vector: LaneGroup) -> Value {
        let kernel = self.kernel;
        if self.is_contiguous(access, vector) {
            return self.emit_lane_address(access, vector, 0);
        }
        self.bind_lanes(vector);
        let addresses = self.ir.emit_address(&vector.locate_element(kernel, access));
        self.ir.builder.build_splat(addresses, Some(vector.lanes))
    }

    pub(super) fn load_vector(
        &mut self,
        access: &Access,
        vector: LaneGroup,
        mask: Option<Value>,
    ) -> Value {
        let kernel = self.kernel;
        let (ty, lanes) = (self.ir.builder.convert_type(access.ty), Some(vector.lanes));
        if !access.uses_iterator(kernel.lanes.iterator) {
            let at = self.emit_lane_address(access, vector, 0);
            let at = mask
                .map_or(at, |mask| self.ir.builder.build_select(mask, at, self.allocate_zero()));
            let scalar = self.ir.emit_access(access, |b, align| b.build_load(ty, at, align, None));
            return self.ir.builder.build_splat(scalar, lanes);
        }
        if let Some(stride) = self.find_short_stride(access).filter(|_| vector.lanes > 1) {
            return self.load_interleaved(access, vector, stride, mask);
        }
        if mask.is_some() || self.is_contiguous(access, vector) {
            let (at, mask) = (
                self.emit_vector_address(access, vector),
                mask.map(|m| self.ir.builder.build_splat(m, lanes)),
            );
            let at = self.redirect_inactive_access(access, at, mask);
            let is_too_wide = self.is_too_wide(access, vector.lanes.into());
            return match mask.filter(|_| is_too_wide && self.is_contiguous(access, vector)) {
                Some(mask) => self.load_halves(access, at, vector.lanes, mask),
                None => self.ir.emit_access(access, |b, align| {
                    b.build_load(ty.to_vector(lanes), at, align, mask)
                }),
            };
        }
        (0..vector.lanes).fold(ty.to_vector(lanes).zero(), |whole, lane| {
            let at = self.emit_lane_address(access, vector, lane);
            let element = self.ir.emit_access(access, |b, align| b.build_load(ty, at, align, None));
            self.ir.builder.build_insert(whole, element, lane)
        })
    }

    /// Returns the stride of a read-only `access` in elements, if it is interleaved or reversed.
    pub(super) fn find_short_stride(&self, access: &Access) -> Option<i128> {
        let kernel = self.kernel;
        let stride = self.ir.compute_element_stride(access, kernel.lanes.iterator)?;
        let is_short = stride == -1 || (2..=MAX_INTERLEAVE_FACTOR).contains(&stride.abs());
        (is_short && kernel.read_only_accesses.contains(access) && self.has_native_masks(access))
            .then_some(stride)
    }

    /// Loads contiguous vectors that span the lanes of `vector`, and shuffles the lanes out of
    /// them.
    fn load_interleaved(
        &mut self,
        access: &Access,
        vector: LaneGroup,
        stride: i128,
        mask: Option<Value>,
    ) -> Value {
        let (lanes, step) = (vector.lanes, stride.unsigned_abs() as u32);
        let scope = |lane: u32| step * if stride < 0 { lanes - 1 - lane } else { lane };
        let lowest = self.emit_lane_address(access, vector, if stride < 0 { lanes - 1 } else { 0 });
        let ty = self.ir.builder.convert_type(access.ty).to_vector(Some(lanes));
        let mask = mask.map(|mask| self.ir.builder.build_splat(mask, Some(lanes)));
        (0..step).fold(ty.zero(), |accumulated, part| {
            let first = (part * lanes).min((step - 1) * (lanes - 1));
            let lane_at =
                |n: u32| (0..lanes).find(|&lane| scope(lane) == first + n).unwrap_or(lanes);
            let indices = (0..lanes).map(lane_at).collect_vec();
            let mask = mask.map(|mask| self.shuffle_mask(mask, &indices));
            let at = self.ir.builder.build_ptr_add(
                lowest,
                self.ir.builder.const_int(64, i128::from(first) * access.ty.bytes()),
            );
            let loaded = self.ir.emit_access(access, |b, align| b.build_load(ty, at, align, mask));
            let select_lane = |lane| match scope(lane).checked_sub(first) {
                Some(n) if n < lanes => lanes + n,
                _ => lane,
            };
            self.ir.builder.build_shuffle(accumulated, loaded, (0..lanes).map(select_lane))
        })
    }

    /// Returns the lanes `indices` of `mask`; an index past the last lane is inactive. Each
    /// conjunct is shuffled on its own, so that an empty mask folds in the IR. If only the x86 back
    /// end of LLVM 22 finds a mask empty, it loads every lane.
    fn shuffle_mask(&self, mask: Value, indices: &[u32]) -> Value {
        if mask.binary_op() != Some(BinaryOp::And) {
            return self.ir.builder.build_shuffle(
                mask,
                mask.llvm_type().zero(),
                indices.iter().copied(),
            );
        }
        let [a, b] = [0, 1].map(|n| self.shuffle_mask(mask.operand(n), indices));
        self.ir.builder.build_binary(BinaryOp::And, a, b)
    }

    /// Returns whether a masked load of a vector of `access` is one instruction.
    pub(super) fn has_native_masks(&self, access: &Access) -> bool {
        let kernel = self.kernel;
        self.ir.input.target_info.has_masked_access(access.ty.bytes())
            && !self.is_too_wide(access, kernel.width)
    }

    fn is_too_wide(&self, access: &Access, lanes: i128) -> bool {
        let has_avx_masks = self.ir.input.target_info.has_masks
            && !self.ir.input.target_info.has_predicate_registers;
        has_avx_masks && lanes * access.ty.bytes() > AVX_BYTES
    }

    /// Splits a masked load that is wider than an AVX register. When LLVM 22 splits it, it reads a
    /// half that it knows to be inactive.
    fn load_halves(&mut self, access: &Access, at: Value, lanes: u32, mask: Value) -> Value {
        let half = lanes.div_ceil(2);
        let ty = self.ir.builder.convert_type(access.ty).to_vector(Some(half));
        let [low, high] = [0, half].map(|first| {
            let mask = self.shuffle_mask(mask, &(first..first + half).collect_vec());
            let at = self.ir.builder.build_ptr_add(
                at,
                self.ir.builder.const_int(64, i128::from(first) * access.ty.bytes()),
            );
            self.ir.emit_access(access, |b, align| b.build_load(ty, at, align, Some(mask)))
        });
        self.ir.builder.build_shuffle(low, high, 0..lanes)
    }

    /// Returns `at`, or a stack address if no lane of `mask` is active. A masked access to an
    /// unmapped page is very slow even with an empty mask, and an inactive row may lie on one in
    /// every step.
    pub(super) fn redirect_inactive_access(
        &self,
        access: &Access,
        at: Value,
        mask: Option<Value>,
    ) -> Value {
        let kernel = self.kernel;
        // With several accesses to the array, as in a stencil, the tests cost more than they save.
        let all = kernel.body.iter().flat_map(Assignment::accesses);
        let is_only_access = all.filter(|other| other.array == access.array).all_equal();
        let may_be_unmapped = is_only_access
            && access.uses_iterator(kernel.steps.iterator)
            && access.uses_iterator(kernel.rows.iterator);
        let is_one_address = at.llvm_type().lane_count().is_none();
        let Some(mask) = mask
            .filter(|_| self.ir.input.target_info.has_masks && may_be_unmapped && is_one_address)
        else {
            return at;
        };
        let has_active_lane = self.ir.builder.call_intrinsic(
            "vector.reduce.or",
            self.ir.builder.convert_type(Type::BOOL),
            &[mask],
        );
        self.ir.builder.build_select(has_active_lane, at, self.ir.builder.stack_slot(8))
    }

    /// Returns the address of a zero, which an inactive row loads.
    fn allocate_zero(&self) -> Value {
        let element = self.ir.builder.stack_slot(8);
        self.ir.builder.build_store(self.ir.builder.const_int(64, 0), element, 8, None);
        element
    }

    pub(super) fn store_vector(
        &mut self,
        access: &Access,
        vector: LaneGroup,
        value: Value,
        mut mask: Option<Value>,
    ) {
        let kernel = self.kernel;
        if kernel
            .body
            .iter()
            .any(|assignment| assignment.elide_silent_store && assignment.write == *access)
        {
            let old = self.load_vector(access, vector, mask);
            let differs = self.ir.emit_bitwise_inequality(access.ty, old, value);
            mask = Some(mask.map_or(differs, |mask| {
                self.ir.builder.build_binary(BinaryOp::And, mask, differs)
            }));
        }
        if mask.is_some() || self.is_contiguous(access, vector) {
            let at = self.emit_vector_address(access, vector);
            let mask = mask.map(|mask| self.ir.builder.build_splat(mask, Some(vector.lanes)));
            let at = self.redirect_inactive_access(access, at, mask);
            self.ir.emit_access(access, |b, align| b.build_store(value, at, align, mask));
            return;
        }
        for lane in 0..vector.lanes {
            let (at, value) = (
                self.emit_lane_address(access, vector, lane),
                self.ir.builder.build_extract(value, lane),
            );
            self.ir.emit_access(access, |b, align| b.build_store(value, at, align, None));
        }
    }
}
