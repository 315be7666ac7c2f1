use super::hoist_extensions;
use crate::error::{Error, Result};
use crate::index::IndexExpr;
use crate::schedule::tree::Extension;
use crate::schedule::{
    Band, BandMember, CarriedDependences, LoopKind, Mark, ScheduleTree, schedule_exprs,
};
use crate::scop::{Expr, Scop, StmtId, Type};
use crate::test_support::{build_access, with_scop};
use isl_rs::Map;

/// Adds a statement with `domain`. Its body is arbitrary, because hoisting reads only domains.
fn add_stmt(scop: &mut Scop, domain: &str) -> Result<StmtId> {
    let array = scop.add_matrix("A");
    scop.add_stmt(domain, &[], build_access(array, [0, 0]), Expr::Const(Type::Double, 0))
}

fn parse_map(scop: &Scop, text: &str) -> Result<Map> {
    Ok(Map::read_from_str(&scop.context.get_ctx(), &format!("[p0] -> {{ {text} }}"))?)
}

/// Runs `copy` before `consumer`. `instances` is `[outer loops] -> Copy[iterators]`.
fn graft_copy(
    scop: &Scop,
    copy: StmtId,
    instances: &str,
    consumer: ScheduleTree,
) -> Result<ScheduleTree> {
    let extension = Extension { stmt: copy, instances: parse_map(scop, instances)? };
    Ok(ScheduleTree::Extension(
        extension,
        Box::new(ScheduleTree::Sequence(vec![ScheduleTree::Stmt(copy), consumer])),
    ))
}

/// Returns the loop over tiles of `size` iterations of `iterator`.
fn tile_loop(stmts: &[StmtId], iterator: usize, size: i128) -> BandMember {
    BandMember::new(LoopKind::CacheTile, stmts, IndexExpr::iterator(iterator).floor_div(size))
}

/// Formats the node structure of `tree`, such as `band(seq(Copy, S))`.
fn format_structure(scop: &Scop, tree: &ScheduleTree) -> String {
    let kind = match tree {
        ScheduleTree::Stmt(stmt) => return scop.stmts[*stmt].name.clone(),
        ScheduleTree::Sequence(_) => "seq",
        ScheduleTree::Band(..) => "band",
        ScheduleTree::Mark(mark, _) => &mark.to_string(),
        ScheduleTree::Extension(..) => "extension",
    };
    let children: Vec<_> =
        tree.children().iter().map(|child| format_structure(scop, child)).collect();
    format!("{kind}({})", children.join(", "))
}

/// Asserts that the domain and schedule of `stmt` equal `expected`,
/// `Stmt[iterators] -> [outer loops]`.
fn assert_schedule(scop: &Scop, tree: &ScheduleTree, stmt: StmtId, expected: &str) -> Result<()> {
    let (_, loops) = tree.leaves().into_iter().find(|leaf| leaf.0 == stmt).unwrap();
    let actual = scop.stmts[stmt].map_to(&schedule_exprs(loops, stmt))?;
    let expected = parse_map(scop, expected)?.intersect_params(scop.context.copy()?)?;
    assert!(actual.is_equal(&expected)?, "{} is not {}", actual.to_str()?, expected.to_str()?);
    Ok(())
}

#[test]
fn copy_is_added_to_the_enclosing_band() {
    with_scop(|mut scop| {
        let consumer = add_stmt(&mut scop, "S[i] : 0 <= i < p0")?;
        let copy = add_stmt(&mut scop, "Copy[x] : 0 <= x < p0")?;
        let tree = graft_copy(
            &scop,
            copy,
            "[b] -> Copy[x] : 4b <= x < 4b + 4",
            ScheduleTree::Stmt(consumer),
        )?;
        let tree =
            hoist_extensions(&mut scop, tree.wrap_in_band(vec![tile_loop(&[consumer], 0, 4)]))?;
        assert_eq!(format_structure(&scop, &tree), "band(seq(Copy, S))");
        assert_schedule(&scop, &tree, consumer, "S[i] -> [floor(i/4)] : 0 <= i < p0")?;
        assert_schedule(&scop, &tree, copy, "Copy[x] -> [floor(x/4)] : 0 <= x < p0")
    });
}

#[test]
fn copy_domain_is_restricted_to_executed_iterations() {
    with_scop(|mut scop| {
        let consumer = add_stmt(&mut scop, "S[i] : 5 <= i < 10")?;
        let copy = add_stmt(&mut scop, "Copy[x]")?;
        let tree = graft_copy(
            &scop,
            copy,
            "[b] -> Copy[x] : 4b <= x < 4b + 4",
            ScheduleTree::Stmt(consumer),
        )?;
        let tree =
            hoist_extensions(&mut scop, tree.wrap_in_band(vec![tile_loop(&[consumer], 0, 4)]))?;
        assert_schedule(&scop, &tree, copy, "Copy[x] -> [floor(x/4)] : 4 <= x < 12")
    });
}

#[test]
fn root_extension_needs_no_band() {
    with_scop(|mut scop| {
        let consumer = add_stmt(&mut scop, "S[i] : 0 <= i < p0")?;
        let copy = add_stmt(&mut scop, "Copy[x]")?;
        let below = ScheduleTree::Stmt(consumer).insert_band(
            &scop,
            LoopKind::Sequential,
            &[(consumer, IndexExpr::iterator(0))].into(),
        );
        let tree = graft_copy(&scop, copy, "[] -> Copy[x] : 0 <= x < 3", below)?;
        let tree = hoist_extensions(&mut scop, tree)?;
        assert_eq!(format_structure(&scop, &tree), "seq(Copy, band(S))");
        assert_schedule(&scop, &tree, copy, "Copy[x] -> [] : 0 <= x < 3")
    });
}

#[test]
fn nested_extensions_are_added_to_their_own_enclosing_bands() {
    with_scop(|mut scop| {
        let consumer = add_stmt(&mut scop, "S[i, j] : 0 <= j <= i < p0")?;
        let (outer, inner) =
            (add_stmt(&mut scop, "Outer[i]")?, add_stmt(&mut scop, "Inner[b, i]")?);
        let tree = graft_copy(&scop, inner, "[i, b] -> Inner[b, i]", ScheduleTree::Stmt(consumer))?;
        let tree = graft_copy(
            &scop,
            outer,
            "[i] -> Outer[i]",
            tree.wrap_in_band(vec![tile_loop(&[consumer], 1, 8)]),
        )?;
        let tree =
            hoist_extensions(&mut scop, tree.wrap_in_band(vec![tile_loop(&[consumer], 0, 1)]))?;
        assert_eq!(format_structure(&scop, &tree), "band(seq(Outer, band(seq(Inner, S))))");
        assert_schedule(&scop, &tree, outer, "Outer[i] -> [i] : 0 <= i < p0")?;
        assert_schedule(&scop, &tree, inner, "Inner[b, i] -> [i, b] : 0 <= 8b <= i < p0")
    });
}

#[test]
fn extension_can_depend_on_another_extension() {
    with_scop(|mut scop| {
        let consumer = add_stmt(&mut scop, "S[i] : 0 <= i < p0")?;
        let (copy, fetch) =
            (add_stmt(&mut scop, "Copy[i, x]")?, add_stmt(&mut scop, "Fetch[i, x]")?);
        let copying = graft_copy(&scop, fetch, "[i, x] -> Fetch[i, x]", ScheduleTree::Stmt(copy))?;
        let copying = copying.wrap_in_band(vec![tile_loop(&[copy], 1, 1)]);
        let instances = parse_map(&scop, "[i] -> Copy[i, x] : 0 <= x < 2")?;
        let both = ScheduleTree::Sequence(vec![copying, ScheduleTree::Stmt(consumer)]);
        let tree = ScheduleTree::Extension(Extension { stmt: copy, instances }, Box::new(both));
        let tree =
            hoist_extensions(&mut scop, tree.wrap_in_band(vec![tile_loop(&[consumer], 0, 1)]))?;
        assert_eq!(format_structure(&scop, &tree), "band(seq(band(seq(Fetch, Copy)), S))");
        assert_schedule(&scop, &tree, fetch, "Fetch[i, x] -> [i, x] : 0 <= i < p0 and 0 <= x < 2")
    });
}

#[test]
fn copy_domain_ignores_sibling_subtrees() {
    with_scop(|mut scop| {
        let sibling = add_stmt(&mut scop, "T[i] : 0 <= i < 20")?;
        let consumer = add_stmt(&mut scop, "S[i] : 3 <= i < 6")?;
        let copy = add_stmt(&mut scop, "Copy[i]")?;
        let branch = graft_copy(&scop, copy, "[i] -> Copy[i]", ScheduleTree::Stmt(consumer))?;
        let tree = ScheduleTree::Sequence(vec![ScheduleTree::Stmt(sibling), branch]);
        let tree = hoist_extensions(
            &mut scop,
            tree.wrap_in_band(vec![tile_loop(&[sibling, consumer], 0, 1)]),
        )?;
        assert_eq!(format_structure(&scop, &tree), "band(seq(T, seq(Copy, S)))");
        assert_schedule(&scop, &tree, sibling, "T[i] -> [i] : 0 <= i < 20")?;
        assert_schedule(&scop, &tree, copy, "Copy[i] -> [i] : 3 <= i < 6")
    });
}

#[test]
fn marks_and_band_attributes_are_preserved() {
    with_scop(|mut scop| {
        let consumer = add_stmt(&mut scop, "S[i, j] : 0 <= i < 8 and 0 <= j < p0")?;
        let copy = add_stmt(&mut scop, "Copy[b, j]")?;
        let loops = vec![
            BandMember {
                is_threaded: true,
                carried: CarriedDependences::Nothing,
                ..tile_loop(&[consumer], 1, 1)
            },
            BandMember {
                extent: Some(2),
                carried: CarriedDependences::Distance(3),
                ..tile_loop(&[consumer], 0, 4)
            },
        ];
        let band = Band { members: loops, is_permutable: true };
        let tree = graft_copy(
            &scop,
            copy,
            "[j, b] -> Copy[b, j]",
            ScheduleTree::Stmt(consumer).insert_mark(Mark::Serial),
        )?;
        let tree = ScheduleTree::Band(band.clone(), Box::new(tree.insert_mark(Mark::Packing)));
        let tree = hoist_extensions(&mut scop, tree)?;
        assert_eq!(format_structure(&scop, &tree), "band(pack(seq(Copy, serial(S))))");
        assert_schedule(&scop, &tree, copy, "Copy[b, j] -> [j, b] : 0 <= b < 2 and 0 <= j < p0")?;

        let ScheduleTree::Band(mut hoisted, _) = tree else { panic!("the root is not a band") };
        for member in &mut hoisted.members {
            member.schedule.remove(&copy);
        }
        assert_eq!(hoisted, band);
        Ok(())
    });
}

#[test]
fn instance_in_two_iterations_is_rejected() {
    with_scop(|mut scop| {
        let consumer = add_stmt(&mut scop, "S[i] : 0 <= i < p0")?;
        let copy = add_stmt(&mut scop, "Copy[x]")?;
        let tree = graft_copy(
            &scop,
            copy,
            "[i] -> Copy[x] : i <= x <= i + 1",
            ScheduleTree::Stmt(consumer),
        )?;
        let result =
            hoist_extensions(&mut scop, tree.wrap_in_band(vec![tile_loop(&[consumer], 0, 1)]));
        assert!(matches!(result, Err(Error::Bug(text)) if text.contains("two iterations")));
        Ok(())
    });
}
