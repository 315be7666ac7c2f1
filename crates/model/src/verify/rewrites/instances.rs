//! Checks that the instance maps of a witness cover each old instance exactly once.

use super::block::{Block, is_copy};
use crate::error::Result;
use crate::verify::violation::{Subject, Violation};
use itertools::Itertools;

pub fn check_bijection(block: &Block) -> Result<()> {
    for (index, old) in block.old.iter().enumerate() {
        let correspondences = block.correspondences.iter().filter(|c| c.old == index).collect_vec();
        let is_trivial = match correspondences[..] {
            [] => is_copy(old),
            [only] => {
                only.is_identity(block) && block.new[only.new].domain.plain_is_equal(&old.domain)?
            }
            _ => false,
        };
        if is_trivial {
            continue;
        }
        let subject = Subject::from_stmt(block.scop, old);
        let mut remaining = old.domain.copy()?;
        for correspondence in correspondences {
            let (new, iterators) = (&block.new[correspondence.new], &correspondence.iterators);
            let image = if correspondence.is_identity(block) {
                new.domain.copy()?
            } else {
                Subject::from_stmt(block.scop, new)
                    .require_injective(iterators, Violation::ExtraInstance)?;
                new.map_to(iterators)?.range()?
            };
            let image = image.set_tuple_name(&old.name)?;
            subject.require_subset(&image, &remaining, Violation::ExtraInstance)?;
            remaining = remaining.subtract(image)?;
        }
        subject.require_empty(&remaining, Violation::MissingInstance)?;
    }
    Ok(())
}
