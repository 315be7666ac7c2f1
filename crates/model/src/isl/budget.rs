//! A deterministic limit on isl's work, counted in its own operations: allocations and pivots.

use crate::error::{Error, RejectReason, Result};
use isl_rs::{Context, Options, Val};
use std::cell::Cell;
use std::ffi::c_ulong;

/// isl's `ISL_ON_ERROR_CONTINUE`: report errors to the caller and print nothing.
const ON_ERROR_CONTINUE: i32 = 1;

/// A matrix with more columns than this is charged extra operations when it is allocated.
const MAX_UNCHARGED_COLUMNS: u64 = 24;
/// Solving a tableau takes about `rows * columns³` steps. This many count as one operation.
const STEPS_PER_OPERATION: u64 = 1000;

/// A coefficient with more bits than this is charged extra operations when its row is normalised.
const MAX_UNCHARGED_BITS: u64 = 64;
/// A greatest common divisor takes about `bits²` steps. This many count as one operation.
const SQUARED_BITS_PER_OPERATION: u64 = 250;

/// isl counts a pivot as one operation, but it takes time for each coefficient that it updates.
const COEFFICIENTS_PER_OPERATION: u64 = 8;
/// A coefficient of more than 32 bits is on the heap, and takes as long as this many others.
const HEAP_COEFFICIENT_WEIGHT: u64 = 26;
/// The updated coefficients are charged in batches of this many.
const COEFFICIENT_BATCH_SIZE: u64 = 1024;

// The weighted count of the updated coefficients that have not been charged yet.
thread_local!(static UNCHARGED_COEFFICIENTS: Cell<u64> = const { Cell::new(0) });

// The extra operations that have been subtracted from the limit of the current context.
thread_local!(static EXTRA_OPERATIONS: Cell<u64> = const { Cell::new(0) });

unsafe extern "C" {
    fn __real_isl_mat_alloc(context: usize, rows: u32, columns: u32) -> usize;
    fn __real_isl_seq_normalize(context: usize, row: *const usize, length: u32);
    fn isl_sioimath_sizeinbase(number: usize, base: i32) -> usize;
    fn isl_ctx_get_max_operations(context: usize) -> c_ulong;
    fn isl_ctx_set_max_operations(context: usize, limit: c_ulong);
}

/// Charges for a wide matrix, then allocates it. The linker's `--wrap` redirects `isl_mat_alloc`,
/// which allocates every tableau, to this function.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_isl_mat_alloc(context: usize, rows: u32, columns: u32) -> usize {
    let steps = u64::from(columns).saturating_pow(3).saturating_mul(rows.into());
    if u64::from(columns) > MAX_UNCHARGED_COLUMNS {
        unsafe { charge_operations(context, steps / STEPS_PER_OPERATION) };
    }
    unsafe { __real_isl_mat_alloc(context, rows, columns) }
}

/// Charges for the coefficients in `row`, then normalises it. The linker's `--wrap` redirects
/// `isl_seq_normalize`, which runs after each pivot, to this function.
#[unsafe(no_mangle)]
unsafe extern "C" fn __wrap_isl_seq_normalize(context: usize, row: *const usize, length: u32) {
    // isl stores a small integer inline, with the lowest bit of the word set.
    let large = (0..length as usize).map(|n| unsafe { *row.add(n) }).filter(|word| word & 1 == 0);
    let weight = u64::from(length) + HEAP_COEFFICIENT_WEIGHT * large.clone().count() as u64;
    UNCHARGED_COEFFICIENTS.set(UNCHARGED_COEFFICIENTS.get() + weight);
    if UNCHARGED_COEFFICIENTS.get() >= COEFFICIENT_BATCH_SIZE {
        unsafe {
            charge_operations(context, UNCHARGED_COEFFICIENTS.take() / COEFFICIENTS_PER_OPERATION)
        };
    }
    let bits = large.map(|number| unsafe { isl_sioimath_sizeinbase(number, 2) } as u64);
    let steps: u64 = bits.filter(|&bits| bits > MAX_UNCHARGED_BITS).map(|bits| bits * bits).sum();
    if steps > 0 {
        unsafe { charge_operations(context, steps / SQUARED_BITS_PER_OPERATION) };
    }
    unsafe { __real_isl_seq_normalize(context, row, length) }
}

unsafe fn charge_operations(context: usize, operations: u64) {
    // A limit of 0 means that there is none.
    let limit = unsafe { isl_ctx_get_max_operations(context) };
    let charge = operations.min(limit.saturating_sub(1));
    EXTRA_OPERATIONS.set(EXTRA_OPERATIONS.get() + charge);
    unsafe { isl_ctx_set_max_operations(context, limit - charge) };
}

/// Runs `action` in a new context, limited to the minimum of `budget` and `max_operations`, and
/// subtracts the operations that it uses from `budget`. No isl object may outlive the call.
pub fn with_budget<T>(
    budget: &Cell<u64>,
    max_operations: u64,
    action: impl FnOnce(&Context) -> Result<T>,
) -> Result<T> {
    let allowed = budget.get().min(max_operations);
    if allowed == 0 {
        return Err(RejectReason::Budget.into());
    }
    let context = Context::alloc();
    Options::set_on_error(&context, ON_ERROR_CONTINUE)?;
    context.set_max_operations(allowed);
    EXTRA_OPERATIONS.set(0);
    UNCHARGED_COEFFICIENTS.set(0);
    let result = action(&context);
    let used = count_operations(&context);
    budget.set(budget.get().saturating_sub(used));
    result.map_err(|error| match error {
        Error::Isl(_) if used == allowed => RejectReason::Budget.into(),
        other => other,
    })
}

/// Returns the operations that `context` has used, extra charges included. isl has no getter for
/// its count, so this finds by binary search the highest limit at which an allocation fails.
pub fn count_operations(context: &Context) -> u64 {
    let saved_limit = context.get_max_operations();
    let (mut low, mut high) = (0, saved_limit);
    while low < high {
        let limit = low + (high - low).div_ceil(2);
        context.reset_error();
        context.set_max_operations(limit);
        if Val::zero(context).is_err() { low = limit } else { high = limit - 1 }
    }
    context.reset_error();
    context.set_max_operations(saved_limit);

    low + EXTRA_OPERATIONS.get()
}

/// Removes the operation limit of `context`. Call it before printing, because isl-rs cannot report
/// a failure to print.
pub fn disable_operation_limit(context: &Context) {
    context.set_max_operations(0);
}

#[cfg(test)]
mod tests {
    use super::*;
    use isl_rs::Set;

    #[test]
    fn exhausted_budget_is_an_error_and_never_a_result() {
        let mut result_count = 0;
        for budget in 1..2000 {
            let result = with_budget(&Cell::new(budget), budget, |context| {
                let text = "{ [i, j] : 0 < 3i - 7j < 2 and 0 <= i, j < 100 }";
                Ok(Set::read_from_str(context, text)?.is_empty()?)
            });
            match result {
                Ok(false) => result_count += 1,
                Err(Error::Rejected(RejectReason::Budget, _)) => {}
                other => panic!("budget {budget}: {other:?}"),
            }
        }
        assert!((1..1999).contains(&result_count));
    }

    #[test]
    fn wide_tableau_is_charged_extra_operations() {
        let cost = |dimensions: usize| {
            let names = (0..dimensions).map(|d| format!("x{d}")).collect::<Vec<_>>();
            let text = format!("{{ [{}] : 0 < {} < 1000 }}", names.join(", "), names.join(" < "));
            with_budget(&Cell::new(u32::MAX.into()), u32::MAX.into(), |context| {
                assert!(!Set::read_from_str(context, &text)?.is_empty()?);
                Ok(EXTRA_OPERATIONS.get())
            })
        };
        assert_eq!(cost(4).unwrap(), 0);
        assert!(cost(60).unwrap() > 10_000);
    }
}
