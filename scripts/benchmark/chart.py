"""The results as an SVG bar chart, with a row of bars for each job and one scale for all."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from tooling.process import CommandTimeout

from .measure import Measurement, describe_failure

TITLE = "GFLOP/s, higher is better"
# The chart has no background, and these mid tones have contrast with both white and black.
TEXT_COLOUR = "#737b85"
SERIES = {
    "clang": ("baseline", "#8c959f"),
    "polly": ("Polly", "#c9821f"),
    "openblas": ("OpenBLAS", "#2f9e77"),
    "einsum": ("einsum", "#a371d9"),
    "peak": ("FMA peak", "#cf5b5b"),
    "tessera": ("Tessera", "#2f81f7"),
}
# In pixels. CHARACTER_WIDTH is an upper bound.
CHARACTER_WIDTH, LINE_HEIGHT, BAR_HEIGHT, GAP, MAX_BAR_LENGTH = 7, 14, 10, 10, 360


def _add_element(parent: Element, tag: str, text: str = "", **attributes: str | float) -> None:
    named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    SubElement(parent, tag, named).text = text


def _add_bar(parent: Element, build: str, x: int, y: int, length: float, text: str) -> None:
    """Draws a bar whose lower edge is at `y`, followed by `text`."""
    _add_element(
        parent,
        "rect",
        x=x,
        y=y - BAR_HEIGHT,
        width=round(length, 1),
        height=BAR_HEIGHT,
        fill=SERIES[build][1],
    )
    weight = "bold" if build == "tessera" else "normal"
    _add_element(parent, "text", text, x=round(x + length + GAP / 2), y=y - 1, font_weight=weight)


def _format_caption(result: Measurement) -> tuple[str, str]:
    job = result.job
    threads = f", {job.threads} threads" if job.threads > 1 else ""
    return job.kernel.name, f"{job.element}, {job.shape}{threads}"


def _list_builds(*results: Measurement) -> list[str]:
    return [
        name for name in SERIES if any(name in r.timings or name in r.failures for r in results)
    ]


def _format_failure(result: Measurement, build: str, compile_timeout: int) -> str:
    failure = result.failures[build]
    if build in result.compiled:
        return f"run {describe_failure(failure)}"
    limit = f" ({compile_timeout} s)" if isinstance(failure, CommandTimeout) else ""
    return f"compile {describe_failure(failure)}{limit}"


def write_chart(results: Sequence[Measurement], compile_timeout: int, path: Path) -> None:
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", role="img", fill=TEXT_COLOUR)
    _add_element(svg, "title", TITLE)
    left = GAP + CHARACTER_WIDTH * max(
        len(line) for result in results for line in _format_caption(result)
    )
    fastest = max((r.get_speed(name) for r in results for name in r.timings), default=0) or 1

    _add_element(svg, "text", TITLE, x=left, y=LINE_HEIGHT)
    x, y = left, 2 * LINE_HEIGHT + GAP // 2
    for name in _list_builds(*results):
        _add_bar(svg, name, x, y, BAR_HEIGHT, SERIES[name][0])
        x += BAR_HEIGHT + 2 * GAP + CHARACTER_WIDTH * len(SERIES[name][0])

    for result in results:
        y += LINE_HEIGHT + GAP
        row = SubElement(svg, "g")
        kernel, details = _format_caption(result)
        _add_element(
            row, "text", kernel, x=left - GAP, y=y - 1, text_anchor="end", font_weight="bold"
        )
        _add_element(row, "text", details, x=left - GAP, y=y + LINE_HEIGHT - 1, text_anchor="end")
        builds = _list_builds(result)
        for number, name in enumerate(builds):
            if name in result.timings:
                speed = result.get_speed(name)
                length, text = (
                    MAX_BAR_LENGTH * speed / fastest,
                    f"{speed:.{1 if speed >= 1 else 2}f}",
                )
            else:
                length, text = (
                    0,
                    f"{SERIES[name][0]}: {_format_failure(result, name, compile_timeout)}",
                )
            _add_bar(row, name, left, y + number * LINE_HEIGHT, length, text)
        y += LINE_HEIGHT * max(len(builds) - 1, 1)

    width, height = max(x, left + MAX_BAR_LENGTH + 7 * CHARACTER_WIDTH), y + GAP
    svg.attrib |= {"width": str(width), "height": str(height), "viewBox": f"0 0 {width} {height}"}
    svg.attrib |= {"font-family": "Helvetica, Arial, sans-serif", "font-size": "12"}
    indent(svg)
    ElementTree(svg).write(path, encoding="utf-8")
