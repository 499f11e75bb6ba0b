import subprocess
import sys

import earmark
import pytest


@pytest.fixture(scope="session")
def command():
    def run(*arguments):
        words = [sys.executable, "-m", "earmark", "-q", *map(str, arguments)]
        return subprocess.run(words, capture_output=True, text=True)

    return run


@pytest.fixture(scope="session")
def folders(tmp_path_factory, command):
    """Three simulated labs of 15 people, in a folder named labs."""
    out = tmp_path_factory.mktemp("all")
    assert command("simulate", "--subjects", 15, "--out", out).returncode == 0
    labs = tmp_path_factory.mktemp("some") / "labs"
    labs.mkdir()
    chosen = sorted(lab for lab in out.iterdir() if not lab.name.startswith("."))[:3]
    return [lab.rename(labs / lab.name) for lab in chosen]


@pytest.fixture(scope="session")
def data(folders):
    return earmark.load(folders, grid=40)


@pytest.fixture(scope="session")
def equaliser(data):
    return earmark.Equaliser.fit(data.select(data.fold != 0))
