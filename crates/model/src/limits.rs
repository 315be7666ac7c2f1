//! The limits that bound compile time. `tests/limits.rs` compares them with the tables in
//! `docs/coverage.md`.

/// The isl operations that one function may use, unless the option `budget` is given.
pub const DEFAULT_BUDGET: u64 = 11_000_000;
/// The time that LLVM spends on one generated instruction, in isl operations.
pub const OPERATIONS_PER_INSTRUCTION: u64 = 160;
/// The instructions that the back end makes of each lane of a masked access that the target lacks.
pub const INSTRUCTIONS_PER_EMULATED_LANE: u64 = 8;
/// The factor by which sanitizer instrumentation multiplies that time.
pub const SANITIZER_COST_FACTOR: u64 = 3;

/// A maximum count, above which a region is rejected.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limit {
    /// What is counted, as the remark and the manual name it.
    pub subject: &'static str,
    pub maximum: usize,
}

impl Limit {
    const fn new(subject: &'static str, maximum: usize) -> Limit {
        Limit { subject, maximum }
    }
}

// A region that exceeds one of these limits is rejected.

pub const LOOP_DEPTH: Limit = Limit::new("loop depth", 10);
pub const INSTRUCTIONS: Limit = Limit::new("instructions", 5000);
pub const STATEMENTS: Limit = Limit::new("statements", 64);
pub const DEMOTED_SCALARS: Limit = Limit::new("scalars demoted to memory", 64);
pub const MEMORY_ACCESSES: Limit = Limit::new("memory accesses", 400);
pub const PARAMETERS: Limit = Limit::new("parameters", 40);
pub const ALIAS_CHECKS: Limit = Limit::new("alias checks", 200);
pub const ARRAY_OFFSETS: Limit = Limit::new("run-time offsets into one array", 6);
pub const SUBSCRIPT_DIVISIONS: Limit = Limit::new("divisions in subscripts", 3);
pub const PATH_BRANCHES: Limit = Limit::new("branches in the path condition of a block", 64);
pub const DOMAIN_PIECES: Limit = Limit::new("convex pieces of an iteration domain", 8);
pub const AFFINE_CONDITIONS: Limit = Limit::new("affine conditions", 9);
pub const EXPRESSION_NODES: Limit = Limit::new("nodes of an expression", 600);
/// The only supported pointer width.
pub const POINTER_BITS: u32 = 64;
/// The width of the magnitude of a constant that is read back from isl.
pub const MAX_CONSTANT_BITS: u32 = 96;
/// Magnitude of a generated iterator or loop bound, which must fit in 64 bits.
pub const MAX_LOOP_BOUND: i128 = 1 << 61;

// Above one of these limits, a value is not affine or a transformation is not applied.

/// Adjacent nests in one region.
pub const MAX_NESTS_PER_REGION: usize = 6;
/// Dominators of its first loop that are tried as the entry of a region.
pub const MAX_ENTRY_CANDIDATES: usize = 6;
/// Atoms in an index expression and its assumptions.
pub const MAX_INDEX_ATOMS: usize = 100;
/// Recursion depth of the index analysis.
pub const MAX_INDEX_DEPTH: usize = 200;
/// Magnitude of a factor or divisor in an index expression.
pub const MAX_INDEX_FACTOR: i128 = 1 << 48;
/// Nesting of logical operators in an affine condition.
pub const MAX_CONDITION_DEPTH: usize = 6;
/// Array elements that are tried as the location of one demoted scalar.
pub const MAX_DEMOTION_CANDIDATES: usize = 4;
/// Pointers in one cycle of swapped buffers.
pub const MAX_SWAPPED_BUFFERS: usize = 3;
/// Statements in a loop whose index set is split, which triples them.
pub const MAX_SPLIT_STMTS: usize = 8;
/// Contractions that are tiled in one SCoP.
pub const MAX_CONTRACTIONS: usize = 8;
/// Operands of one index group of a contraction. More leave too few registers for the accumulators.
pub const MAX_CONTRACTION_OPERANDS: usize = 4;
/// Prologue statements of a contraction, and likewise epilogue statements.
pub const MAX_FUSED_STMTS: usize = 2;
/// Statements of a solver after index-set splitting.
pub const MAX_SOLVER_SUBSETS: usize = 32;
/// Axes that are tried in aligning the statements of a nest.
pub const MAX_ALIGNMENT_ATTEMPTS: usize = 200;
/// Spatial dimensions of a time-tiled stencil.
pub const MAX_STENCIL_DIMS: usize = 3;
/// Magnitude of a stencil's negative spatial dependence distance, and its skew factor.
pub const MAX_STENCIL_DISTANCE: i128 = 8;
/// Skew between consecutive rows of a wavefront, in iterations.
pub const MAX_WAVEFRONT_LAG: i128 = 4;
