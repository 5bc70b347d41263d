from pathlib import PureWindowsPath
from types import SimpleNamespace

import pytest

from gumstock.cli import terminal


@pytest.mark.parametrize(
    ("path", "typed"),
    [
        (r"C:\Prüfung\round-1\lab_2.xlsx", r"C:\Prüfung\round-1\lab_2.xlsx"),
        (r"my lab\lab.xlsx", r'"my lab\lab.xlsx"'),
        (r"R&D\lab.xlsx", r'"R&D\lab.xlsx"'),
        ("lab(2).xlsx", '"lab(2).xlsx"'),
    ],
)
def test_a_path_is_quoted_as_a_windows_shell_needs(monkeypatch, path, typed):
    monkeypatch.setattr(terminal, "sys", SimpleNamespace(platform="win32"))
    assert terminal.quoted(PureWindowsPath(path)) == typed
