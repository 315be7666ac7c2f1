//! The statement stage: turns each write into a statement, whose expression reads only array
//! elements, iterators and invariant inputs.

use super::accesses::{AccessRecord, AccessTable, AccessedValue};
use super::cfg::{BlockId, Cfg};
use super::contraction::split_partial_fusion;
use super::control::PathCondition;
use super::diagnostics::{explain_unsupported_instruction, explain_unsupported_type, require_type};
use super::domains::ProgramPoint;
use super::index::{DomainLoop, IndexAnalysis, build_address, build_swapped_address};
use super::operations::match_operation;
use crate::fp::PartialFusions;
use crate::llvm::{Opcode, Value};
use itertools::Itertools;
use tessera_model::error::{Error, RejectReason, Result};
use tessera_model::limits;
use tessera_model::scop::{self, Access, BinaryOp, Expr, Stmt, StmtId, Storage, Type};
use typed_index_collections::TiVec;

/// Returns the statements for the writes of `table`, in program order. Adds to `table` a temporary
/// for each loaded value whose element is overwritten before its use.
pub fn build_statements(
    indices: &mut IndexAnalysis,
    table: &mut AccessTable,
    partial_fusions: &PartialFusions,
) -> Result<TiVec<StmtId, Stmt>> {
    let mut stmts = Vec::new();
    // The records grow during the loop, by the writes of those temporaries.
    let mut next_index = 0;
    while let Some(record) = table.records.get(next_index).cloned() {
        next_index += 1;
        if record.is_write && !record.point.domain.is_empty()? {
            let point = &record.point;
            let builder =
                StatementBuilder { indices, table, partial_fusions, point, node_count: 0 };
            stmts.extend(builder.build_statement(&record)?.map(|stmt| (record.point.order, stmt)));
        }
        limits::STATEMENTS.check_count(stmts.len())?;
    }
    let mut stmts = stmts.into_iter().sorted_by_key(|pair| pair.0).map(|pair| pair.1).collect_vec();
    while let Some(dead) = stmts.iter().position(|stmt| is_dead_statement(table, stmt, &stmts)) {
        stmts.remove(dead);
    }
    let named = stmts.into_iter().enumerate().map(|(index, stmt)| {
        let name = format!("S{index}");
        Ok(Stmt { domain: stmt.domain.set_tuple_name(&name)?, name, ..stmt })
    });
    named.collect()
}

/// Whether the only effect of `stmt` is to write a temporary that none of `stmts` reads.
fn is_dead_statement(table: &AccessTable, stmt: &Stmt, stmts: &[Stmt]) -> bool {
    let array = stmt.write.array;
    table.arrays[array].storage == Storage::Temporary
        && !stmt.sets_errno()
        && !stmts.iter().flat_map(Stmt::reads).any(|read| read.array == array)
}

/// Returns the SCoP's id for loop `id`. Bulk loops are numbered after all natural loops.
fn convert_loop_id(cfg: &Cfg, id: DomainLoop) -> scop::LoopId {
    match id {
        DomainLoop::Natural(id) => id.scop_id(),
        DomainLoop::Bulk(id) => (cfg.nodes.len() + usize::from(id)).into(),
    }
}

/// Builds one statement.
struct StatementBuilder<'s, 'a> {
    indices: &'s mut IndexAnalysis<'a>,
    table: &'s mut AccessTable,
    partial_fusions: &'s PartialFusions,
    /// The point of the write, at which the expressions are evaluated.
    point: &'s ProgramPoint,
    node_count: usize,
}

impl StatementBuilder<'_, '_> {
    /// Returns `None` if `write` stores an undefined value, or the value that its element holds.
    fn build_statement(mut self, write: &AccessRecord) -> Result<Option<Stmt>> {
        let value = match write.value {
            AccessedValue::Ssa(value) if value.is_undefined() => return Ok(None),
            AccessedValue::Ssa(value) => self.build_expr(value)?,
            AccessedValue::Bits(bits) => Expr::Const(write.element.ty, bits),
            AccessedValue::Copied(_) => {
                let read =
                    self.table.records.iter().find(|r| !r.is_write && r.value == write.value);
                Expr::Load(read.ok_or(Error::Bug("a memcpy has no read".into()))?.element.clone())
            }
        };
        if value == Expr::Load(write.element.clone()) {
            return Ok(None);
        }
        let ProgramPoint { domain, loops, predicate, .. } = self.point;
        let predicate = (!predicate.is_empty()).then(|| PathCondition::All(predicate.clone()));
        Ok(Some(Stmt {
            name: String::new(),
            domain: domain.copy()?,
            depth: loops.len(),
            loops: loops.iter().map(|&id| convert_loop_id(self.indices.view.cfg, id)).collect(),
            write: write.element.clone(),
            value,
            predicate: predicate.map(|condition| self.build_predicate(&condition)).transpose()?,
            elide_silent_store: false,
            parent: None,
            origin: self.indices.symbols.intern_value(write.origin),
        }))
    }

    /// Returns `condition` as a boolean expression with short-circuit evaluation.
    fn build_predicate(&mut self, condition: &PathCondition) -> Result<Expr> {
        let parts = match condition {
            PathCondition::Branch { block, taken } => {
                let value = self.indices.view.branch_condition(*block);
                let value = value.ok_or(Error::Bug("a path has an unconditional branch".into()))?;
                let outcome = self.build_expr(value)?;
                let negate =
                    |e| Expr::Op(Type::BOOL, BinaryOp::Xor.into(), vec![e, Expr::from_bool(true)]);
                return Ok(if *taken { outcome } else { negate(outcome) });
            }
            PathCondition::All(parts) | PathCondition::Any(parts) => parts,
        };
        let is_conjunction = matches!(condition, PathCondition::All(_));
        let parts: Vec<_> = parts.iter().map(|part| self.build_predicate(part)).try_collect()?;
        let joined = parts.into_iter().rev().reduce(|rest, first| match is_conjunction {
            true => Expr::if_then_else(first, rest, Expr::from_bool(false)),
            false => Expr::if_then_else(first, Expr::from_bool(true), rest),
        });
        Ok(joined.unwrap_or(Expr::from_bool(is_conjunction)))
    }

    fn build_expr(&mut self, value: Value) -> Result<Expr> {
        let value = self.indices.flow.skip_trivial_phis(value);
        let ty = require_type(value)?;
        self.node_count += 1;
        limits::EXPRESSION_NODES.check_count(self.node_count).map_err(|r| r.caused_by(value))?;
        if let Some(bits) = value.as_bits() {
            return Ok(Expr::Const(ty, bits));
        }
        let Some(block) = self.indices.view.defining_block(value) else {
            let input = self.indices.find_invariant(value);
            return Ok(Expr::Invariant(ty, input.ok_or_else(|| explain_unsupported_type(value))?));
        };
        if value.has_opcode(Opcode::Load)
            && let Some(input) = self.indices.invariants.input(value)
        {
            return Ok(Expr::Invariant(ty, input));
        }
        if matches!(value.opcode(), Some(Opcode::Phi | Opcode::GetElementPtr))
            && let Some(expr) = self.build_closed_form(value, ty, block)?
        {
            return Ok(expr);
        }
        if let Some(element) = self.find_holding_element(value)? {
            return Ok(Expr::Load(element));
        }
        match value.opcode() {
            Some(Opcode::Freeze) => self.build_expr(value.operand(0)),
            Some(Opcode::Phi) => self.build_conditional(value, block),
            _ => self.build_operation(value, block),
        }
    }

    /// Returns `value`, of type `ty` and defined in `block`, in terms of the iterators, if it has a
    /// closed form.
    fn build_closed_form(
        &mut self,
        value: Value,
        ty: Type,
        block: BlockId,
    ) -> Result<Option<Expr>> {
        let Some(at_use) = self.indices.analyse_at_scope(value, &self.point.natural_loops()) else {
            return Ok(None);
        };
        let Some(at_definition) = self.indices.analyse_value(value) else { return Ok(None) };
        self.indices.assume_in_block(block, at_definition.assumptions);
        let symbols = &*self.indices.symbols;
        Ok(Some(match at_use.base {
            None => Expr::Index(ty, at_use.expr),
            Some(base) if !symbols.is_row_base(base) => build_address(base, at_use.expr),
            Some(base) => build_swapped_address(symbols, base, &at_use.expr).ok_or_else(|| {
                let array = symbols.describe_base(base, self.indices.view.cfg.function);
                RejectReason::RowPointerAsValue { array }.caused_by(value)
            })?,
        }))
    }

    fn build_operation(&mut self, value: Value, block: BlockId) -> Result<Expr> {
        let op = match_operation(value, self.indices.view.analyses);
        let op = op.ok_or_else(|| explain_unsupported_instruction(value).caused_by(value))?;
        let (operations, mut failure) = (self.indices.operations, None);
        let expr = operations.build_expr(value, op, &mut |operand| {
            self.build_expr(operand).map_err(|error| failure = Some(error)).ok()
        });
        let expr = expr.ok_or_else(|| failure.unwrap_or(explain_unsupported_type(value).into()))?;
        let Some(&fusion) = self.partial_fusions.get(&value) else { return Ok(expr) };
        let scope = self.point.natural_loops();
        split_partial_fusion(self.indices, fusion, (value, block), expr, &scope)
    }

    /// Returns an element that holds `value` at the statement. A loaded value for which there is
    /// none is copied to a new temporary.
    fn find_holding_element(&mut self, value: Value) -> Result<Option<Access>> {
        let (flow, records) = (self.indices.flow, &self.table.records);
        let read = records.iter().find(|r| !r.is_write && r.has_value(value));
        let copy_order = read.and_then(|read| read.point.order.to_copy_step());
        let writes =
            records.iter().filter(|r| r.is_write && r.is_available(flow, value, self.point));
        let copies =
            records.iter().filter(|r| r.has_value(value) && Some(r.point.order) == copy_order);
        for record in read.into_iter().chain(writes).chain(copies) {
            let element = record.last_element_at(self.indices, self.point)?;
            if self.table.is_unclobbered(self.indices, &element, &record.point, self.point)? {
                return Ok(Some(element));
            }
        }
        let (Some(read), Some(order)) = (read.cloned(), copy_order) else { return Ok(None) };
        let element = self.table.add_temporary(read.element.ty, read.point.loops.len());
        let point = ProgramPoint { order, ..read.point };
        let copy = AccessRecord { point, element, is_write: true, ..read };
        let element = copy.last_element_at(self.indices, self.point)?;
        self.table.records.push(copy);
        Ok(Some(element))
    }

    /// Returns `phi`, a join of data-dependent branches in `block`, as a conditional expression.
    fn build_conditional(&mut self, phi: Value, block: BlockId) -> Result<Expr> {
        let flow = self.indices.flow;
        let mut result = None;
        for (value, edge) in flow.live_incoming_values(phi, block).into_iter().rev() {
            let arm = self.build_expr(value)?;
            result = Some(match result {
                Some(rest) => {
                    let path = PathCondition::All(flow.selecting_path(block, &edge).to_vec());
                    Expr::if_then_else(self.build_predicate(&path)?, arm, rest)
                }
                None => arm,
            });
        }
        result.ok_or(Error::Bug("a phi has no live incoming edge".into()))
    }
}
