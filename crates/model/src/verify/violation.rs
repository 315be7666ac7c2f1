//! The verifier's errors. Each names the statements, the array and a counterexample.

use crate::error::{Error, Result};
use crate::index::{Cond, IndexExpr};
use crate::isl;
use crate::scop::{ArrayId, InstanceRelation, Scop, Stmt, StmtId};
use isl_rs::{DimType, Set};
use itertools::Itertools;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Violation {
    #[strum(to_string = "the model was changed without a witness")]
    UnrecordedChange,
    #[strum(to_string = "a witness does not match the statements")]
    MalformedWitness,
    #[strum(to_string = "a rewrite changes a loop that contains other statements")]
    ChangedOuterLoop,
    #[strum(to_string = "an array map changes the address of an element")]
    ChangedAddress,
    #[strum(to_string = "a statement computes a different expression")]
    ChangedExpression,
    #[strum(to_string = "a conditional operation or load is speculated")]
    UnsafeSpeculation,
    #[strum(to_string = "a read receives a different value")]
    ChangedDataflow,
    #[strum(to_string = "an element has a different final value")]
    ChangedLiveOut,
    #[strum(to_string = "memory is accessed that the source does not access in that way")]
    ExtraAccess,
    #[strum(to_string = "a partial result is not that of a reassociable reduction")]
    InvalidReduction,
    #[strum(to_string = "an instance is duplicated or is outside the source's domain")]
    ExtraInstance,
    #[strum(to_string = "an instance is not executed")]
    MissingInstance,
    #[strum(to_string = "a dependence is violated")]
    ViolatedDependence,
    #[strum(to_string = "the schedule tree has an extension node")]
    UnhoistedExtension,
    #[strum(to_string = "a loop has no schedule for a statement")]
    IncompleteLoop,
    #[strum(to_string = "a statement is scheduled twice")]
    DuplicateStatement,
    #[strum(to_string = "a statement is not scheduled")]
    UnscheduledStatement,
    #[strum(to_string = "a statement is not in the source")]
    ExtraStatement,
    #[strum(to_string = "a statement has a different target or predicate")]
    ChangedStore,
    #[strum(to_string = "a loop carries a dependence that its attribute excludes")]
    UndeclaredDependence,
    #[strum(to_string = "an iteration is outside the extent of its loop")]
    ExtentExceeded,
    #[strum(to_string = "a packed buffer does not have exactly one unconditional copy statement")]
    AmbiguousProducer,
    #[strum(to_string = "an element of a packed buffer is written twice")]
    PackedTwice,
    #[strum(to_string = "a copy does not write exactly the elements that are read")]
    MismatchedCopy,
    #[strum(to_string = "a packed buffer is read before it is written")]
    ReadBeforePacking,
    #[strum(to_string = "an operand is packed before it is written")]
    PackedBeforeWrite,
    #[strum(to_string = "a buffer is accessed but not allocated")]
    UnallocatedBuffer,
    #[strum(to_string = "a stride of a buffer does not divide the next larger one")]
    IndivisibleStride,
    #[strum(to_string = "a subscript is outside its buffer")]
    BufferOverflow,
    #[strum(to_string = "a buffer's thread-sharing attributes do not match the schedule")]
    WrongThreadSharing,
    #[strum(to_string = "a buffer's register attribute does not match its scope")]
    WrongRegisterAttribute,
    #[strum(to_string = "a value is live beyond the scope of its buffer")]
    ValueOutlivesScope,
    #[strum(to_string = "two live elements share storage")]
    OverlappingLiveElements,
    #[strum(to_string = "the statements of a micro-kernel differ in domain or schedule")]
    NonUniformMicroKernel,
    #[strum(to_string = "an access that is promoted to a register varies or is aliased")]
    InvalidPromotion,
    #[strum(to_string = "a micro-kernel writes an element that it treats as read-only")]
    ReadOnlyElementWritten,
}

/// The statements and the array that a check is about. A counterexample is a point
/// `[iterators of each statement]`.
pub struct Subject<'a> {
    stmts: Vec<&'a Stmt>,
    array_name: &'a str,
}

impl<'a> Subject<'a> {
    pub fn new(scop: &'a Scop, stmts: &[&'a Stmt], array: ArrayId) -> Self {
        Subject { stmts: stmts.to_vec(), array_name: &scop.arrays[array].name }
    }

    /// `stmt` and the array that it writes.
    pub fn from_stmt(scop: &'a Scop, stmt: &'a Stmt) -> Self {
        Subject::new(scop, &[stmt], stmt.write.array)
    }

    pub fn from_id(scop: &'a Scop, id: StmtId) -> Self {
        Subject::from_stmt(scop, &scop.stmts[id])
    }

    pub fn from_pairs(scop: &'a Scop, pairs: &InstanceRelation, array: ArrayId) -> Self {
        Subject::new(scop, &[&scop.stmts[pairs.first], &scop.stmts[pairs.second]], array)
    }

    /// For a property that fails for all instances or for none.
    pub fn require(&self, holds: bool, violation: Violation) -> Result<()> {
        if holds { Ok(()) } else { self.reject(violation) }
    }

    /// Fails with arbitrary instances as the counterexample.
    pub fn reject<T>(&self, violation: Violation) -> Result<T> {
        let mut points = self.stmts[0].domain.copy()?;
        for stmt in &self.stmts[1..] {
            points = points.flat_product(stmt.domain.copy()?)?;
        }
        self.reject_instances(points, violation)
    }

    pub fn require_empty(&self, points: &Set, violation: Violation) -> Result<()> {
        if points.is_empty()? { Ok(()) } else { self.reject_instances(points.copy()?, violation) }
    }

    pub fn require_subset(&self, points: &Set, allowed: &Set, violation: Violation) -> Result<()> {
        if points.is_subset(allowed)? {
            return Ok(());
        }
        self.reject_instances(points.copy()?.subtract(allowed.copy()?)?, violation)
    }

    pub fn require_equal(&self, a: &Set, b: &Set, violation: Violation) -> Result<()> {
        if a.plain_is_equal(b)? {
            return Ok(());
        }
        self.require_subset(a, b, violation)?;
        self.require_subset(b, a, violation)
    }

    /// Requires `0 <= value < extent` for every instance of the one statement.
    pub fn require_in_range(
        &self,
        value: &IndexExpr,
        extent: &IndexExpr,
        violation: Violation,
    ) -> Result<()> {
        for outside in [Cond::lt(value.clone(), 0), Cond::le(extent.clone(), value.clone())] {
            if outside.as_constant() != Some(false) {
                self.require_empty(
                    &isl::intersect_condition(&self.stmts[0].domain, &outside)?,
                    violation,
                )?;
            }
        }
        Ok(())
    }

    /// Requires that `values` differ between any two instances of the one statement.
    pub fn require_injective(&self, values: &[IndexExpr], violation: Violation) -> Result<()> {
        let map = self.stmts[0].map_to(values)?;
        if map.is_injective()? {
            return Ok(());
        }
        let collisions = map.copy()?.apply_range(map.reverse()?)?;
        let distinct = collisions.subtract(self.stmts[0].domain.copy()?.identity()?)?;
        self.reject_instances(distinct.domain()?, violation)
    }

    /// Requires that none of `pairs` satisfies `cond`.
    pub fn require_no_pair(
        &self,
        pairs: &InstanceRelation,
        cond: &Cond,
        violation: Violation,
    ) -> Result<()> {
        if !pairs.any_satisfies(cond)? {
            return Ok(());
        }
        self.reject_instances(pairs.intersect_condition(cond)?.to_map()?.wrap()?, violation)
    }

    /// Fails with one of `{ [subscripts] }` as the counterexample.
    pub fn reject_elements<T>(&self, elements: Set, violation: Violation) -> Result<T> {
        let rank = elements.dim(DimType::Set)? as usize;
        Err(self.build_error(violation, &format_sample(elements, &[(self.array_name, rank)])?))
    }

    /// Fails with one of `points` as the counterexample.
    pub fn reject_instances<T>(&self, points: Set, violation: Violation) -> Result<T> {
        let tuples = self.stmts.iter().map(|stmt| (stmt.name.as_str(), stmt.depth)).collect_vec();
        Err(self.build_error(violation, &format_sample(points, &tuples)?))
    }

    fn build_error(&self, violation: Violation, counterexample: &str) -> Error {
        let names = self.stmts.iter().map(|stmt| &stmt.name).unique().join(" and ");
        Error::Bug(format!(
            "the verifier found that {violation} \
             (statement {names}, array {}, counterexample {counterexample})",
            self.array_name
        ))
    }
}

/// One of `points`, such as `S[0, 1] -> T[2] with p0 = 3`. `tuples` gives the name and the number
/// of dimensions of each part.
fn format_sample(points: Set, tuples: &[(&str, usize)]) -> Result<String> {
    let point = points.copy()?.sample_point()?;
    if point.is_void()? {
        return Ok("none: the domain is empty".into());
    }
    let coordinate =
        |kind, position: i32| isl::val_to_i128(&point.get_coordinate_val(kind, position)?);
    let mut coordinates = (0..points.dim(DimType::Set)?).map(|d| coordinate(DimType::Set, d));
    let mut parts = Vec::new();
    for &(name, dim_count) in tuples {
        let values: Vec<_> = coordinates.by_ref().take(dim_count).try_collect()?;
        parts.push(format!("{name}{values:?}"));
    }
    let mut text = parts.join(" -> ");
    for index in 0..points.dim(DimType::Param)? {
        let name = points.get_dim_name(DimType::Param, index as u32)?;
        let separator = if index == 0 { " with" } else { "," };
        text += &format!("{separator} {name} = {}", coordinate(DimType::Param, index)?);
    }
    Ok(text)
}
