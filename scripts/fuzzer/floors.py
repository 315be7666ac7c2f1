"""Lower bounds on the share of programs in which the optimised version runs."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import exp, lgamma, log

# With `ignore-profitability`. A floor must hold under the least favourable settings, which are
# fast contraction, because the programs of a batch share their settings.
DEFAULT_FAMILY_FLOOR = 0.35
FAMILY_FLOORS = {
    "arithmetic.carried_products": 0.05,
    "arithmetic.fusable_products": 0.1,
    "arithmetic.guarded_operations": 0.1,
    "arithmetic.neighbouring_products": 0.05,
    "contractions.complex_product": 0.1,
    "stencils.folded_window": 0.15,
    "sweeps.recursive_filter": 0.2,
}
# With default options, for the families that are profitable at the generated extents.
DEFAULT_OPTIONS_FLOOR = 0.1
DEFAULT_OPTIONS_FAMILIES = ("contractions.", "solvers.", "vectors.")
# The probability that one check fails although the true share equals its floor.
SIGNIFICANCE_LEVEL = 1e-4


@dataclass
class Share:
    transformed_count: int = 0
    program_count: int = 0


def get_family_floor(family: str) -> float:
    return FAMILY_FLOORS.get(family, DEFAULT_FAMILY_FLOOR)


def find_floor_violations(forced: Mapping[str, Share], default: Mapping[str, Share]) -> list[str]:
    """Describes each share that is significantly below its floor.

    `forced` holds each family's share with `ignore-profitability`, and `default` that with
    default options. The pooled check of `forced` has power in runs too short for the others.
    """
    checks = [(family, share, get_family_floor(family)) for family, share in sorted(forced.items())]
    if forced:
        pooled = _pool_shares(list(forced.values()))
        expected = sum(share.program_count * floor for _, share, floor in checks)
        checks.append(("all families", pooled, expected / pooled.program_count))
    profitable = [s for name, s in default.items() if name.startswith(DEFAULT_OPTIONS_FAMILIES)]
    checks.append(("default options", _pool_shares(profitable), DEFAULT_OPTIONS_FLOOR))
    return [
        f"{name}: the optimised version ran in {share.transformed_count} of "
        f"{share.program_count} programs, and the floor is {floor:.0%}"
        for name, share, floor in checks
        if floor > 0 and _compute_binomial_tail(share, floor) < SIGNIFICANCE_LEVEL
    ]


def _pool_shares(shares: list[Share]) -> Share:
    return Share(sum(s.transformed_count for s in shares), sum(s.program_count for s in shares))


def _compute_binomial_tail(share: Share, probability: float) -> float:
    """Returns P(X <= share.transformed_count) for X ~ B(share.program_count, probability)."""
    n = share.program_count
    return sum(
        exp(
            lgamma(n + 1)
            - lgamma(k + 1)
            - lgamma(n - k + 1)
            + k * log(probability)
            + (n - k) * log(1 - probability)
        )
        for k in range(share.transformed_count + 1)
    )
