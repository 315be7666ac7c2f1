//! Run-time checks that two address ranges are disjoint.

use super::GuardBuilder;
use crate::codegen::ir::{CapturedValue, ControlFlow};
use crate::llvm::Value;
use tessera_model::ast::Range;
use tessera_model::index::{Cond, IndexExpr};
use tessera_model::scop::{AddressRange, BinaryOp, CastOp, IntPredicate, Type};

/// The limit on offsets within a row, which keeps the arithmetic on rows within 64 bits.
const MAX_ROW_BYTES: i128 = 1 << 40;
/// The pairwise check of row pointers runs only if it takes at most this many comparisons for each
/// byte of a row.
const TESTS_PER_BYTE: i128 = 2;
const MIN_TEST_ALLOWANCE: i128 = 256;

type Step<'a, E> = dyn FnMut(&mut E, Vec<Value>, Value) -> Vec<Value> + 'a;

fn measure_range(address_range: &AddressRange) -> IndexExpr {
    address_range.end.clone() - address_range.start.clone()
}

pub fn sum_range_bytes(address_ranges: &[AddressRange]) -> IndexExpr {
    address_ranges
        .iter()
        .map(|address_range| measure_range(address_range) * count_rows(address_range))
        .sum()
}

fn count_rows(address_range: &AddressRange) -> IndexExpr {
    address_range
        .rows
        .as_ref()
        .map_or(1.into(), |rows| (rows.last.clone() - rows.first.clone()).floor_div(rows.step) + 1)
}

impl GuardBuilder<'_> {
    /// Checks that `a` and `b` are disjoint. If they are the same range with row pointers, checks
    /// that its rows are pairwise disjoint.
    pub(super) fn emit_alias_check(&mut self, a: &AddressRange, b: &AddressRange) {
        if a.rows.is_some() || b.rows.is_some() {
            return self.emit_row_alias_check(a, b);
        }
        let (a, b) = (self.emit_bounds(a), self.emit_bounds(b));
        self.emit_value_check(self.emit_disjointness_test(a, b));
    }

    /// Checks that `address_range` excludes `errno`, whose writes by libm the model does not order.
    pub(super) fn emit_errno_alias_check(&mut self, address_range: &AddressRange) {
        let start = self.widen_address(self.ir.emit_errno_address());
        let errno = [
            start,
            self.ir.builder.build_binary(BinaryOp::Add, start, self.ir.builder.const_int(128, 4)),
        ];
        let ends = self.emit_bounds(address_range);
        self.emit_value_check(self.emit_disjointness_test(ends, errno));
    }

    fn widen_address(&self, pointer: Value) -> Value {
        self.ir.builder.build_cast(
            CastOp::ZExt,
            self.ir.builder.build_cast(CastOp::PtrToInt, pointer, Type::Int(64)),
            Type::Int(128),
        )
    }

    fn emit_disjointness_test(
        &self,
        [a_start, a_end]: [Value; 2],
        [b_start, b_end]: [Value; 2],
    ) -> Value {
        self.ir.builder.build_binary(
            BinaryOp::Or,
            self.ir.builder.build_int_compare(IntPredicate::Sle, a_end, b_start),
            self.ir.builder.build_int_compare(IntPredicate::Sle, b_end, a_start),
        )
    }

    /// Returns the start and end address of `address_range` as `i128`. With data-dependent accesses
    /// the range can extend far past the accessed memory, so the sums must not wrap.
    fn emit_bounds(&mut self, address_range: &AddressRange) -> [Value; 2] {
        let base = self.ir.get_invariant(CapturedValue::Invariant(address_range.base));
        let base = self.widen_address(base);
        [&address_range.start, &address_range.end].map(|offset| {
            let offset = self.ir.emit_wrapped_index(offset, 128);
            self.ir.builder.build_binary(BinaryOp::Add, base, offset)
        })
    }

    /// Rows at ascending addresses, or with disjoint hulls, take a linear check. Others are
    /// compared pairwise.
    fn emit_row_alias_check(&mut self, a: &AddressRange, b: &AddressRange) {
        for end in [&a.start, &a.end, &b.start, &b.end] {
            self.emit_check(&Cond::in_range(-MAX_ROW_BYTES, end, MAX_ROW_BYTES));
        }
        // A parameter is computed at its first use, which must dominate both arms of the branch
        // below.
        for address_range in [a, b] {
            self.ir.emit_index(&count_rows(address_range));
            self.ir.emit_index(
                &address_range.rows.as_ref().map(|rows| rows.first.clone()).unwrap_or_default(),
            );
        }
        let is_unconditional = if a == b {
            self.is_ascending(a)
        } else {
            let (a, b) = (self.emit_row_hull(a), self.emit_row_hull(b));
            self.emit_disjointness_test(a, b)
        };
        self.build_if_else(is_unconditional, |_| (), |e| e.emit_pairwise_alias_check(a, b));
    }

    fn is_ascending(&mut self, address_range: &AddressRange) -> Value {
        let length = self.ir.emit_index(&measure_range(address_range));
        self.fold_rows(
            address_range,
            0,
            vec![self.ir.builder.const_int(1, 1), self.ir.builder.const_int(64, 0)],
            &mut |e, accumulated, row| {
                let is_clear =
                    e.ir.builder.build_int_compare(IntPredicate::Sle, accumulated[1], row);
                vec![
                    e.ir.builder.build_binary(BinaryOp::And, accumulated[0], is_clear),
                    e.ir.builder.build_binary(BinaryOp::Add, row, length),
                ]
            },
        )[0]
    }

    fn emit_row_hull(&mut self, address_range: &AddressRange) -> [Value; 2] {
        let none = vec![
            self.ir.builder.const_int(64, i64::MAX.into()),
            self.ir.builder.const_int(64, i64::MIN.into()),
        ];
        let rows = self.fold_rows(address_range, 0, none, &mut |e, accumulated, row| {
            let extreme =
                |(name, old)| e.ir.builder.call_intrinsic(name, row.llvm_type(), &[old, row]);
            ["smin", "smax"].into_iter().zip(accumulated).map(extreme).collect()
        });
        [(rows[0], &address_range.start), (rows[1], &address_range.end)].map(|(row, offset)| {
            let offset = self.ir.emit_index(offset);
            self.ir.builder.build_binary(BinaryOp::Add, row, offset)
        })
    }

    fn emit_pairwise_alias_check(&mut self, a: &AddressRange, b: &AddressRange) {
        let is_affordable = |x: &AddressRange, y: &AddressRange| {
            Cond::le(count_rows(x), measure_range(y) * TESTS_PER_BYTE + MIN_TEST_ALLOWANCE)
        };
        self.emit_check(&Cond::any([is_affordable(a, b), is_affordable(b, a)]));
        // Rows at x and y overlap when x - y + shift lies in 0..width.
        let shift = self.ir.emit_index(&(a.end.clone() - b.start.clone() - 1));
        let width = self.ir.emit_index(&(measure_range(a) + measure_range(b) - 1));
        let overlaps =
            self.fold_rows(a, 0, vec![self.ir.builder.const_int(64, 0)], &mut |e, count, x| {
                let x = e.ir.builder.build_binary(BinaryOp::Add, x, shift);
                e.fold_rows(b, 1, count, &mut |e, count, y| {
                    let overlaps = e.ir.builder.build_int_compare(
                        IntPredicate::Ult,
                        e.ir.builder.build_binary(BinaryOp::Sub, x, y),
                        width,
                    );
                    vec![e.ir.builder.build_binary(
                        BinaryOp::Add,
                        count[0],
                        e.ir.builder.build_cast(CastOp::ZExt, overlaps, Type::Int(64)),
                    )]
                })
            });
        let expected = self.ir.emit_index(&if a == b { count_rows(a) } else { 0.into() });
        self.emit_value_check(self.ir.builder.build_int_compare(
            IntPredicate::Eq,
            overlaps[0],
            expected,
        ));
    }

    /// Folds `step` over the address of each row of `address_range`, starting from `initial`. The
    /// loop uses the iterator `iterator`. A range without row pointers is one row.
    fn fold_rows(
        &mut self,
        address_range: &AddressRange,
        iterator: usize,
        initial: Vec<Value>,
        step: &mut Step<Self>,
    ) -> Vec<Value> {
        let base = self.ir.get_invariant(CapturedValue::Invariant(address_range.base));
        let Some(rows) = &address_range.rows else {
            return step(
                self,
                initial,
                self.ir.builder.build_cast(CastOp::PtrToInt, base, Type::Int(64)),
            );
        };
        let range = Range { iterator, low: 0.into(), high: count_rows(address_range) - 1, step: 1 };
        let bounds = (self.ir.builder.const_int(64, 0), self.ir.emit_index(&range.high));
        self.build_loop(&range, bounds, initial, &[], |e, accumulated| {
            let entry = e.ir.emit_byte_gep(
                base,
                &(rows.first.clone() + IndexExpr::iterator(iterator) * rows.step),
            );
            let row =
                e.ir.builder.build_load(e.ir.builder.convert_type(Type::Pointer), entry, 1, None);
            step(e, accumulated, e.ir.builder.build_cast(CastOp::PtrToInt, row, Type::Int(64)))
        })
    }
}
