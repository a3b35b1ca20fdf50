"""The chart of docs/selection.svg: topn beside the fastest peer, for each order of input."""

from collections.abc import Sequence
from dataclasses import dataclass

LABEL_WIDTH = 120
PANEL_WIDTH = 380
BAR_SPAN = 215  # Of a panel's longest bar; the rest holds its label.
TOP = 84
ROW_HEIGHT = 36
BAR_HEIGHT = 13
OURS, PEER, INK = "#1764ab", "#b4b9c0", "#24292f"


@dataclass(frozen=True)
class Pair:
    order: str
    ours: float
    peer: float
    peer_name: str


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{words}</text>'


def bar(x: float, y: float, width: float, colour: str, label: str) -> str:
    shape = f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{BAR_HEIGHT}" fill="{colour}"/>'
    return shape + text(x + width + 5, y + BAR_HEIGHT - 3, label, 'font-size="11"')


def draw(title: str, panels: dict[str, Sequence[Pair]]) -> str:
    """One panel for each heading, all on one scale and with the same orders."""
    orders = [pair.order for pair in next(iter(panels.values()))]
    scale = BAR_SPAN / max(max(p.ours, p.peer) for pairs in panels.values() for p in pairs)
    width, height = LABEL_WIDTH + PANEL_WIDTH * len(panels), TOP + ROW_HEIGHT * len(orders) + 4
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-family="sans-serif" font-size="12" fill="{INK}">',
        f'<rect width="{width}" height="{height}" fill="white"/>',
        text(12, 24, title, 'font-size="15" font-weight="bold"'),
        bar(12, 36, BAR_HEIGHT, OURS, "topn, at -O2"),
        bar(LABEL_WIDTH, 36, BAR_HEIGHT, PEER, "the fastest peer, at -O3 -march=native"),
    ]
    for row, order in enumerate(orders):
        parts.append(text(LABEL_WIDTH - 8, TOP + row * ROW_HEIGHT + 18, order, 'text-anchor="end"'))
    for column, (heading, pairs) in enumerate(panels.items()):
        x = LABEL_WIDTH + column * PANEL_WIDTH
        parts.append(text(x, TOP - 10, heading, 'font-weight="bold"'))
        for row, pair in enumerate(pairs):
            y = TOP + row * ROW_HEIGHT
            gain = f'<tspan font-weight="bold" fill="{OURS}">{pair.peer / pair.ours:.1f}×</tspan>'
            parts.append(bar(x, y, pair.ours * scale, OURS, f"{pair.ours:.2f} · {gain}"))
            label = f"{pair.peer:.2f} · {pair.peer_name}"
            parts.append(bar(x, y + BAR_HEIGHT + 1, pair.peer * scale, PEER, label))
    return "\n".join([*parts, "</svg>\n"])
