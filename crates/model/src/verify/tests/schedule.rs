//! Faults in the schedule, the packing, the storage and the attributes of a plan.

use super::assert_violation;
use crate::ast::{self, MicroKernel, Node};
use crate::error::Result;
use crate::index::{Cond, IndexExpr};
use crate::isl;
use crate::rewrite::RewrittenScop;
use crate::schedule::{
    self, BandMember, BufferLayout, CarriedDependences, Extension, LoopKind, Policy, ScheduleTree,
    ScheduledScop,
};
use crate::scop::{BinaryOp, Expr, Intrinsic, Op, Scop, Stmt, StmtId, Type};
use crate::target::{TargetInfo, VectorUnit};
use crate::test_support::{build_access, build_op, with_scop};
use crate::verify::violation::Violation;
use crate::verify::{verify_micro_kernels, verify_plan};

type BuildScop = fn(&mut Scop) -> Result<()>;

/// The reduction dimension of the matmul.
const K: usize = 2;

/// `C = -C; C += A * B`
fn build_matmul(scop: &mut Scop) -> Result<()> {
    let [c, a, b] = ["C", "A", "B"].map(|name| scop.add_matrix(name));
    let (c, a, b) = (build_access(c, [0, 1]), build_access(a, [0, K]), build_access(b, [K, 1]));
    scop.add_stmt("S0[i, j] : 0 <= i, j < p0", &[0, 1], c.clone(), build_op(Op::Negate, &[&c]))?;
    let update = build_op(Op::Intrinsic(Intrinsic::Fma), &[&a, &b, &c]);
    scop.add_stmt("S1[i, j, k] : 0 <= i, j, k < p0", &[0, 1, 2], c, update).map(drop)
}

/// `A = -A; C += A * B`, in two nests.
fn build_matmul_of_written_operand(scop: &mut Scop) -> Result<()> {
    build_matmul(scop)?;
    let a = build_access(1.into(), [0, 1]);
    let negation = &mut scop.stmts.raw[0];
    (negation.value, negation.write, negation.loops) =
        (build_op(Op::Negate, &[&a]), a, vec![3.into(), 4.into()]);
    Ok(())
}

/// `t = A[i][j] * x[j]; x[j] = x[j] + t`, with `i` innermost.
fn build_column_recurrence(scop: &mut Scop) -> Result<()> {
    let (a, x) =
        (build_access(scop.add_matrix("A"), [1, 0]), build_access(scop.add_array("x", 1), [0]));
    let t = scop.add_temporary(Type::Double, vec![IndexExpr::iterator(0), IndexExpr::iterator(1)]);
    let product = build_op(BinaryOp::FMul, &[&a, &x]);
    scop.add_stmt("S0[j, i] : 0 <= i, j < p0", &[0, 1], t.clone(), product)?;
    let sum = build_op(BinaryOp::FAdd, &[&x, &t]);
    scop.add_stmt("S1[j, i] : 0 <= i, j < p0", &[0, 1], x, sum).map(drop)
}

/// Runs `test` on the threaded plan of a SCoP, which the verifier must accept.
fn with_plan(build: BuildScop, test: impl FnOnce(&RewrittenScop, ScheduledScop) -> Result<()>) {
    with_scop(|mut scop| {
        build(&mut scop)?;
        let target_info = TargetInfo {
            register_tile: Some([4, 8]),
            cache_tile: Some([16, 16, 32]),
            ..TargetInfo::new("x86-64-v3", VectorUnit::AVX2)
        };
        let policy = Policy { threads: true, identity: false, ignore_profitability: true };
        let scheduled = schedule::compute_schedule(&scop, &target_info, policy)?;
        let model = RewrittenScop::new(scop)?;
        verify_plan(&model, &scheduled)?;
        test(&model, scheduled)
    });
}

fn assert_plan_rejected(
    build: BuildScop,
    expected: Violation,
    plant_fault: impl FnOnce(&mut ScheduledScop) -> Result<()>,
) {
    with_plan(build, |model, mut scheduled| {
        plant_fault(&mut scheduled)?;
        assert_violation(verify_plan(model, &scheduled), expected);
        Ok(())
    });
}

fn assert_matmul_rejected(
    expected: Violation,
    plant_fault: impl FnOnce(&mut ScheduledScop) -> Result<()>,
) {
    assert_plan_rejected(build_matmul, expected, plant_fault);
}

/// `plant_fault` receives the last micro-kernel of the AST.
fn assert_kernel_rejected(
    build: BuildScop,
    expected: Violation,
    plant_fault: impl FnOnce(&mut ScheduledScop, &mut MicroKernel) -> Result<()>,
) {
    with_plan(build, |_, mut scheduled| {
        let mut ast = ast::generate_ast(&scheduled)?;
        verify_micro_kernels(&scheduled, &ast)?;
        plant_fault(&mut scheduled, find_last_tile(&mut ast).unwrap())?;
        assert_violation(verify_micro_kernels(&scheduled, &ast), expected);
        Ok(())
    });
}

fn find_last_tile(node: &mut Node) -> Option<&mut MicroKernel> {
    match node {
        Node::MicroKernel(tile) => Some(tile),
        Node::For(each) => find_last_tile(&mut each.body),
        Node::Block(children) => children.iter_mut().rev().find_map(find_last_tile),
        Node::If(_, arms) => arms.iter_mut().rev().find_map(find_last_tile),
        Node::Stmt(..) => None,
    }
}

fn collect_loops(tree: &mut ScheduleTree) -> Vec<&mut BandMember> {
    match tree {
        ScheduleTree::Band(band, child) => {
            band.members.iter_mut().chain(collect_loops(child)).collect()
        }
        _ => tree.children_mut().iter_mut().flat_map(collect_loops).collect(),
    }
}

/// The packed version of the matmul, which is the last statement with a reduction loop.
fn find_matmul(scheduled: &ScheduledScop) -> StmtId {
    let is_matmul = |&stmt: &StmtId| scheduled.scop.stmts[stmt].loops.len() > K;
    scheduled.tree.stmts().into_iter().rfind(is_matmul).unwrap()
}

/// The loop with `kind` along the reduction dimension of the packed matmul.
fn find_reduction_loop(scheduled: &mut ScheduledScop, kind: LoopKind) -> &mut BandMember {
    let stmt = find_matmul(scheduled);
    let is_match = |each: &&mut BandMember| {
        each.kind == kind && each.schedule.get(&stmt).is_some_and(|v| v.uses_iterator(K))
    };
    collect_loops(&mut scheduled.tree).into_iter().find(is_match).unwrap()
}

/// Reverses the sequence whose leaves are the last `stmt_count` statements of `scheduled`.
fn reverse_last_sequence(scheduled: &mut ScheduledScop, stmt_count: usize) {
    fn reverse_sequence(tree: &mut ScheduleTree, stmts: &[StmtId]) {
        let is_match = tree.stmts() == stmts;
        match tree {
            ScheduleTree::Sequence(children) if is_match => children.reverse(),
            _ => tree.children_mut().iter_mut().for_each(|child| reverse_sequence(child, stmts)),
        }
    }
    let stmts = scheduled.tree.stmts();
    reverse_sequence(&mut scheduled.tree, &stmts[stmts.len() - stmt_count..]);
}

fn append_leaf(scheduled: &mut ScheduledScop, stmt: StmtId) {
    let tree = std::mem::replace(&mut scheduled.tree, ScheduleTree::Stmt(stmt));
    scheduled.tree = ScheduleTree::Sequence(vec![tree, ScheduleTree::Stmt(stmt)]);
}

fn find_copy(scheduled: &mut ScheduledScop) -> &mut Stmt {
    let arrays = &scheduled.scop.arrays;
    scheduled
        .scop
        .stmts
        .iter_mut()
        .find(|stmt| arrays[stmt.write.array].is_packed_buffer())
        .unwrap()
}

fn find_layout(scheduled: &mut ScheduledScop) -> &mut BufferLayout {
    scheduled.layouts.values_mut().next().unwrap()
}

#[test]
fn accepts_packed_and_threaded_matmul() {
    with_plan(build_matmul, |_, mut scheduled| {
        assert_eq!((scheduled.transforms.len(), scheduled.layouts.len()), (1, 2));
        assert!(collect_loops(&mut scheduled.tree).iter().any(|each| each.is_threaded));
        Ok(())
    });
}

#[test]
fn reports_statement_array_and_counterexample() {
    with_plan(build_matmul, |model, mut scheduled| {
        let stmt = find_matmul(&scheduled);
        let name = scheduled.scop.stmts[stmt].name.clone();
        let missing = scheduled.scop.parse_set(&format!("{name}[3, 1, 2] : p0 = 100"))?;
        let domain = &mut scheduled.scop.stmts[stmt].domain;
        *domain = domain.copy()?.subtract(missing)?;
        let message = assert_violation(verify_plan(model, &scheduled), Violation::MissingInstance);
        let expected = "(statement S1, array C, counterexample S1[3, 1, 2] with p0 = 100";
        assert!(message.contains(expected), "{message}");
        Ok(())
    });
}

#[test]
fn rejects_reversed_reduction_loop() {
    assert_matmul_rejected(Violation::ViolatedDependence, |scheduled| {
        let stmt = find_matmul(scheduled);
        let steps = find_reduction_loop(scheduled, LoopKind::KernelLoop);
        steps.schedule.insert(stmt, -steps.schedule[&stmt].clone());
        Ok(())
    });
}

#[test]
fn rejects_swapped_dependent_statements() {
    assert_matmul_rejected(Violation::ViolatedDependence, |scheduled| {
        reverse_last_sequence(scheduled, 2);
        Ok(())
    });
}

#[test]
fn rejects_threaded_reduction_loop() {
    assert_matmul_rejected(Violation::ViolatedDependence, |scheduled| {
        find_reduction_loop(scheduled, LoopKind::CacheTile).is_threaded = true;
        Ok(())
    });
}

#[test]
fn rejects_vectorised_reduction_loop() {
    assert_matmul_rejected(Violation::ViolatedDependence, |scheduled| {
        find_reduction_loop(scheduled, LoopKind::KernelLoop).kind = LoopKind::Vector(4);
        Ok(())
    });
}

#[test]
fn rejects_extension_node() {
    assert_matmul_rejected(Violation::UnhoistedExtension, |scheduled| {
        let stmt = find_matmul(scheduled);
        let instances = scheduled.scop.stmts[stmt].map_to(&[])?.reverse()?;
        scheduled.tree = ScheduleTree::Extension(
            Extension { stmt, instances },
            Box::new(ScheduleTree::Stmt(stmt)),
        );
        Ok(())
    });
}

#[test]
fn rejects_loop_without_schedule_for_statement() {
    assert_matmul_rejected(Violation::IncompleteLoop, |scheduled| {
        find_reduction_loop(scheduled, LoopKind::KernelLoop).schedule.clear();
        Ok(())
    });
}

#[test]
fn rejects_statement_scheduled_twice() {
    assert_matmul_rejected(Violation::DuplicateStatement, |scheduled| {
        append_leaf(scheduled, find_matmul(scheduled));
        Ok(())
    });
}

#[test]
fn rejects_dropped_statement() {
    assert_matmul_rejected(Violation::UnscheduledStatement, |scheduled| {
        scheduled.tree = ScheduleTree::Stmt(find_matmul(scheduled));
        Ok(())
    });
}

#[test]
fn rejects_added_statement() {
    assert_matmul_rejected(Violation::ExtraStatement, |scheduled| {
        let added = scheduled.scop.stmts.push_and_get_key(scheduled.scop.stmts.raw[0].try_clone()?);
        append_leaf(scheduled, added);
        Ok(())
    });
}

#[test]
fn rejects_dropped_version() {
    assert_matmul_rejected(Violation::MissingInstance, |scheduled| {
        scheduled.tree.children_mut()[0] = ScheduleTree::Sequence(Vec::new());
        Ok(())
    });
}

#[test]
fn rejects_overlapping_versions() {
    assert_matmul_rejected(Violation::ExtraInstance, |scheduled| {
        let stmt = find_matmul(scheduled);
        let part = scheduled.scop.split_domain(stmt, &Cond::TRUE)?.unwrap();
        append_leaf(scheduled, part);
        Ok(())
    });
}

#[test]
fn rejects_changed_target() {
    assert_matmul_rejected(Violation::ChangedStore, |scheduled| {
        let stmt = find_matmul(scheduled);
        scheduled.scop.stmts[stmt].write.subscripts.reverse();
        Ok(())
    });
}

#[test]
fn rejects_reduction_loop_declared_parallel() {
    assert_matmul_rejected(Violation::UndeclaredDependence, |scheduled| {
        find_reduction_loop(scheduled, LoopKind::CacheTile).carried = CarriedDependences::Nothing;
        Ok(())
    });
}

#[test]
fn rejects_overstated_dependence_distance() {
    assert_matmul_rejected(Violation::UndeclaredDependence, |scheduled| {
        find_reduction_loop(scheduled, LoopKind::CacheTile).carried =
            CarriedDependences::Distance(2);
        Ok(())
    });
}

#[test]
fn rejects_understated_extent() {
    assert_matmul_rejected(Violation::ExtentExceeded, |scheduled| {
        let steps = find_reduction_loop(scheduled, LoopKind::KernelLoop);
        steps.extent = steps.extent.map(|extent| extent - 1);
        Ok(())
    });
}

#[test]
fn rejects_predicated_copy() {
    assert_matmul_rejected(Violation::AmbiguousProducer, |scheduled| {
        find_copy(scheduled).predicate = Some(Expr::from_bool(false));
        Ok(())
    });
}

#[test]
fn rejects_copy_that_overwrites_element() {
    assert_matmul_rejected(Violation::PackedTwice, |scheduled| {
        find_copy(scheduled).write.subscripts.fill(0.into());
        Ok(())
    });
}

#[test]
fn rejects_copy_after_its_reader() {
    assert_matmul_rejected(Violation::ReadBeforePacking, |scheduled| {
        reverse_last_sequence(scheduled, 3);
        Ok(())
    });
}

#[test]
fn rejects_copy_before_write_of_its_operand() {
    assert_plan_rejected(
        build_matmul_of_written_operand,
        Violation::PackedBeforeWrite,
        |scheduled| {
            // The new order is the copy of A, then the rest. It keeps every dependence of the
            // source.
            fn remove_leaf(tree: &mut ScheduleTree, stmt: StmtId) {
                match tree {
                    ScheduleTree::Stmt(leaf) if *leaf == stmt => {
                        *tree = ScheduleTree::Sequence(Vec::new())
                    }
                    _ => tree.children_mut().iter_mut().for_each(|child| remove_leaf(child, stmt)),
                }
            }
            let is_copy_of_a = |stmt: &Stmt| {
                scheduled.scop.arrays[stmt.write.array].is_packed_buffer()
                    && stmt.reads().any(|read| scheduled.scop.arrays[read.array].name == "A")
            };
            let copy = scheduled.scop.stmts.position(is_copy_of_a).unwrap();
            remove_leaf(&mut scheduled.tree, copy);
            append_leaf(scheduled, copy);
            scheduled.tree.children_mut().reverse();
            Ok(())
        },
    );
}

#[test]
fn rejects_copy_that_omits_element() {
    assert_matmul_rejected(Violation::MismatchedCopy, |scheduled| {
        let copy = find_copy(scheduled);
        copy.domain = isl::intersect_condition(
            &copy.domain,
            &Cond::lt(0, IndexExpr::iterator(copy.depth - 1)),
        )?;
        Ok(())
    });
}

#[test]
fn rejects_copy_that_reads_past_its_operand() {
    assert_matmul_rejected(Violation::MismatchedCopy, |scheduled| {
        let copy = find_copy(scheduled);
        let mut next: Vec<_> = (0..copy.depth).map(IndexExpr::iterator).collect();
        next[copy.depth - 1] = IndexExpr::iterator(copy.depth - 1) + 1;
        let shifted = copy.map_to(&next)?.range()?.set_tuple_name(&copy.name)?;
        copy.domain = shifted.union(copy.domain.copy()?)?;
        Ok(())
    });
}

#[test]
fn rejects_copy_of_wrong_element() {
    assert_matmul_rejected(Violation::ChangedExpression, |scheduled| {
        let copy = find_copy(scheduled);
        copy.value = copy.value.map_index_exprs(&|subscript| subscript.clone() + 1);
        Ok(())
    });
}

#[test]
fn rejects_unallocated_buffer() {
    assert_matmul_rejected(Violation::UnallocatedBuffer, |scheduled| {
        find_layout(scheduled).is_needed = Cond::lt(100, IndexExpr::param(0.into()));
        Ok(())
    });
}

#[test]
fn rejects_indivisible_stride() {
    assert_matmul_rejected(Violation::IndivisibleStride, |scheduled| {
        *find_layout(scheduled).strides.last_mut().unwrap() = 7.into();
        Ok(())
    });
}

#[test]
fn rejects_undersized_buffer() {
    assert_matmul_rejected(Violation::BufferOverflow, |scheduled| {
        let layout = find_layout(scheduled);
        layout.bytes = layout.strides[layout.scope_depth].clone();
        Ok(())
    });
}

#[test]
fn rejects_folding_of_live_elements() {
    assert_matmul_rejected(Violation::OverlappingLiveElements, |scheduled| {
        *find_layout(scheduled).strides.last_mut().unwrap() = 0.into();
        Ok(())
    });
}

#[test]
fn rejects_reuse_of_live_buffer() {
    assert_matmul_rejected(Violation::ValueOutlivesScope, |scheduled| {
        // The packed rows are written outside the next loop, and read in each of its iterations.
        let layout =
            scheduled.layouts.values_mut().min_by_key(|layout| layout.scope_depth).unwrap();
        layout.scope_depth += 1;
        layout.threaded_loop_count = 1;
        Ok(())
    });
}

#[test]
fn rejects_shared_buffer_declared_private() {
    assert_matmul_rejected(Violation::WrongThreadSharing, |scheduled| {
        find_layout(scheduled).threaded_loop_count ^= 1;
        Ok(())
    });
}

#[test]
fn rejects_packed_buffer_declared_in_registers() {
    assert_matmul_rejected(Violation::WrongRegisterAttribute, |scheduled| {
        find_layout(scheduled).is_in_registers = true;
        Ok(())
    });
}

#[test]
fn rejects_lanes_that_share_a_location() {
    assert_plan_rejected(build_column_recurrence, Violation::WrongRegisterAttribute, |scheduled| {
        assert!(std::mem::take(&mut find_layout(scheduled).is_in_registers));
        Ok(())
    });
}

#[test]
fn rejects_micro_kernel_with_different_domains() {
    assert_kernel_rejected(
        build_column_recurrence,
        Violation::NonUniformMicroKernel,
        |scheduled, tile| {
            let stmt = &mut scheduled.scop.stmts[tile.body[1].stmt];
            stmt.domain =
                isl::intersect_condition(&stmt.domain, &Cond::lt(0, IndexExpr::iterator(1)))?;
            Ok(())
        },
    );
}

#[test]
fn rejects_accumulator_declared_read_only() {
    assert_kernel_rejected(build_matmul, Violation::ReadOnlyElementWritten, |_, tile| {
        tile.read_only_accesses.push(tile.promoted_accesses.pop().unwrap());
        Ok(())
    });
}

#[test]
fn rejects_promotion_of_access_that_varies_by_step() {
    assert_kernel_rejected(build_matmul, Violation::InvalidPromotion, |_, tile| {
        tile.promoted_accesses.push(tile.read_only_accesses.pop().unwrap());
        Ok(())
    });
}

#[test]
fn rejects_promotion_of_aliased_accumulator() {
    assert_kernel_rejected(build_matmul, Violation::InvalidPromotion, |scheduled, tile| {
        // The statement now also loads C[j][i], which a diagonal tile accumulates.
        let stmt = &mut scheduled.scop.stmts[tile.body[0].stmt];
        stmt.predicate = Some(Expr::Load(build_access(stmt.write.array, [1, 0])));
        Ok(())
    });
}
