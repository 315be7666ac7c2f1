//! Converts a panic to an error, so that it does not abort the compilation.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use tessera_model::error::{Error, Result};

thread_local!(static IS_CATCHING: Cell<bool> = const { Cell::new(false) });

/// Runs `work`, and returns a panic in it as an error, without printing it.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let default_hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_CATCHING.get() {
                default_hook(info);
            }
        }));
    });
    IS_CATCHING.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(false);
    result.unwrap_or_else(|payload| {
        let text = payload
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(payload.downcast_ref::<&str>().copied());
        Err(Error::Bug(text.unwrap_or("panic").into()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error() {
        let result: Result<()> = catch_panic(|| panic!("out of {}", "bounds"));
        assert!(matches!(result, Err(Error::Bug(text)) if text == "out of bounds"));
    }
}
