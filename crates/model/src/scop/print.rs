//! Formats a SCoP for `print<tessera-scop>`.

use super::{Access, AddressRange, Expr, Invariant, Op, Param, Scop, Stmt, Storage, Type};
use crate::error::Result;
use itertools::Itertools;
use std::fmt;

impl Scop {
    pub fn to_text(&self) -> Result<String> {
        let mut lines = Vec::new();
        for (id, param) in self.params.iter_enumerated() {
            lines.push(match param {
                Param::Invariant(invariant) => {
                    format!("param {id} = {}", self.format_invariant(*invariant))
                }
                Param::RowStride => format!("param {id} = a row for each byte of its table"),
                Param::Derived(value) => format!("param {id} = {value}"),
            });
        }
        for array in &self.arrays {
            let storage = match &array.storage {
                Storage::Memory { base, strides, .. } => {
                    format!(
                        "at {}, strides [{}]",
                        self.format_invariant(*base),
                        strides.iter().join(", ")
                    )
                }
                Storage::Temporary => "temporary".into(),
                Storage::LiveOut(_) => "result".into(),
                Storage::PackedBuffer { extents, .. } => {
                    format!("panels [{}]", extents.iter().join(", "))
                }
            };
            lines.push(format!("array {}: {storage}", array.name));
        }
        lines.extend(self.runtime_checks.conditions.iter().map(|cond| format!("assume {cond}")));
        for (a, b) in &self.runtime_checks.disjoint {
            lines.push(format!(
                "assume {} apart from {}",
                self.format_address_range(a),
                self.format_address_range(b)
            ));
        }
        for stmt in &self.stmts {
            let domain = stmt.domain.copy()?.gist_params(self.context.copy()?)?;
            lines.push(format!("{}: {}", stmt.name, self.format_stmt(stmt)));
            lines.push(format!("  domain {}", domain.to_str()?));
        }
        Ok(lines.join("\n"))
    }

    pub fn format_stmt(&self, stmt: &Stmt) -> String {
        let prefix = stmt
            .predicate
            .iter()
            .map(|prefix| format!("if ({}) ", self.format_expr(prefix)))
            .join("");
        let prefix = if stmt.elide_silent_store { "if (changed) " } else { &prefix };
        format!("{prefix}{} = {}", self.format_access(&stmt.write), self.format_expr(&stmt.value))
    }

    fn format_address_range(&self, range: &AddressRange) -> String {
        format!("{}[{} .. {}]", self.format_invariant(range.base), range.start, range.end)
    }

    fn format_invariant(&self, invariant: super::InvariantId) -> String {
        match &self.invariants[invariant].1 {
            Invariant::External(_, name) => name.clone(),
            Invariant::Loaded { base, offset } => {
                format!("*({} + {offset})", self.format_invariant(*base))
            }
            Invariant::Rows(table) => format!("rows of {}", self.format_invariant(*table)),
            Invariant::Table(pointers) => {
                format!(
                    "[{}]",
                    pointers.iter().map(|&pointer| self.format_invariant(pointer)).join(", ")
                )
            }
            Invariant::Computed(expr) => self.format_expr(expr),
        }
    }

    pub fn format_access(&self, access: &Access) -> String {
        format!("{}[{}]", self.arrays[access.array].name, access.subscripts.iter().join(", "))
    }

    pub fn format_expr(&self, expr: &Expr) -> String {
        let name = match expr {
            Expr::Const(Type::Double, bits) => return format!("{:?}", f64::from_bits(*bits)),
            Expr::Const(Type::Float, bits) => return format!("{:?}", f32::from_bits(*bits as u32)),
            Expr::Const(_, bits) => return bits.to_string(),
            Expr::Invariant(_, invariant) => return self.format_invariant(*invariant),
            Expr::Index(_, index_expr) => return index_expr.to_string(),
            Expr::Load(access) => return self.format_access(access),
            Expr::If(_) => "if".into(),
            Expr::Op(_, op, _) => op.to_string(),
        };
        format!(
            "{name}({})",
            expr.children().iter().map(|child| self.format_expr(child)).join(", ")
        )
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Op::Binary(op, _) => op.fmt(f),
            Op::Cast(op) => op.fmt(f),
            Op::IntCompare(predicate) => predicate.fmt(f),
            Op::FloatCompare(predicate) | Op::SignallingCompare(predicate) => predicate.fmt(f),
            Op::Intrinsic(intrinsic) => intrinsic.fmt(f),
            Op::Call { name, .. } => name.fmt(f),
            Op::Complex { function, part } => write!(f, "{function}.{part}"),
            Op::Negate => f.write_str("fneg"),
            Op::Select => f.write_str("select"),
            Op::Offset => f.write_str("offset"),
        }
    }
}
