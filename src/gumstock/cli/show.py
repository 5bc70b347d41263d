"""What the terminal shows of each answer."""

import json
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from gumstock.api.saving import CURVES, JOINED, MEASUREMENTS, REPORT, WORKBOOK
from gumstock.cli.terminal import Terminal, quoted
from gumstock.report import fit_tables, tables
from gumstock.results import (
    Answer,
    Checked,
    Compared,
    Curves,
    HeldOutCurve,
    Measured,
    Planned,
    Predicted,
    Simulated,
    Suggested,
)
from gumstock.wording import counted

_VERDICT_TONES = {"likely": "good", "possible": "doubtful", "out-of-reach": "bad"}
_MOST_WARNINGS = 12
_MOST_LISTED = 30


def show(
    answer: Checked | Compared | Curves | Measured | Planned | Predicted | Simulated | Suggested,
    folder: Path,
) -> None:
    terminal = Terminal()
    advice = answer.suggestion if isinstance(answer, Curves) else answer
    if isinstance(advice, Suggested):
        terminal.say(tables.VERDICTS[advice.verdict], tone=_VERDICT_TONES[advice.verdict])
    said = answer.layout if isinstance(answer, Checked) else getattr(advice, "summary", [])
    terminal.say(*said)
    if isinstance(answer, Checked):
        origins = Counter(row.origin for row in answer.rows)
        terminal.say(
            f"{counted(len(answer.rows), 'row')}: "
            f"{', '.join(f'{n} {origin}' for origin, n in origins.items())}."
        )
        terminal.table(tables.columns(answer))
    elif isinstance(answer, Compared):
        _show_comparison(terminal, answer)
    elif isinstance(answer, Measured):
        said = [failure.reason for failure in answer.failed]  # these go to standard error
        _show_measurements(terminal, answer)
    elif isinstance(answer, Curves):
        said = [*said, *(failure.reason for failure in answer.failed)]
        _show_curves(terminal, answer)
    elif isinstance(answer, Simulated):
        said = [failure.reason for failure in answer.failed]
        _show_simulation(terminal, answer)
    elif isinstance(answer, Planned):
        terminal.table(tables.runs(answer))
        terminal.table(tables.estimates(answer))
    else:
        _show_predictions(terminal, answer)
    warnings = [f"- {warning}" for warning in answer.warnings if warning not in said]
    most = len(warnings) if isinstance(answer, Checked) else _MOST_WARNINGS
    terminal.say("", "Warnings" if warnings else "No warnings.", tone="bold")
    terminal.say(*warnings[:most])
    terminal.and_more(len(warnings) - most)
    _show_files(terminal, answer, folder)


def _show_files(terminal: Terminal, answer: Answer, folder: Path) -> None:
    terminal.say("", f"Report: {folder / REPORT}")
    if isinstance(answer, Measured):
        terminal.say(
            f"Values: {folder / MEASUREMENTS}", *(f"Card: {folder / name}" for name in answer.cards)
        )
        if answer.rows is not answer.specimens:
            terminal.say(f"Your sheet with the results added: {folder / WORKBOOK}")
    if isinstance(answer, Curves):
        terminal.say(
            f"Curves: {folder / CURVES}", *(f"Card: {folder / name}" for name in answer.cards)
        )
        terminal.say(*[f"Mix sheets: {folder / WORKBOOK}"] * (answer.suggestion is not None))
    if isinstance(answer, Simulated) and any(row.status == "finished" for row in answer.runs):
        terminal.say(f"Table: {folder / WORKBOOK}", f"Runs: {folder / 'runs'}")
        if answer.rows is not answer.runs:
            terminal.say(f"Your sheet with the descriptors added: {folder / JOINED}")
    if isinstance(answer, Suggested | Planned):
        book = folder / WORKBOOK
        terminal.say(
            f"Workbook: {book}",
            f"Type the results into that workbook, then: gumstock suggest {quoted(book)}",
        )


def _show_predictions(terminal: Terminal, answer: Predicted | Suggested) -> None:
    detailed = (
        answer.batch_size
        if isinstance(answer, Suggested)
        else len(answer.rows) * (len(answer.rows) <= 8)
    )
    across = max(2, (terminal.width - 20) // 15)
    title = "Predictions (95% intervals)" + ", and the chance to meet each line" * bool(answer.spec)
    for start in range(0, detailed, across):
        rows = answer.rows[start : min(start + across, detailed)]
        terminal.table(tables.recipes(answer, rows))
        terminal.table(tables.predictions(answer, rows), title)
    if len(answer.rows) > detailed:
        terminal.table(tables.overview(answer, answer.rows[:_MOST_LISTED]))
        terminal.and_more(len(answer.rows) - _MOST_LISTED)
    if isinstance(answer, Suggested) and (choices := answer.choices):
        if choices.cheapest:
            terminal.table(tables.recipes(answer, [choices.cheapest]), "The cheapest that passes")
            terminal.table(tables.line_costs(answer, choices), "What each line of the spec costs")
        if choices.front:
            terminal.table(tables.front(choices), "One goal against another; recipes in the report")
    terminal.table(tables.track_record(answer), "Track record, on compounds held out")


def _show_measurements(terminal: Terminal, answer: Measured) -> None:
    from gumstock.report import measure_tables

    terminal.say(answer.method, *filter(None, [measure_tables.shared_conditions(answer)]))
    several = [row for row in answer.compounds if len(row.specimens) > 1]
    across = max(3, (terminal.width - 26) // 11)
    for title, rows in (("", answer.specimens), ("Per compound", several)):
        keys = [
            key
            for key in answer.keys_of(rows)
            if any(row.properties.get(key) is not None for row in rows)
        ]
        for start in range(0, len(keys), across):
            terminal.table(
                measure_tables.values(answer, rows[:_MOST_LISTED], keys[start : start + across]),
                title,
            )
        terminal.and_more(len(rows) - _MOST_LISTED)
    if (materials := measure_tables.materials(answer.compounds[:_MOST_LISTED])).rows:
        terminal.table(materials)
    if answer.derived:
        terminal.table(
            measure_tables.derived(answer), "Derived from a line through each blend's specimens"
        )


def _show_curves(terminal: Terminal, answer: Curves) -> None:
    from gumstock.report import curves_tables

    if answer.suggestion is not None:
        _show_predictions(terminal, answer.suggestion)
        terminal.say("")
    terminal.say(*curves_tables.summary(answer))
    rows = [row for row in answer.rows if not isinstance(row, HeldOutCurve)]
    if rows and answer.suggestion is None:
        terminal.table(
            curves_tables.parameters(rows[:_MOST_LISTED]), "Parameters of the predicted curves"
        )
        terminal.and_more(len(rows) - _MOST_LISTED)
    terminal.table(curves_tables.record(answer))
    if answer.additions:
        terminal.table(tables.additions(answer))
    if study := answer.study:
        terminal.table(curves_tables.classes(study.series), "Kraus fits")
        terminal.say("", *curves_tables.findings(study.series).values())
        if study.network:
            terminal.table(
                curves_tables.baselines(study.network),
                "The paper's network, on polymer and loading",
            )
            terminal.table(curves_tables.ablation(study.network), "MAE of the held-out drop")


def _show_simulation(terminal: Terminal, answer: Simulated) -> None:
    from gumstock.report import simulation_tables

    keys, study = simulation_tables.measured(answer), answer.surrogate
    if len(answer.runs) == 1 and keys:
        terminal.table(simulation_tables.one_run(answer))
    elif study:
        terminal.table(simulation_tables.scores(study))
        terminal.say("", *simulation_tables.findings(study))
    elif keys:
        keys = simulation_tables.telling(answer)
        across = max(2, (terminal.width - 18 - 12 * len(answer.varied)) // 22)
        for start in range(0, min(len(keys), 3 * across), across):
            terminal.table(
                simulation_tables.runs(
                    answer, answer.runs[:_MOST_LISTED], keys[start : start + across]
                )
            )
        terminal.and_more(max(len(answer.runs) - _MOST_LISTED, len(keys) - 3 * across))


def _show_comparison(terminal: Terminal, answer: Compared) -> None:
    for name in dict.fromkeys(row.property for row in answer.rows):
        terminal.table(fit_tables.scores(answer, [name], brief=True), name)
        # Asked for alone, a surface is the answer; among other models, it is in the report.
        if (surface := answer.surfaces.get(name)) and len({row.model for row in answer.rows}) == 1:
            for table in (fit_tables.fit_summary, fit_tables.coefficients, fit_tables.anova):
                terminal.table(table(surface))
            terminal.say("", fit_tables.equation(name, surface))
    if answer.additions:
        terminal.table(tables.additions(answer))


def show_example(paths: Sequence[Path], as_json: bool) -> None:
    if as_json:
        print(json.dumps({"rows": [], "warnings": [], "files": [str(path) for path in paths]}))
        return
    top = paths[0].parent
    for path in dict.fromkeys(path if path.parent == top else path.parent for path in paths):
        print(f"Wrote {path}")
    if paths[0].suffix == ".toml":
        print(f"Next: gumstock simulate {quoted(paths[0])} --estimate")
    elif paths[1].name == "synthetic-sweeps.csv":
        print(f"Next: gumstock curves payne {quoted(paths[0])} {quoted(paths[1])}")
    elif (tensile := top / "tensile") in {path.parent for path in paths}:
        print(f"Next: gumstock measure tensile {quoted(tensile)} --join {quoted(paths[0])}")
    else:
        print(f"Next: gumstock suggest {quoted(paths[0])} --spec {quoted(paths[1])}")
