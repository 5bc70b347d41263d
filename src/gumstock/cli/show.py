"""Results in the terminal. Users' text goes in as `Text`, so that Rich reads no markup in it."""

import json
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gumstock.api.saving import REPORT, WORKBOOK
from gumstock.report import tables
from gumstock.results import Checked, Predicted, Suggested
from gumstock.wording import counted

_TONES = {"good": "bold green", "doubtful": "bold yellow", "bad": "bold red", "faint": "dim"}
_VERDICT_TONES = {"likely": "good", "possible": "doubtful", "out-of-reach": "bad"}
_MOST_WARNINGS = 12
_MOST_LISTED = 30


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Working", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def show(answer: Checked | Predicted | Suggested, folder: Path) -> None:
    # A file or a pipe has no edge to wrap at.
    console = Console(highlight=False, width=None if sys.stdout.isatty() else 160)

    def say(line: str = "", style: str = "") -> None:
        console.print(Text(line, style), soft_wrap=True)

    said: list[str] = []
    if isinstance(answer, Checked):
        for line in answer.layout:
            say(line)
        origins = [row.origin for row in answer.rows]
        say(
            f"{counted(len(origins), 'row')}: "
            + ", ".join(f"{origins.count(o)} {o}" for o in dict.fromkeys(origins))
            + "."
        )
        _print(console, tables.columns(answer))
    else:
        detailed = len(answer.rows) if len(answer.rows) <= 8 else 0
        if isinstance(answer, Suggested):
            said, detailed = answer.summary, answer.batch_size
            say(tables.VERDICTS[answer.verdict], _TONES[_VERDICT_TONES[answer.verdict]])
            for sentence in said:
                say(sentence)
        across = max(2, (console.width - 20) // 15)
        for start in range(0, detailed, across):
            rows = answer.rows[start : min(start + across, detailed)]
            _print(console, tables.recipes(answer, rows))
            _print(
                console,
                tables.predictions(answer, rows),
                "Predictions (95% intervals)"
                + ", and the chance to meet each line" * bool(answer.spec),
            )
        if len(answer.rows) > detailed:
            _print(console, tables.overview(answer, answer.rows[:_MOST_LISTED]))
            if len(answer.rows) > _MOST_LISTED:
                say(f"... and {len(answer.rows) - _MOST_LISTED} more in the report.")
        _print(console, tables.track_record(answer), "Track record, on compounds held out")
    warnings = [warning for warning in answer.warnings if warning not in said]
    most = len(warnings) if isinstance(answer, Checked) else _MOST_WARNINGS
    say()
    say("Warnings" if warnings else "No warnings.", "bold")
    for warning in warnings[:most]:
        say(f"- {warning}")
    if len(warnings) > most:
        say(f"... and {len(warnings) - most} more in the report.")
    say()
    say(f"Report: {folder / REPORT}")
    if isinstance(answer, Suggested):
        say(f"Workbook: {folder / WORKBOOK}")
        say(
            f"Type the results into that workbook, then: "
            f"gumstock suggest {_quoted(folder / WORKBOOK)}"
        )


def show_example(paths: Sequence[Path], as_json: bool) -> None:
    if as_json:
        print(json.dumps({"rows": [], "warnings": [], "files": [str(path) for path in paths]}))
        return
    for path in paths:
        print(f"Wrote {path}")
    print(f"Next: gumstock suggest {_quoted(paths[0])} --spec {_quoted(paths[1])}")


def _quoted(path: Path) -> str:
    if sys.platform == "win32":
        return (
            str(path)
            if str(path).translate(dict.fromkeys(map(ord, "\\:._-"))).isalnum()
            else f'"{path}"'
        )
    return shlex.quote(str(path))


def _print(console: Console, content: tables.Table, title: str = "") -> None:
    table = Table(
        box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True, padding=(0, 1)
    )
    narrow = console.width < 100 and content.labels == 1  # then units stay in the report
    for name in content.header:
        table.add_column(Text(name), overflow="fold")
    for i, row in enumerate(content.rows):
        if i and i in content.sections:
            table.add_row()
        label = tables.Entry(row[0].text) if narrow and row[0].text else row[0]
        table.add_row(*(_cell(entry) for entry in [label, *row[1:]]))
    console.print()
    if title:
        console.print(Text(title, "bold"))
    console.print(table)


def _cell(entry: tables.Entry) -> Text:
    aside = (
        f"({entry.aside.replace(' to ', '–' if '-' not in entry.aside else ' to ')})"
        if entry.aside and entry.text
        else entry.aside
    )
    return Text.assemble(
        (entry.text, _TONES.get(entry.tone, "")), (" " * bool(aside) + aside, "dim")
    )
