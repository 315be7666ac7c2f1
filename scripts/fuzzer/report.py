"""Accumulates the results of a run and formats its report."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from .floors import Share, get_family_floor
from .harness import ProgramResult
from .tree import Language


@dataclass
class Statistics:
    # By family, with `ignore-profitability` and with default options.
    forced_shares: defaultdict[str, Share] = field(default_factory=lambda: defaultdict(Share))
    default_shares: defaultdict[str, Share] = field(default_factory=lambda: defaultdict(Share))
    # By language, target and contraction mode.
    setting_shares: defaultdict[str, Share] = field(default_factory=lambda: defaultdict(Share))
    total_share: Share = field(default_factory=Share)
    fortran_count: int = 0
    aarch64_count: int = 0
    call_count: int = 0
    flag_free_call_count: int = 0
    failed_count: int = 0
    failure_kinds: Counter[str] = field(default_factory=Counter)
    missed_remarks: Counter[str] = field(default_factory=Counter)

    def add_result(self, result: ProgramResult) -> None:
        settings = result.program.settings
        family_shares = self.default_shares if settings.has_default_options else self.forced_shares
        for share in (
            self.total_share,
            family_shares[result.program.family],
            self.setting_shares[f"language {settings.language.value}"],
            self.setting_shares[f"target {settings.target}"],
            self.setting_shares[f"contraction {settings.contraction}"],
        ):
            share.program_count += 1
            share.transformed_count += result.is_transformed
        self.fortran_count += settings.language is Language.FORTRAN
        self.aarch64_count += settings.is_emulated
        self.call_count += result.call_count
        self.flag_free_call_count += result.flag_free_call_count
        self.failed_count += bool(result.failures)
        self.failure_kinds.update(result.failures.keys())
        self.missed_remarks += result.missed_remarks

    def format_summary(self) -> str:
        total, transformed = self.total_share.program_count, self.total_share.transformed_count
        kinds = ", ".join(f"{count} {kind}" for kind, count in self.failure_kinds.most_common())
        return (
            f"{total} programs ({self.fortran_count} Fortran, {self.aarch64_count} AArch64), "
            f"{transformed} ({transformed / total:.1%}) ran the optimised version, "
            f"{self.failed_count} failed{f' ({kinds})' if kinds else ''}"
        )

    def format_report(self) -> str:
        lines = []
        if self.missed_remarks:
            lines.append("Missed remarks:")
            lines += [f"{count:7} {reason}" for reason, count in self.missed_remarks.most_common()]
        lines.append("Programs that ran the optimised version:")
        lines.append(f"  {'family':36}{'ignore-profitability':22}{'floor':8}default options")
        for family in sorted({*self.forced_shares, *self.default_shares}):
            forced = _format_share(self.forced_shares.get(family))
            default = _format_share(self.default_shares.get(family))
            lines.append(f"  {family:36}{forced:22}{get_family_floor(family):<8.0%}{default}")
        for setting, share in sorted(self.setting_shares.items()):
            lines.append(f"  {setting:36}{_format_share(share)}")
        lines.append(
            f"The baseline raised no exception flag in {self.flag_free_call_count} of "
            f"{self.call_count} calls"
        )
        return "\n".join([*lines, self.format_summary()])


def _format_share(share: Share | None) -> str:
    if not share:
        return "   -"
    return f"{share.transformed_count / share.program_count:4.0%} of {share.program_count}"
