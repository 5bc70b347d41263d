"""Every example in the README and the docs runs as it is printed."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from gumstock.cli.main import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_and_links_lead_somewhere(page):
    content, names = page.read_text(encoding="utf-8"), {}
    for language, file, block in re.findall(
        r'```(\w+)(?: title="(.*?)")?\n(.*?)```', content, re.S
    ):
        if file:
            Path(file).write_text(block, encoding="utf-8")
        elif language == "python":
            exec(block, names)
        elif language == "sh":
            for command in re.findall(r"^gumstock (.*)", block, re.M):
                result = CliRunner().invoke(app, shlex.split(command, comments=True))
                assert result.exit_code == 0, f"{command}\n{result.output}"
    for link in re.findall(r"\]\((?!http)([^)#]+)", content):
        assert (page.parent / link).exists(), link
