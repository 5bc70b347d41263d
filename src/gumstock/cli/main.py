"""The commands and their flags. Nothing heavy is imported until a command runs."""

import gc
import io
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import gumstock
from gumstock.errors import InputError

if TYPE_CHECKING:
    from gumstock.api.check import Check
    from gumstock.api.learning import Progress
    from gumstock.api.predict import Prediction
    from gumstock.api.reading import ReadOptions
    from gumstock.api.suggest import Suggestion

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)

Data = Annotated[
    Path, typer.Argument(metavar="DATA", help="Recipes and results: xlsx, xls, ods, CSV or text.")
]
SpecFile = Annotated[
    Path | None,
    typer.Option(
        "--spec",
        metavar="FILE",
        help="The spec, as TOML or a workbook. Default: DATA's spec sheets.",
    ),
]
Inputs = Annotated[list[str] | None, typer.Option(metavar="A,B", help="Columns that are inputs.")]
Properties = Annotated[
    list[str] | None,
    typer.Option(
        metavar="X,Y", help="Columns that are results. With --inputs, all others are ignored."
    ),
]
Ignore = Annotated[list[str] | None, typer.Option(metavar="A,B", help="Columns to leave out.")]
Catalogue = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Your own ingredients and properties, as TOML.")
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="A text file's code page, such as cp1251.")
]
Model = Annotated[str, typer.Option(metavar="NAME", help="The model: gp.")]
Seed = Annotated[int, typer.Option(metavar="N", help="Same seed, same answer.")]
KeepSuspects = Annotated[
    bool,
    typer.Option(
        "--keep-suspects", help="Learn from values that look like a slipped decimal point."
    ),
]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Where to write. Default: a new folder.")
]
Overwrite = Annotated[
    bool, typer.Option("--overwrite", help="Replace earlier results in the folder.")
]
Json = Annotated[
    bool, typer.Option("--json", help="Print one JSON object; write files only with --out.")
]


def run() -> None:
    """The program's entry point."""
    # Collecting garbage while the libraries load, and again at exit, takes a tenth of a short run.
    gc.set_threshold(500_000)
    try:
        app(prog_name="gumstock")
    finally:
        gc.freeze()


def _show_version(asked: bool) -> None:
    if asked:
        print(f"gumstock {gumstock.__version__}")
        raise typer.Exit


@app.callback()
def main(
    _: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """From a rubber lab's own sheet to the recipes to mix next.

    To start: gumstock example synthetic-lab demo
    """
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # "tan δ" must not crash a Windows console
            stream.reconfigure(errors="replace")


@app.command()
def example(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="tyre-tread (a real study) or synthetic-lab.")
    ],
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Write a bundled example to start from."""
    with _clear_errors():
        paths = gumstock.example(name, folder, overwrite)
    from gumstock.cli.show import show_example

    show_example(paths, json)


@app.command()
def check(
    data: Data,
    spec: SpecFile = None,
    inputs: Inputs = None,
    properties: Properties = None,
    ignore: Ignore = None,
    catalogue: Catalogue = None,
    encoding: Encoding = None,
    model: Annotated[str | None, typer.Option(hidden=True)] = None,
    seed: Annotated[int | None, typer.Option(hidden=True)] = None,
    out: Out = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Show how the sheet was read, and what looks wrong in it."""
    if model is not None or seed is not None:
        print("check fits no model, so --model and --seed change nothing.", file=sys.stderr)
    options = _read_options(inputs, properties, ignore, catalogue, encoding)
    _answer("check", lambda _: gumstock.check(data, spec, **options), out, overwrite, json)


@app.command()
def suggest(
    data: Data,
    spec: SpecFile = None,
    batch: Annotated[
        int | None,
        typer.Option(metavar="N", help="How many recipes. Default: 4, or all candidates."),
    ] = None,
    candidates: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Rank these recipes instead of searching.")
    ] = None,
    near: Annotated[
        str | None, typer.Option(metavar="ID", help="Change this recipe as little as possible.")
    ] = None,
    inputs: Inputs = None,
    properties: Properties = None,
    ignore: Ignore = None,
    catalogue: Catalogue = None,
    encoding: Encoding = None,
    model: Model = "gp",
    seed: Seed = 0,
    keep_suspects: KeepSuspects = False,
    out: Out = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """The recipes to mix next, and the chance that each meets the spec."""
    options = _read_options(inputs, properties, ignore, catalogue, encoding)

    def compute(progress: "Progress | None") -> "Suggestion":
        return gumstock.suggest(
            data, spec, batch=batch, candidates=candidates, near=near, model=model, seed=seed,
            keep_suspects=keep_suspects, progress=progress, **options,
        )  # fmt: skip

    _answer("suggest", compute, out, overwrite, json)


@app.command()
def predict(
    data: Data,
    new: Annotated[Path, typer.Argument(metavar="NEW", help="The recipes to predict.")],
    spec: SpecFile = None,
    inputs: Inputs = None,
    properties: Properties = None,
    ignore: Ignore = None,
    catalogue: Catalogue = None,
    encoding: Encoding = None,
    model: Model = "gp",
    seed: Seed = 0,
    keep_suspects: KeepSuspects = False,
    out: Out = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """The properties of new recipes, with 95% intervals."""
    options = _read_options(inputs, properties, ignore, catalogue, encoding)

    def compute(progress: "Progress | None") -> "Prediction":
        return gumstock.predict(
            data,
            new,
            spec,
            model=model,
            seed=seed,
            keep_suspects=keep_suspects,
            progress=progress,
            **options,
        )

    _answer("predict", compute, out, overwrite, json)


def _read_options(
    inputs: list[str] | None,
    properties: list[str] | None,
    ignore: list[str] | None,
    catalogue: Path | None,
    encoding: str | None,
) -> "ReadOptions":
    def joined(repeats: list[str] | None) -> str | None:
        return ",".join(repeats) if repeats else None

    return {
        "inputs": joined(inputs),
        "properties": joined(properties),
        "ignore": joined(ignore),
        "catalogue": catalogue,
        "encoding": encoding,
    }


@contextmanager
def _clear_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise typer.Exit(2) from None


def _answer(
    command: str,
    compute: Callable[["Progress | None"], "Check | Prediction | Suggestion"],
    out: Path | None,
    overwrite: bool,
    json: bool,
) -> None:
    from gumstock.api.saving import new_folder

    with _clear_errors():
        if overwrite and out is None:
            raise InputError("--overwrite needs --out: without it, results go to a new folder.")
        if json:
            answer = compute(None)
            if out is not None:
                answer.save(out, overwrite)
            print(answer.to_json())
            return
        from gumstock.cli.show import progress_bar, show

        with progress_bar() as progress:
            answer = compute(progress)
        show(answer, answer.save(out or new_folder(command), overwrite))
