//! Faults in the result or the witness of each rewrite.

use super::assert_violation;
use crate::canonicalise::canonicalise_scop;
use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::isl;
use crate::rewrite::{LoopBody, Origin, Rewrite, RewriteKind, RewrittenScop};
use crate::scop::{Access, BinaryOp, Expr, IntPredicate, Intrinsic, Op, Scop, Stmt, Type};
use crate::test_support::{build_access, build_op, with_scop};
use crate::transforms::array_expansion::expand_array;
use crate::transforms::privatisation::privatise_reduction;
use crate::transforms::unskew::unskew_loops;
use crate::transforms::{apply_transforms, coalesce_reduction_loops};
use crate::verify::rewrites::check_rewrites;
use crate::verify::violation::Violation;
use std::rc::Rc;

type BuildScop = fn(&mut Scop) -> Result<()>;

const FMA: Op = Op::Intrinsic(Intrinsic::Fma);

fn iterator(dim: usize) -> IndexExpr {
    IndexExpr::iterator(dim)
}

fn with_subscripts<const RANK: usize>(access: &Access, subscripts: [IndexExpr; RANK]) -> Access {
    Access { subscripts: subscripts.into(), ..*access }
}

fn as_integer(access: Access) -> Access {
    Access { ty: Type::Int(64), ..access }
}

fn build_less_than(a: &Access, b: &Access) -> Expr {
    let operands = vec![Expr::Load(a.clone()), Expr::Load(b.clone())];
    Expr::Op(Type::BOOL, Op::IntCompare(IntPredicate::Slt), operands)
}

/// Runs all rewrites on a SCoP, and requires the verifier to accept them. Then plants a fault in
/// the first rewrite of `kind`.
fn assert_fault_detected(
    build: BuildScop,
    kind: RewriteKind,
    expected: Violation,
    plant_fault: impl FnOnce(&mut Rewrite) -> Result<()>,
) {
    with_scop(|mut scop| {
        build(&mut scop)?;
        let mut model = RewrittenScop::new(scop)?;
        canonicalise_scop(&mut model, false)?;
        apply_transforms(&mut model, true)?;
        if let Some((coalesced, _)) = coalesce_reduction_loops(&model)? {
            model = coalesced;
        }
        check_rewrites(&model)?;
        let rewrite = model.rewrites.iter_mut().find(|rewrite| rewrite.kind == kind);
        plant_fault(Rc::get_mut(rewrite.expect("the rewrite applies")).unwrap())?;
        let message = assert_violation(check_rewrites(&model), expected);
        assert!(message.starts_with(&format!("after the rewrite {kind},")), "{message}");
        Ok(())
    });
}

/// Applies a rewrite without its legality check.
fn assert_illegal(
    build: BuildScop,
    expected: Violation,
    force_rewrite: impl FnOnce(&mut Scop) -> Result<Rewrite>,
) {
    with_scop(|mut scop| {
        build(&mut scop)?;
        let mut model = RewrittenScop::new(scop)?;
        let rewrite = force_rewrite(&mut model.scop)?;
        model.apply_rewrite(rewrite)?;
        assert_violation(check_rewrites(&model), expected);
        Ok(())
    });
}

fn restrict_domain(stmt: &mut Stmt, cond: Cond) -> Result<()> {
    stmt.domain = isl::intersect_condition(&stmt.domain, &cond)?;
    Ok(())
}

/// `if (x[i] < y[i]) y[i] = x[i]`
fn build_conditional_minimum(scop: &mut Scop) -> Result<()> {
    let [x, y] = ["x", "y"].map(|name| as_integer(build_access(scop.add_array(name, 1), [0])));
    let id = scop.add_stmt("S[i] : 0 <= i < p0", &[0], y.clone(), Expr::Load(x.clone()))?;
    scop.stmts[id].predicate = Some(build_less_than(&x, &y));
    Ok(())
}

#[test]
fn rejects_if_conversion_to_wrong_extremum() {
    let kind = RewriteKind::IfConversion;
    assert_fault_detected(
        build_conditional_minimum,
        kind,
        Violation::ChangedExpression,
        |rewrite| {
            let Expr::Op(_, op, _) = &mut rewrite.stmts[0].0.value else { panic!("expected smin") };
            *op = Op::Intrinsic(Intrinsic::UMin);
            Ok(())
        },
    );
}

#[test]
fn rejects_if_conversion_to_unconditional_store() {
    let kind = RewriteKind::IfConversion;
    assert_fault_detected(build_conditional_minimum, kind, Violation::ExtraAccess, |rewrite| {
        rewrite.stmts[0].0.elide_silent_store = false;
        Ok(())
    });
}

#[test]
fn rejects_speculated_division() {
    let build: BuildScop = |scop| {
        build_conditional_minimum(scop)?;
        let stmt = &mut scop.stmts.raw[0];
        stmt.value = build_op(BinaryOp::SDiv, &[&stmt.write, &stmt.write]);
        Ok(())
    };
    assert_illegal(build, Violation::UnsafeSpeculation, |scop| {
        let mut stmt = scop.stmts.raw[0].try_clone()?;
        let operands =
            vec![stmt.predicate.take().unwrap(), stmt.value, Expr::Load(stmt.write.clone())];
        (stmt.value, stmt.elide_silent_store) =
            (Expr::Op(stmt.write.ty, Op::Select, operands), true);
        Ok(Rewrite::from_stmt(RewriteKind::IfConversion, 0.into(), stmt))
    });
}

/// `t = y[i]; for j: { if (A[i][j] < t) y[i] = A[i][j]; t = A[i][j] < t ? A[i][j] : t }`
fn build_cached_minimum(scop: &mut Scop) -> Result<()> {
    let a = as_integer(build_access(scop.add_matrix("A"), [0, 1]));
    let y = as_integer(build_access(scop.add_array("y", 1), [0]));
    let t = scop.add_temporary(y.ty, vec![iterator(0)]);
    scop.add_stmt("S0[i] : 0 <= i < p0", &[0], t.clone(), Expr::Load(y.clone()))?;
    let store = scop.add_stmt("S1[i, j] : 0 <= i, j < p0", &[0, 1], y, Expr::Load(a.clone()))?;
    scop.stmts[store].predicate = Some(build_less_than(&a, &t));
    let operands = vec![build_less_than(&a, &t), Expr::Load(a), Expr::Load(t.clone())];
    let select = Expr::Op(t.ty, Op::Select, operands);
    scop.add_stmt("S2[i, j] : 0 <= i, j < p0", &[0, 1], t, select).map(drop)
}

#[test]
fn rejects_scalar_replaced_by_wrong_element() {
    let kind = RewriteKind::ScalarCopyElimination;
    assert_fault_detected(build_cached_minimum, kind, Violation::ChangedDataflow, |rewrite| {
        let stmt = &mut rewrite.stmts[0].0;
        let a = stmt.value.loads().next().unwrap();
        stmt.predicate = Some(build_less_than(a, &with_subscripts(&stmt.write, [0.into()])));
        Ok(())
    });
}

/// `B[i][0] = -A[i][0]; ...; B[i][7] = -A[i][7]`
fn build_unrolled_row(scop: &mut Scop) -> Result<()> {
    let [a, b] = ["A", "B"].map(|name| build_access(scop.add_matrix(name), [0, 1]));
    for column in 0..8 {
        let [a, b] = [&a, &b].map(|access| with_subscripts(access, [iterator(0), column.into()]));
        scop.add_stmt(
            &format!("S{column}[i] : 0 <= i < p0"),
            &[0],
            b,
            build_op(Op::Negate, &[&a]),
        )?;
    }
    Ok(())
}

/// `C[i][j] = fma(A[i][3], B[3][j], ... fma(A[i][0], B[0][j], C[i][j]))`
fn build_unrolled_matmul(scop: &mut Scop) -> Result<()> {
    let [c, a, b] = ["C", "A", "B"].map(|name| build_access(scop.add_matrix(name), [0, 1]));
    let value = (0..4).fold(Expr::Load(c.clone()), |sum, k| {
        let a = Expr::Load(with_subscripts(&a, [iterator(0), k.into()]));
        let b = Expr::Load(with_subscripts(&b, [k.into(), iterator(1)]));
        Expr::Op(Type::Double, FMA, vec![a, b, sum])
    });
    scop.add_stmt("S[i, j] : 0 <= i, j < p0", &[0, 1], c, value).map(drop)
}

#[test]
fn rejects_rerolled_loop_with_short_trip_count() {
    assert_fault_detected(
        build_unrolled_row,
        RewriteKind::Reroll,
        Violation::MissingInstance,
        |r| restrict_domain(&mut r.stmts[0].0, Cond::lt(iterator(1), 7)),
    );
}

#[test]
fn rejects_rerolled_reduction_in_reverse_order() {
    assert_fault_detected(
        build_unrolled_matmul,
        RewriteKind::Reroll,
        Violation::ChangedDataflow,
        |r| {
            r.stmts[0].0.rewrite_index_exprs(&|subscript| {
                subscript.substitute_iterator(2, &(IndexExpr::from(3) - iterator(2)))
            });
            Ok(())
        },
    );
}

/// `for i, c < p0 - i: { t = -A[0][i + c]; B[i][i + c] = t * t }`
fn build_triangular_nest(scop: &mut Scop) -> Result<()> {
    let [a, b] = ["A", "B"].map(|name| build_access(scop.add_matrix(name), [0, 1]));
    let a = with_subscripts(&a, [0.into(), iterator(0) + iterator(1)]);
    let b = with_subscripts(&b, [iterator(0), iterator(0) + iterator(1)]);
    let t = scop.add_temporary(Type::Double, vec![iterator(0), iterator(1)]);
    let domain = |name| format!("{name}[i, c] : 0 <= i and 0 <= c < p0 - i");
    scop.add_stmt(&domain("S0"), &[0, 1], t.clone(), build_op(Op::Negate, &[&a]))?;
    scop.add_stmt(&domain("S1"), &[0, 1], b, build_op(BinaryOp::FMul, &[&t, &t])).map(drop)
}

fn assert_shift_fault_detected(
    expected: Violation,
    fault: impl FnOnce(&mut Rewrite) -> Result<()>,
) {
    assert_fault_detected(build_triangular_nest, RewriteKind::LoopShift, expected, fault);
}

#[test]
fn rejects_shift_that_keeps_the_old_bounds() {
    assert_shift_fault_detected(Violation::ExtraInstance, |rewrite| {
        let stmt = &mut rewrite.stmts[0].0;
        let unshifted = stmt.map_to(&[iterator(0), iterator(1) - iterator(0)])?.range()?;
        stmt.domain = unshifted.set_tuple_name(&stmt.name)?;
        Ok(())
    });
}

#[test]
fn rejects_shift_that_misses_one_use_of_a_temporary() {
    assert_shift_fault_detected(Violation::ChangedDataflow, |rewrite| {
        rewrite.stmts[0].0.write.subscripts[1] = iterator(1) - iterator(0);
        Ok(())
    });
}

#[test]
fn rejects_shift_of_part_of_a_loop() {
    assert_shift_fault_detected(Violation::ChangedOuterLoop, |rewrite| {
        rewrite.replaced.end -= 1;
        rewrite.stmts.pop();
        Ok(())
    });
}

#[test]
fn rejects_witness_that_changes_an_outer_iterator() {
    assert_shift_fault_detected(Violation::MalformedWitness, |rewrite| {
        rewrite.stmts[0].1 = Origin::from_substitution(0.into(), 2, 0, &[iterator(1)]);
        Ok(())
    });
}

#[test]
fn rejects_computation_declared_a_copy() {
    assert_shift_fault_detected(Violation::ExtraStatement, |rewrite| {
        rewrite.stmts[0].1 = Origin::Copy;
        Ok(())
    });
}

#[test]
fn rejects_unshear_with_wrong_stride() {
    let build: BuildScop = |scop| {
        build_triangular_nest(scop)?;
        scop.stmts.raw[1].write.subscripts[1] = iterator(1);
        Ok(())
    };
    assert_fault_detected(build, RewriteKind::Unshear, Violation::ChangedAddress, |rewrite| {
        rewrite.array_map.as_mut().unwrap().strides[0] = IndexExpr::param(0.into()) * 8;
        Ok(())
    });
}

#[test]
fn rejects_change_without_witness() {
    with_scop(|mut scop| {
        build_triangular_nest(&mut scop)?;
        let mut model = RewrittenScop::new(scop)?;
        model.scop.stmts.raw[1].write.subscripts.reverse();
        assert_violation(check_rewrites(&model), Violation::UnrecordedChange);
        Ok(())
    });
}

/// `for length, i, k: T[i][i + length] = fma(T[i][i + k], T[i + k + 1][i + length], ...)`
fn build_interval_dp(scop: &mut Scop) -> Result<()> {
    let table = build_access(scop.add_matrix("T"), [0, 1]);
    let (start, end, split) = (iterator(1), iterator(1) + iterator(0), iterator(1) + iterator(2));
    let target = with_subscripts(&table, [start.clone(), end.clone()]);
    let left = with_subscripts(&table, [start, split.clone()]);
    let right = with_subscripts(&table, [split + 1, end]);
    let domain = "S[length, i, k] : 0 <= k < length and 0 <= i < p0 - length";
    scop.add_stmt(domain, &[0, 1, 2], target.clone(), build_op(FMA, &[&left, &right, &target]))?;
    Ok(())
}

#[test]
fn rejects_unskew_with_ascending_rows() {
    assert_fault_detected(
        build_interval_dp,
        RewriteKind::Unskew,
        Violation::ViolatedDependence,
        |r| {
            let (stmt, origin) = &mut r.stmts[0];
            stmt.change_iterators(0, &[-iterator(0)], &[-iterator(0)])?;
            let Origin::Instances(maps) = origin else { panic!("expected an instance map") };
            maps[0]
                .iterators
                .iter_mut()
                .for_each(|value| *value = value.substitute_iterator(0, &-iterator(0)));
            Ok(())
        },
    );
}

#[test]
fn rejects_unskew_against_a_dependence_along_the_diagonal() {
    let build: BuildScop = |scop| {
        build_interval_dp(scop)?;
        let stmt = &mut scop.stmts.raw[0];
        stmt.value = Expr::Load(stmt.write.map_subscripts(&|subscript| subscript.clone() - 1));
        Ok(())
    };
    assert_illegal(build, Violation::ViolatedDependence, |scop| {
        unskew_loops(scop, &LoopBody::new(scop, 0, 0.into()))
    });
}

/// `for k, i, j: A[i][j] = fma(A[i][k], A[k][j], A[i][j])`
fn build_floyd_warshall(scop: &mut Scop) -> Result<()> {
    let array = scop.add_matrix("A");
    let [target, column, row] = [[1, 2], [1, 0], [0, 2]].map(|dims| build_access(array, dims));
    let value = build_op(FMA, &[&column, &row, &target]);
    scop.add_stmt("S[k, i, j] : 0 <= k, i, j < p0", &[0, 1, 2], target, value).map(drop)
}

#[test]
fn rejects_pivot_row_copied_before_its_update() {
    assert_fault_detected(
        build_floyd_warshall,
        RewriteKind::CopyIn,
        Violation::ChangedDataflow,
        |r| {
            let second_row_copy = r.stmts.remove(r.stmts.len() / 2);
            r.stmts.insert(0, second_row_copy);
            Ok(())
        },
    );
}

#[test]
fn rejects_pivot_copy_that_reads_out_of_bounds() {
    assert_fault_detected(build_floyd_warshall, RewriteKind::CopyIn, Violation::ExtraAccess, |r| {
        let copy = &mut r.stmts[0].0;
        let shifted = copy.map_to(&[iterator(0), iterator(1) + 1])?.range()?;
        copy.domain = shifted.set_tuple_name(&copy.name)?.union(copy.domain.copy()?)?;
        Ok(())
    });
}

/// `A[i][j] = A[i][max(j - 1, 0)] + A[i][min(j + 1, p0 - 1)]`
fn build_clamped_stencil(scop: &mut Scop) -> Result<()> {
    let a = build_access(scop.add_matrix("A"), [0, 1]);
    let left = with_subscripts(&a, [iterator(0), (iterator(1) - 1).max(0.into())]);
    let right =
        with_subscripts(&a, [iterator(0), (iterator(1) + 1).min(IndexExpr::param(0.into()) - 1)]);
    let value = build_op(BinaryOp::FAdd, &[&left, &right]);
    scop.add_stmt("S[i, j] : 0 <= i, j < p0", &[0, 1], a, value).map(drop)
}

#[test]
fn rejects_interior_subscripts_at_the_boundary() {
    let kind = RewriteKind::IndexSetSplitting;
    assert_fault_detected(build_clamped_stencil, kind, Violation::ChangedDataflow, |rewrite| {
        rewrite.stmts[0].0.value = rewrite.stmts[1].0.value.clone();
        Ok(())
    });
}

#[test]
fn rejects_boundary_loops_in_wrong_order() {
    let kind = RewriteKind::IndexSetSplitting;
    assert_fault_detected(build_clamped_stencil, kind, Violation::ViolatedDependence, |rewrite| {
        rewrite.stmts.reverse();
        Ok(())
    });
}

/// `total[0] += A[i][j]`, on integers.
fn build_matrix_sum(scop: &mut Scop) -> Result<()> {
    let a = as_integer(build_access(scop.add_matrix("A"), [0, 1]));
    let total = Access { array: scop.add_array("total", 1), subscripts: vec![0.into()], ty: a.ty };
    let value = build_op(BinaryOp::Add, &[&total, &a]);
    scop.add_stmt("S[i, j] : 0 <= i, j < p0", &[0, 1], total, value).map(drop)
}

#[test]
fn rejects_partial_result_with_wrong_identity() {
    let kind = RewriteKind::ReductionPrivatisation;
    assert_fault_detected(build_matrix_sum, kind, Violation::InvalidReduction, |rewrite| {
        rewrite.stmts[0].0.value = Expr::Const(Type::Int(64), 1);
        Ok(())
    });
}

#[test]
fn rejects_privatisation_of_an_observed_reduction() {
    let build: BuildScop = |scop| {
        build_matrix_sum(scop)?;
        let prefix_sums = as_integer(build_access(scop.add_matrix("B"), [0, 1]));
        let total = Expr::Load(scop.stmts.raw[0].write.clone());
        scop.add_stmt("S1[i, j] : 0 <= i, j < p0", &[0, 1], prefix_sums, total).map(drop)
    };
    assert_illegal(build, Violation::ChangedDataflow, |scop| {
        privatise_reduction(scop, 0.into(), 1, BinaryOp::Add.into())
    });
}

#[test]
fn rejects_privatisation_of_an_overwritten_reduction() {
    let build: BuildScop = |scop| {
        build_matrix_sum(scop)?;
        let total = scop.stmts.raw[0].write.clone();
        let reset = "S1[i, 0] : 0 <= i < p0";
        scop.add_stmt(reset, &[0, 1], total, Expr::Const(Type::Int(64), 0)).map(drop)
    };
    assert_illegal(build, Violation::InvalidReduction, |scop| {
        privatise_reduction(scop, 0.into(), 1, BinaryOp::Add.into())
    });
}

/// `B[i][j] = -B[i][j]; for k > i: B[i][j] = fma(A[i][k], B[k][j], B[i][j])`
fn build_in_place_matmul(scop: &mut Scop) -> Result<()> {
    let [a, b] = ["A", "B"].map(|name| scop.add_matrix(name));
    let (target, a, b) =
        (build_access(b, [0, 1]), build_access(a, [0, 2]), build_access(b, [2, 1]));
    let init = build_op(Op::Negate, &[&target]);
    scop.add_stmt("S0[i, j] : 0 <= i, j < p0", &[0, 1], target.clone(), init)?;
    let domain = "S1[i, j, k] : 0 <= j < p0 and 0 <= i < k < p0";
    scop.add_stmt(domain, &[0, 1, 2], target.clone(), build_op(FMA, &[&a, &b, &target])).map(drop)
}

#[test]
fn rejects_accumulator_that_is_not_copied_out() {
    let kind = RewriteKind::AccumulatorPrivatisation;
    assert_fault_detected(build_in_place_matmul, kind, Violation::ChangedLiveOut, |rewrite| {
        restrict_domain(
            &mut rewrite.stmts[2].0,
            Cond::lt(iterator(0) + 1, IndexExpr::param(0.into())),
        )
    });
}

/// `for i: { for j: row[j] = -A[i][j]; for j: A[i][j] = row[p0 - 1 - j] }`
fn build_scratch_row(scop: &mut Scop) -> Result<()> {
    let a = build_access(scop.add_matrix("A"), [0, 1]);
    let row = build_access(scop.add_array("row", 1), [1]);
    let reversed =
        Expr::Load(with_subscripts(&row, [IndexExpr::param(0.into()) - 1 - iterator(1)]));
    scop.add_stmt("S0[i, j] : 0 <= i, j < p0", &[0, 1], row, build_op(Op::Negate, &[&a]))?;
    scop.add_stmt("S1[i, j] : 0 <= i, j < p0", &[0, 2], a, reversed).map(drop)
}

#[test]
fn rejects_copy_out_from_the_first_iteration() {
    let kind = RewriteKind::ArrayExpansion;
    assert_fault_detected(build_scratch_row, kind, Violation::ChangedLiveOut, |rewrite| {
        let copy_out = &mut rewrite.stmts[2].0;
        copy_out.value = copy_out
            .value
            .map_index_exprs(&|subscript| subscript.substitute_iterator(0, &0.into()));
        Ok(())
    });
}

#[test]
fn rejects_expansion_of_an_upward_exposed_array() {
    let build: BuildScop = |scop| {
        build_scratch_row(scop)?;
        restrict_domain(&mut scop.stmts.raw[0], Cond::le(iterator(0), iterator(1)))
    };
    assert_illegal(build, Violation::ChangedDataflow, |scop| expand_array(scop, 1.into(), 1));
}

#[test]
fn does_not_expand_an_array_with_a_non_affine_read() {
    with_scop(|mut scop| {
        build_scratch_row(&mut scop)?;
        let row = &scop.stmts.raw[0].write;
        scop.stmts.raw[1].value =
            Expr::Load(with_subscripts(row, [iterator(1) * IndexExpr::param(0.into())]));
        let mut model = RewrittenScop::new(scop)?;
        apply_transforms(&mut model, true)?;
        assert!(model.rewrites.is_empty());
        Ok(())
    });
}

/// `for i, k, j, l: C[i][j] = fma(A[i][k][l], B[k][l][j], C[i][j])`
fn build_tensor_contraction(scop: &mut Scop) -> Result<()> {
    let c = build_access(scop.add_matrix("C"), [0, 2]);
    let a = build_access(scop.add_array("A", 3), [0, 1, 3]);
    let b = build_access(scop.add_array("B", 3), [1, 3, 2]);
    let value = build_op(FMA, &[&a, &b, &c]);
    scop.add_stmt("S[i, k, j, l] : 0 <= i, k, j, l < p0", &[0, 1, 2, 3], c, value).map(drop)
}

#[test]
fn rejects_coalescing_with_shifted_digits() {
    let kind = RewriteKind::Coalescing;
    assert_fault_detected(
        build_tensor_contraction,
        kind,
        Violation::ChangedExpression,
        |rewrite| {
            rewrite.stmts[0].0.rewrite_index_exprs(&|subscript| {
                subscript.substitute_iterator(2, &(iterator(2) + 1))
            });
            Ok(())
        },
    );
}

#[test]
fn rejects_coalescing_that_reorders_the_reduction() {
    let kind = RewriteKind::Coalescing;
    assert_fault_detected(
        build_tensor_contraction,
        kind,
        Violation::ViolatedDependence,
        |rewrite| {
            // Both extents are `p0`, so exchanging the two digits interchanges the reduction loops.
            let (stmt, Origin::Coalesced { ranges, .. }) = &mut rewrite.stmts[0] else {
                panic!("expected a coalesced statement");
            };
            ranges.reverse();
            stmt.replace_accesses(&|access| {
                let first_digit =
                    access.subscripts.iter().position(|subscript| subscript.uses_iterator(2))?;
                let mut access = access.clone();
                access.subscripts.swap(first_digit, first_digit + 1);
                Some(access)
            });
            Ok(())
        },
    );
}
