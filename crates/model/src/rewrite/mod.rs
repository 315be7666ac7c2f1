//! Applies rewrites to a SCoP and records them, so that the verifier can replay them from the SCoP
//! as it was lifted.

mod loop_body;
mod witness;

pub use loop_body::{LoopBody, collect_loops};
pub use witness::{ArrayMap, InstanceMap, Origin, Rewrite, RewriteKind};

use crate::error::Result;
use crate::scop::Scop;
use std::rc::Rc;

/// A SCoP, together with the rewrites that derive it from the lifted one.
pub struct RewrittenScop {
    pub(crate) lifted: Rc<Scop>,
    pub(crate) rewrites: Vec<Rc<Rewrite>>,
    /// The current SCoP. A rewrite may add temporaries, parameters and loop hints directly. The
    /// verifier rejects any other change that does not go through `apply_rewrite`.
    pub(crate) scop: Scop,
}

impl RewrittenScop {
    pub fn new(lifted: Scop) -> Result<Self> {
        Ok(Self { scop: lifted.try_clone()?, lifted: Rc::new(lifted), rewrites: Vec::new() })
    }

    /// The SCoP after all rewrites so far.
    pub fn scop(&self) -> &Scop {
        &self.scop
    }

    pub(crate) fn apply_rewrite(&mut self, rewrite: Rewrite) -> Result<()> {
        rewrite.apply_to(&mut self.scop)?;
        self.rewrites.push(Rc::new(rewrite));
        Ok(())
    }

    pub(crate) fn try_clone(&self) -> Result<Self> {
        let (lifted, rewrites) = (self.lifted.clone(), self.rewrites.clone());
        Ok(Self { lifted, rewrites, scop: self.scop.try_clone()? })
    }
}
