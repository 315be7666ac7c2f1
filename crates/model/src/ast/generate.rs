//! Generates loops with isl for the schedule tree above the micro-kernels, and converts isl's AST.

use super::annotate::Annotations;
use super::{For, MicroKernel, Node, Range};
use crate::error::{Error, RejectReason, Result};
use crate::index::{Atom, IndexExpr, Interval};
use crate::isl::{self, AstBuild, read_cond, read_index_expr};
use crate::limits::MAX_LOOP_BOUND;
use crate::schedule::{BandMember, ScheduleTree, ScheduledScop};
use crate::scop::{PARAM_LIMIT, Scop, StmtId};
use isl_rs::{
    ASTExprOpType, ASTLoopType, ASTNode, ASTNodeType, Id, MultiUnionPwAff, Schedule, Set, Space,
    UnionPwAff, UnionSet,
};
use std::collections::BTreeMap;

struct Generator<'a> {
    scop: &'a Scop,
    /// If present, each micro-kernel is one isl statement, whose iterators are the outer loops.
    scheduled: Option<&'a ScheduledScop>,
    /// The micro-kernels, keyed by their first statement.
    kernels: BTreeMap<StmtId, MicroKernel>,
    /// The domain space of each isl statement.
    spaces: BTreeMap<StmtId, Space>,
    /// The isl mark `Ln` is the parent of the band of `loops[n]`.
    loops: Vec<&'a BandMember>,
    /// For each mark around the current node: its index in `loops`, and whether a `for` node has
    /// been entered for it.
    marks: Vec<(usize, bool)>,
    /// The first iterator that no loop around the current node uses.
    next_iterator: usize,
    iterator_ranges: BTreeMap<usize, Interval>,
}

impl<'a> Generator<'a> {
    fn new(scop: &'a Scop, scheduled: Option<&'a ScheduledScop>) -> Self {
        Generator {
            scop,
            scheduled,
            kernels: BTreeMap::new(),
            spaces: BTreeMap::new(),
            loops: Vec::new(),
            marks: Vec::new(),
            next_iterator: 0,
            iterator_ranges: BTreeMap::new(),
        }
    }

    fn build_leaf(&mut self, stmt: StmtId, instances: Set) -> Result<Schedule> {
        let instances = instances.set_tuple_name(&self.scop.stmts[stmt].name)?;
        self.spaces.insert(stmt, instances.get_space()?);
        Ok(Schedule::from_domain(UnionSet::from_set(instances)?)?)
    }

    fn build_schedule(
        &mut self,
        tree: &'a ScheduleTree,
        outer_loops: &[&'a BandMember],
    ) -> Result<Schedule> {
        let context = self.scop.context.get_ctx();

        if let ScheduleTree::Stmt(stmt) = tree {
            return self.build_leaf(*stmt, self.scop.stmts[*stmt].domain.copy()?);
        }
        if let Some(scheduled) = self.scheduled
            && tree.band_members().iter().any(|member| member.kind.is_in_micro_kernel())
        {
            let (kernel, instances) = MicroKernel::from_band(scheduled, tree, outer_loops)?;
            let first = kernel.body[0].stmt;
            self.kernels.insert(first, kernel);
            return self.build_leaf(first, instances);
        }
        let enclosing: Vec<_> = outer_loops.iter().copied().chain(tree.band_members()).collect();
        let children = tree.children().iter().map(|child| self.build_schedule(child, &enclosing));
        let empty = || Ok(Schedule::from_domain(UnionSet::empty_ctx(&context)?)?);
        let mut schedule = children.reduce(|a, b| Ok(a?.sequence(b?)?)).unwrap_or_else(empty)?;
        for (n, member) in tree.band_members().iter().enumerate().rev() {
            let depth = outer_loops.len() + n;
            let mut partial = UnionPwAff::empty_ctx(&context)?;
            for (stmt, value) in &member.schedule {
                let Some(space) = self.spaces.get(stmt) else { continue };
                let value = if self.kernels.contains_key(stmt) {
                    &IndexExpr::iterator(depth)
                } else {
                    value
                };
                partial = partial
                    .union_add(UnionPwAff::from_pw_aff(isl::expr_to_pw_aff(space, value)?)?)?;
            }
            let mark = Id::read_from_str(&context, &format!("L{}", self.loops.len()))?;
            self.loops.push(member);
            let partial = MultiUnionPwAff::from_union_pw_aff(partial)?;
            schedule = schedule.align_params(partial.get_space()?)?;
            let partial = partial.align_params(schedule.get_domain()?.get_space()?)?;
            let mut band = schedule.insert_partial_schedule(partial)?.get_root()?.child(0)?;
            // Loop separation would duplicate the micro-kernels and loops inside this band.
            if self.scheduled.is_some() && tree.leaves().iter().any(|leaf| leaf.1.len() > n + 1) {
                band = band.band_member_set_ast_loop_type(0, ASTLoopType::Atomic)?;
            }
            schedule = band.insert_mark(mark)?.get_schedule()?;
        }
        Ok(schedule)
    }

    fn read_node(&mut self, node: &ASTNode) -> Result<Node> {
        let unexpected = || Error::Bug("unexpected AST node".into());
        Ok(match isl::node_kind(node) {
            ASTNodeType::Block => {
                let children = node.block_get_children()?;
                Node::Block(
                    (0..children.size()?)
                        .map(|n| self.read_node(&children.get_at(n)?))
                        .collect::<Result<_>>()?,
                )
            }
            ASTNodeType::If => {
                let then = self.read_node(&node.if_get_then_node()?)?;
                let otherwise = match node.if_has_else_node()? {
                    true => self.read_node(&node.if_get_else_node()?)?,
                    false => Node::Block(Vec::new()),
                };
                Node::If(read_cond(&node.if_get_cond()?)?, Box::new([then, otherwise]))
            }
            ASTNodeType::Mark => {
                let number = node.mark_get_id()?.get_name()?[1..].parse();
                self.marks.push((number.map_err(|_| unexpected())?, false));
                let inner = self.read_node(&node.mark_get_node()?)?;
                self.marks.pop();
                inner
            }
            ASTNodeType::For => {
                let range = self.read_range(node)?;
                let mark = self.marks.last_mut().ok_or_else(unexpected)?;
                // isl may generate two nested loops for one band member.
                let is_first = !std::mem::replace(&mut mark.1, true);
                let member = self.loops[mark.0];
                let outer = std::mem::replace(&mut self.next_iterator, range.iterator + 1);
                let body = self.read_node(&node.for_get_body()?)?;
                self.next_iterator = outer;
                self.marks.last_mut().ok_or_else(unexpected)?.1 = !is_first;
                let level = self.marks.iter().filter(|mark| self.loops[mark.0].is_threaded).count();
                let mut for_node = For {
                    range,
                    carried: member.carried,
                    thread_level: (member.is_threaded && is_first).then_some(level),
                    annotations: Annotations::default(),
                    body,
                };
                if for_node.is_innermost() {
                    for_node.annotations =
                        Annotations::from_loop(self.scop, member, &for_node.body.stmts());
                }
                Node::For(Box::new(for_node))
            }
            ASTNodeType::User => {
                let call = node.user_get_expr()?;
                let id = call.op_get_arg(0)?.id_get_id()?;
                let (name, mut leaves) = (id.get_name()?, self.spaces.keys().copied());
                let stmt =
                    leaves.find(|&s| self.scop.stmts[s].name == name).ok_or_else(unexpected)?;
                let args = (1..call.op_get_n_arg()?)
                    .map(|n| read_index_expr(&call.op_get_arg(n)?))
                    .collect::<Result<Vec<_>>>()?;
                match self.kernels.get(&stmt) {
                    Some(kernel) => Node::MicroKernel(Box::new(
                        kernel.instantiate_at(&args, self.next_iterator),
                    )),
                    None => Node::Stmt(stmt, args),
                }
            }
            ASTNodeType::Error => return Err(unexpected()),
        })
    }

    fn read_range(&mut self, node: &ASTNode) -> Result<Range> {
        let unexpected = || Error::Bug("unexpected form of `for` node in isl's AST".into());
        let iterator = node.for_get_iterator()?.id_get_id()?.get_name()?[1..]
            .parse()
            .map_err(|_| unexpected())?;
        let condition = node.for_get_cond()?;
        let exclusive_offset = match condition.op_get_type()? {
            ASTExprOpType::Le => 0,
            ASTExprOpType::Lt => 1,
            _ => return Err(unexpected()),
        };
        let (low, high) = (
            read_index_expr(&node.for_get_init()?)?,
            read_index_expr(&condition.op_get_arg(1)?)? - exclusive_offset,
        );
        let step = read_index_expr(&node.for_get_inc()?)?.as_constant().ok_or_else(unexpected)?;
        let variable_range = |atom: &Atom| match atom {
            Atom::Iterator(outer) => self.iterator_ranges[outer],
            _ => (-PARAM_LIMIT, PARAM_LIMIT),
        };
        let (from, to) =
            (low.compute_interval(&variable_range), high.compute_interval(&variable_range));
        if [from.0, from.1, to.0, to.1, step]
            .iter()
            .any(|bound| bound.saturating_abs() > MAX_LOOP_BOUND)
        {
            return Err(RejectReason::LoopBoundTooLarge.into());
        }
        self.iterator_ranges.insert(iterator, (from.0, to.1.max(from.0)));
        Ok(Range { iterator, low, high, step })
    }
}

/// Converts `tree`, which must have no extension node, to an isl schedule of statement instances.
pub fn to_isl_schedule(scop: &Scop, tree: &ScheduleTree) -> Result<Schedule> {
    Generator::new(scop, None).build_schedule(tree, &[])
}

pub fn generate_ast(scheduled: &ScheduledScop) -> Result<Node> {
    let mut generator = Generator::new(&scheduled.scop, Some(scheduled));
    let schedule = generator.build_schedule(&scheduled.tree, &[])?;
    generator.read_node(&AstBuild::new(scheduled.scop.context.copy()?)?.build_ast(schedule)?)
}
