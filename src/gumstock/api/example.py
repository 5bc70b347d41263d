"""`example`: a bundled example to start from."""

from pathlib import Path

from gumstock.api.saving import write_files
from gumstock.errors import InputError
from gumstock.examples.files import EXAMPLES
from gumstock.tables.files import FilePath
from gumstock.tables.names import name_key
from gumstock.wording import listed


def example(name: str, folder: FilePath, overwrite: bool = False) -> list[Path]:
    """Write an example's files, and return their paths: the data first, then the spec."""
    matches = [
        known
        for known in EXAMPLES
        if name and name_key(known).startswith(name_key(name).replace("tire", "tyre"))
    ]
    if len(matches) != 1:
        raise InputError(f"There is no example '{name}'. Choose {listed(EXAMPLES, last='or')}.")
    files = EXAMPLES[matches[0]]()
    written = write_files(folder, files, overwrite)
    return [written / file for file in files]
