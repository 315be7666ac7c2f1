//! Delinearisation: from byte offsets to subscripts. Shapes come from the strides of the addresses,
//! never from types.
//!
//! Any decomposition of an offset into `sum(subscript * stride)` is exact. It is usable if distinct
//! subscripts address disjoint bytes, which a run-time check ensures.

use super::subscript_ranges::{ArrayReference, build_injectivity_check, compute_subscript_ranges};
use crate::frontend::symbols::SymbolTable;
use isl_rs::Set;
use itertools::Itertools;
use num_integer::Integer;
use std::cmp::Reverse;
use tessera_model::error::Result;
use tessera_model::index::{Atom, Cond, IndexExpr, Monomial};
use tessera_model::isl;
use tessera_model::scop::Param;

/// A coefficient of at least this multiple of the previous stride starts a new dimension.
const MIN_ROW_LENGTH: i128 = 5;
/// The number of elements by which a subscript may be expected to precede the start of its row.
const MAX_HALO: i128 = 16;
/// The value of every parameter when the bounding boxes of two shapes are compared.
const TYPICAL_PARAM_VALUE: i128 = 1000;
/// A shape with factored strides is chosen only if it shrinks the bounding box below this ratio.
const MAX_VOLUME_RATIO: f64 = 0.8;

/// An access of `bytes` bytes at the byte `offset`, in each iteration of `domain`.
pub struct LinearReference<'a> {
    pub domain: &'a Set,
    pub offset: &'a IndexExpr,
    pub bytes: i128,
}

pub struct ArrayShape {
    pub element_size: i128,
    /// In bytes, outermost first. The last is `element_size`.
    pub strides: Vec<IndexExpr>,
    /// The subscripts of each reference.
    pub subscripts: Vec<Vec<IndexExpr>>,
}

/// `scale * product(params)`
#[derive(Clone, PartialEq)]
struct Stride {
    params: Monomial,
    scale: i128,
}

impl Stride {
    fn to_expr(&self) -> IndexExpr {
        IndexExpr::from_term(self.params.clone(), self.scale)
    }
}

/// Splits `monomial` into the factors that depend on an iterator and the invariant ones.
pub fn split_factors(monomial: &Monomial) -> (Monomial, Monomial) {
    monomial.iter().cloned().partition(|atom: &Atom| !IndexExpr::from(atom.clone()).is_invariant())
}

/// Returns the invariant factors and the absolute coefficient of each variant term of `offset`.
pub fn iterator_strides(offset: &IndexExpr) -> impl Iterator<Item = (Monomial, i128)> {
    offset.terms().filter_map(|(monomial, coefficient)| {
        let (variant, params) = split_factors(monomial);
        (!variant.is_empty()).then_some((params, coefficient.abs()))
    })
}

/// Returns a shape for the `references` to one array, or `None` if a subscript is not affine.
///
/// A stride of `n + 2` may be one row with a halo, or a row of `n` and a skew of 2. The reading
/// with the clearly smaller bounding box is chosen.
pub fn delinearise_accesses(
    symbols: &mut SymbolTable,
    references: &[LinearReference],
    is_written: bool,
) -> Result<Option<ArrayShape>> {
    let expanded = find_shape(symbols, references, is_written)?;
    if references.iter().any(|r| symbols.has_row_stride(r.offset)) {
        return Ok(expanded.filter(|shape| {
            !shape.subscripts.iter().flatten().any(|expr| symbols.has_row_stride(expr))
        }));
    }
    let offsets =
        factor_stride_sums(symbols, references.iter().map(|r| r.offset.clone()).collect());
    if offsets.iter().eq(references.iter().map(|r| r.offset)) {
        return Ok(expanded);
    }
    let rewritten =
        references.iter().zip(&offsets).map(|(r, offset)| LinearReference { offset, ..*r });
    let factored = find_shape(symbols, &rewritten.collect_vec(), is_written)?;
    let [expanded_volume, factored_volume] = [&expanded, &factored].map(|shape| {
        shape.as_ref().map_or(Ok(f64::MAX), |shape| estimate_box_volume(references, shape))
    });
    Ok(if factored_volume? < MAX_VOLUME_RATIO * expanded_volume? { factored } else { expanded })
}

/// Returns the strides that every shape of `references` needs, and the optional ones.
fn find_candidate_strides(
    references: &[LinearReference],
    element_size: i128,
) -> (Vec<Stride>, Vec<Stride>) {
    let strides = references.iter().flat_map(|r| iterator_strides(r.offset));
    let strides = strides.chain([(Vec::new(), element_size)]);
    let (mut required, mut optional) = (Vec::new(), Vec::new());
    for (params, group) in &strides.sorted().chunk_by(|stride| stride.0.clone()) {
        let scales = group.map(|stride| stride.1).collect_vec();
        let invariant_terms =
            references.iter().flat_map(|r| r.offset.terms()).filter(|term| *term.0 == params);
        let coefficients = scales.iter().copied().chain(invariant_terms.map(|term| term.1));
        let mut scale = coefficients.fold(0, |a, b| a.gcd(&b));
        required.push(Stride { params: params.clone(), scale });
        for larger in scales {
            if larger >= MIN_ROW_LENGTH * scale {
                scale = larger;
                optional.push(Stride { params: params.clone(), scale });
            }
        }
    }
    (required, optional)
}

/// Tries all optional strides, then all but one, then none. For an array that `is_written`, a
/// choice whose subscripts are provably not injective is skipped.
fn find_shape(
    symbols: &mut SymbolTable,
    references: &[LinearReference],
    is_written: bool,
) -> Result<Option<ArrayShape>> {
    let sizes = references.iter().flat_map(|r| r.offset.terms().map(|t| t.1).chain([r.bytes]));
    let element_size = sizes.fold(0, |a, b| a.gcd(&b));
    let (required, optional) = find_candidate_strides(references, element_size);
    let all_but_one = (0..optional.len()).map(|n| [&optional[..n], &optional[n + 1..]].concat());
    for chosen in [optional.clone()].into_iter().chain(all_but_one).chain([Vec::new()]).dedup() {
        let is_last_choice = chosen.is_empty();
        let mut strides = [required.clone(), chosen].concat();
        strides.sort_by_key(|stride| Reverse((stride.params.len(), stride.scale)));
        let mut subscripts = Vec::new();
        for LinearReference { domain, offset, .. } in references {
            let Some(index) = decompose_offset(symbols, offset, &strides) else { return Ok(None) };
            subscripts.push(normalise_negative_subscripts(symbols, &index, &strides, domain)?);
        }
        let strides = strides.iter().map(Stride::to_expr).collect();
        let shape = ArrayShape { element_size, strides, subscripts };
        if is_last_choice || !is_written || may_be_injective(references, &shape)? {
            return Ok(Some(shape));
        }
    }
    Ok(None)
}

/// Returns affine subscripts with `offset = sum(subscript * stride)` over `strides`, if any exist.
fn decompose_offset(
    symbols: &mut SymbolTable,
    offset: &IndexExpr,
    strides: &[Stride],
) -> Option<Vec<IndexExpr>> {
    let mut subscripts = vec![IndexExpr::default(); strides.len()];
    for (monomial, mut remainder) in offset.terms() {
        let (variant, params) = split_factors(monomial);
        let product = IndexExpr::from_term(monomial.clone(), 1);
        let is_divisor = |stride: &&Stride| match variant.len() {
            0 => (product.clone() * remainder).exact_div(&stride.to_expr()).is_some(),
            _ => stride.params == params,
        };
        let stride_params = strides.iter().find(is_divisor)?.params.clone();
        let factor = symbols
            .make_affine(&product.exact_div(&IndexExpr::from_term(stride_params.clone(), 1))?)?;
        let is_parametric = variant.is_empty() && params != stride_params;
        for (subscript, stride) in
            subscripts.iter_mut().zip(strides).filter(|pair| pair.1.params == stride_params)
        {
            let rounded = (2 * remainder + stride.scale).div_euclid(2 * stride.scale);
            let count = if is_parametric && remainder % stride.scale != 0 { 0 } else { rounded };
            *subscript = subscript.clone() + factor.clone() * count;
            remainder -= count * stride.scale;
        }
        if remainder != 0 {
            return None;
        }
    }
    Some(subscripts)
}

/// Rewrites `[i + 1, -1 - j]` as `[i, m - 1 - j]` if the inner subscript is negative throughout
/// `domain`, so that all references agree on where a row starts.
fn normalise_negative_subscripts(
    symbols: &SymbolTable,
    subscripts: &[IndexExpr],
    strides: &[Stride],
    domain: &Set,
) -> Result<Vec<IndexExpr>> {
    let mut subscripts = subscripts.iter().map(|expr| expand_sums(symbols, expr)).collect_vec();
    for inner in (1..subscripts.len()).rev() {
        let row_length = strides[inner - 1].to_expr().exact_div(&strides[inner].to_expr());
        let is_affine_length = |length: &IndexExpr| {
            length.terms().all(|term| term.0.len() <= 1) && !symbols.has_row_stride(length)
        };
        let Some(row_length) = row_length.filter(is_affine_length) else { continue };
        let subscript = &subscripts[inner];
        if subscript.terms().all(|term| term.1 > 0) {
            continue;
        }
        let exceeds_halo =
            row_length.as_constant().is_some() && subscript.constant_term() < -MAX_HALO;
        if exceeds_halo
            || isl::intersect_condition(domain, &Cond::le(0, subscript.clone()))?.is_empty()?
        {
            subscripts[inner] = subscripts[inner].clone() + expand_sums(symbols, &row_length);
            subscripts[inner - 1] = subscripts[inner - 1].clone() - 1;
        }
    }
    Ok(subscripts)
}

/// Replaces each sum, such as `n + 2`, that is a factor of a stride in `offsets` by a derived
/// parameter, for as long as that reduces the number of variant terms.
fn factor_stride_sums(symbols: &mut SymbolTable, mut offsets: Vec<IndexExpr>) -> Vec<IndexExpr> {
    let count_terms = |offsets: &[IndexExpr]| offsets.iter().flat_map(iterator_strides).count();
    loop {
        let fresh_param = IndexExpr::param(symbols.params.next_key());
        let sums = offsets.iter().flat_map(find_stride_sums).unique();
        let candidates = sums.filter_map(|sum| {
            let factored = offsets.iter().map(|offset| substitute_sum(offset, &sum, &fresh_param));
            Some((factored.collect::<Option<Vec<_>>>()?, sum))
        });
        match candidates.min_by_key(|candidate| count_terms(&candidate.0)) {
            Some((factored, sum)) if count_terms(&factored) < count_terms(&offsets) => {
                let param = symbols.intern_param(Param::Derived(sum));
                let mut rename = |atom: &Atom| {
                    (IndexExpr::from(atom.clone()) == fresh_param).then(|| param.clone())
                };
                offsets = factored.iter().map(|offset| offset.rewrite_atoms(&mut rename)).collect();
            }
            _ => return offsets,
        }
    }
}

/// Replaces the derived parameters of `expr` that are sums by their definitions, so that isl can
/// relate them to the loop bounds.
fn expand_sums(symbols: &SymbolTable, expr: &IndexExpr) -> IndexExpr {
    expr.rewrite_atoms(&mut |atom| match atom {
        Atom::Param(n)
            if let Param::Derived(sum) = &symbols.params[*n]
                && sum.is_linear() =>
        {
            Some(expand_sums(symbols, sum))
        }
        _ => None,
    })
}

/// Returns each iterator's stride in `offset` without its common factor, where that leaves a sum.
fn find_stride_sums(offset: &IndexExpr) -> Vec<IndexExpr> {
    let terms = offset.terms().map(|(monomial, coefficient)| {
        let (variant, params) = split_factors(monomial);
        (variant, IndexExpr::from_term(params, coefficient))
    });
    let by_iterator = terms.filter(|term| !term.0.is_empty()).sorted().chunk_by(|t| t.0.clone());
    let sums = by_iterator.into_iter().filter_map(|(_, terms)| {
        let stride: IndexExpr = terms.map(|term| term.1).sum();
        let (last_monomial, last_coefficient) = stride.terms().last()?;
        let content = stride.terms().fold(0, |a, b| b.1.gcd(&a)) * last_coefficient.signum();
        let mut sum = stride.exact_div(&content.into())?;
        for factor in last_monomial {
            sum = sum.exact_div(&factor.clone().into()).unwrap_or(sum);
        }
        (sum.is_linear() && sum.terms().count() > 1).then_some(sum)
    });
    sums.collect()
}

/// Rewrites `offset` in terms of `param = sum`, by eliminating the last parameter of `sum`.
fn substitute_sum(offset: &IndexExpr, sum: &IndexExpr, param: &IndexExpr) -> Option<IndexExpr> {
    let (eliminated, factor) = sum.terms().last().filter(|term| term.1.abs() <= MAX_HALO)?;
    let multiple = param.clone() - sum.clone() + IndexExpr::from_term(eliminated.clone(), factor);
    let terms = offset.terms().map(|(monomial, coefficient)| {
        let (powers, others): (Monomial, _) =
            monomial.iter().cloned().partition(|atom| *atom == eliminated[0]);
        let scaled = powers
            .iter()
            .fold(IndexExpr::from_term(others, coefficient), |expr, _| expr * multiple.clone());
        scaled.exact_div(&factor.pow(powers.len() as u32).into())
    });
    terms.sum()
}

fn compute_shape_ranges(
    references: &[LinearReference],
    shape: &ArrayShape,
) -> Result<Vec<(IndexExpr, IndexExpr)>> {
    let references = references
        .iter()
        .zip(&shape.subscripts)
        .map(|(r, subscripts)| ArrayReference { domain: r.domain, subscripts, bytes: r.bytes });
    compute_subscript_ranges(&references.collect_vec(), shape.element_size)
}

/// Returns the number of elements in the bounding box of `references` under `shape`, for typical
/// parameters. It is doubled if an innermost subscript is not linear.
fn estimate_box_volume(references: &[LinearReference], shape: &ArrayShape) -> Result<f64> {
    let ranges = compute_shape_ranges(references, shape)?;
    let typical = |_: &Atom| (TYPICAL_PARAM_VALUE, TYPICAL_PARAM_VALUE);
    let extents =
        ranges.into_iter().map(|(low, high)| (high - low + 1).compute_interval(&typical).1);
    let volume: f64 = extents.map(|extent| extent.max(1) as f64).product();
    let has_linear_rows =
        shape.subscripts.iter().filter_map(|each| each.last()).all(IndexExpr::is_linear);
    Ok(if has_linear_rows { volume } else { 2.0 * volume })
}

fn may_be_injective(references: &[LinearReference], shape: &ArrayShape) -> Result<bool> {
    let ranges = compute_shape_ranges(references, shape)?;
    let check = build_injectivity_check(&ranges, &shape.strides, shape.element_size);
    Ok(check.as_constant() != Some(false))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decompose_with_required_strides(
        symbols: &mut SymbolTable,
        offset: &IndexExpr,
    ) -> Option<Vec<IndexExpr>> {
        let strides = iterator_strides(offset).map(|(params, scale)| Stride { params, scale });
        let strides = strides.sorted_by_key(|stride| Reverse(stride.params.len())).collect_vec();
        decompose_offset(symbols, offset, &strides)
    }

    #[test]
    fn row_with_a_halo_becomes_one_dimension() {
        let mut symbols = SymbolTable::default();
        let n = symbols.intern_param(Param::Invariant(0.into()));
        let [i, j] = [0, 1].map(IndexExpr::iterator);
        let offset = ((i.clone() + 1) * (n.clone() + 2) + j.clone() - 1) * 8;
        let factored = factor_stride_sums(&mut symbols, vec![offset]).remove(0);
        assert_eq!(symbols.params.raw[1], Param::Derived(n + 2));
        let subscripts = decompose_with_required_strides(&mut symbols, &factored);
        assert_eq!(subscripts, Some(vec![i + 1, j - 1]));
    }

    #[test]
    fn product_of_iterators_has_no_subscripts() {
        let offset = IndexExpr::iterator(0) * IndexExpr::iterator(1) * 8;
        assert_eq!(decompose_with_required_strides(&mut SymbolTable::default(), &offset), None);
    }
}
