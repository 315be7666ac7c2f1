//! Removes extension nodes by adding their statements to every enclosing band.

use super::{Band, BandMember, ScheduleTree};
use crate::error::{Error, Result};
use crate::index::IndexExpr;
use crate::isl;
use crate::scop::{Scop, StmtId};
use isl_rs::Set;

/// Returns `tree` without extension nodes. The domain of each extension statement in `scop` is
/// restricted to the instances that `tree` executes, and the execution order is unchanged.
pub fn hoist_extensions(scop: &mut Scop, tree: ScheduleTree) -> Result<ScheduleTree> {
    hoist_subtree(scop, tree, &mut Vec::new())
}

fn hoist_subtree(
    scop: &mut Scop,
    tree: ScheduleTree,
    outer_loops: &mut Vec<BandMember>,
) -> Result<ScheduleTree> {
    Ok(match tree {
        ScheduleTree::Stmt(_) => tree,
        ScheduleTree::Mark(mark, child) => {
            hoist_subtree(scop, *child, outer_loops)?.insert_mark(mark)
        }
        ScheduleTree::Sequence(children) => ScheduleTree::Sequence(
            children
                .into_iter()
                .map(|child| hoist_subtree(scop, child, outer_loops))
                .collect::<Result<_>>()?,
        ),
        ScheduleTree::Band(band, child) => {
            let start = outer_loops.len();
            outer_loops.extend(band.members);
            let child = hoist_subtree(scop, *child, outer_loops)?;
            ScheduleTree::Band(
                Band { members: outer_loops.split_off(start), ..band },
                Box::new(child),
            )
        }
        ScheduleTree::Extension(extension, child) => {
            let iterations = extension.instances.copy()?.reverse()?;
            if !iterations.is_single_valued()? {
                return Err(Error::Bug(
                    "an extension node introduces one instance in two iterations".into(),
                ));
            }
            let executed = extension.instances.intersect_domain(executed_iterations(
                scop,
                &child.stmts(),
                outer_loops,
            )?)?;
            let domain = &mut scop.stmts[extension.stmt].domain;
            let executed = executed.range()?;
            if !domain.is_subset(&executed)? {
                *domain = domain.copy()?.intersect(executed)?.coalesce()?;
            }
            for (member, value) in outer_loops.iter_mut().zip(isl::map_to_exprs(iterations)?) {
                member.schedule.insert(extension.stmt, value);
            }
            hoist_subtree(scop, *child, outer_loops)?
        }
    })
}

/// Returns `{ [outer_loops] }`: the iterations that execute an instance of `stmts`. A statement
/// that `outer_loops` do not schedule is ignored.
fn executed_iterations(scop: &Scop, stmts: &[StmtId], outer_loops: &[BandMember]) -> Result<Set> {
    let universe = isl::universe_set(&scop.context.get_ctx(), outer_loops.len())?;
    if outer_loops.is_empty() {
        return Ok(universe);
    }
    let mut iterations = Set::empty(universe.get_space()?)?;
    for stmt in stmts {
        let values: Option<Vec<IndexExpr>> =
            outer_loops.iter().map(|member| member.schedule.get(stmt).cloned()).collect();
        if let Some(values) = values {
            iterations = iterations.union(scop.stmts[*stmt].map_to(&values)?.range()?)?;
        }
    }
    Ok(iterations)
}

#[cfg(test)]
mod tests;
