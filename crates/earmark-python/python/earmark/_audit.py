"""Can the lab be named from these arrays?"""

from __future__ import annotations

from dataclasses import dataclass, field
from html import escape
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _earmark
from ._checks import whole
from ._data import Data
from ._errors import InputError, UsageError
from ._files import PathLike

VERDICTS = {
    True: "The labs can be told apart",
    False: "The labs were not shown to differ",
    None: "There is no verdict, as a lab has too few people or there is a leak",
}


@dataclass(frozen=True, eq=False)
class AuditResult:
    """What an audit found.

    `distinguishable` rests on a permutation test over people, and is None where no verdict can be
    given. `accuracy` is on unseen people, with its 95 % `interval`. `confusion` counts rows as
    [true lab, named lab], in the order of `labs`.
    """

    distinguishable: bool | None
    p_value: float | None
    accuracy: float
    interval: tuple[float, float]
    chance: float
    labs: list[str]
    confusion: NDArray[np.int64]
    _report: _earmark.Audit | None = field(default=None, repr=False)

    def __str__(self) -> str:
        low, high = self.interval
        test = "" if self.p_value is None else f" (permutation test, p = {self.p_value:.2g})"
        return (
            f"{VERDICTS[self.distinguishable]}{test}. A classifier names the lab {self.accuracy:.1%} "
            f"of the time ({low:.0%} to {high:.0%}), against {self.chance:.1%} by chance."
        )

    def _repr_html_(self) -> str:
        names = [f"<th>{escape(lab)}</th>" for lab in self.labs]
        rows = "".join(
            f"<tr>{name}{''.join(f'<td>{count}</td>' for count in counts)}</tr>"
            for name, counts in zip(names, self.confusion, strict=True)
        )
        return f"<p>{self}</p><table><tr><th>Lab, named as</th>{''.join(names)}</tr>{rows}</table>"

    def write(self, folder: PathLike) -> Path:
        """Write the report, and return its page: the whole one for a `Data`, a short one for rows."""
        if self._report is not None:
            self._report.write(folder)
            return Path(folder, "report.html")
        start = '<!doctype html><meta charset="utf-8"><title>earmark audit</title>'
        _earmark.write_page(Path(folder, "rows.html"), start + self._repr_html_())
        return Path(folder, "rows.html")


def audit(
    rows: Data | ArrayLike,
    lab: ArrayLike | None = None,
    person: ArrayLike | None = None,
    *,
    folds: int = 5,
    seed: int = 0,
) -> AuditResult:
    """Audit what `load` gave, as `earmark audit` does, or any array with a lab and a person a row.

    Rows may come in any order and balance, and have any further axes. Equal labels are one person,
    in whichever lab, and no fold splits them.
    """
    folds, seed = whole("folds", folds, 2), whole("seed", seed, 0)
    if isinstance(rows, Data):
        if lab is not None or person is not None:
            raise UsageError("a Data has its own labels; to use others, pass its `magnitude_db`")
        found, report = _earmark.audit_features(rows._features, folds, seed)
        return AuditResult(
            **found | {"confusion": np.array(found["confusion"])},
            labs=report.labs(),
            _report=report,
        )
    values = np.atleast_1d(np.asarray(rows, np.float64))
    if values.size == 0 or not np.isfinite(values).all():
        raise InputError("expected finite rows, found NaN, infinity or nothing")
    labs, lab_numbers = _numbered("lab", lab, len(values))
    _, people = _numbered("person", person, len(values))
    found = _earmark.audit_rows(values.reshape(len(values), -1), lab_numbers, people, folds, seed)
    return AuditResult(**found | {"confusion": np.array(found["confusion"])}, labs=labs)


def _numbered(name: str, labels: ArrayLike | None, rows: int) -> tuple[list[str], list[int]]:
    given = np.asarray(labels)
    if given.shape != (rows,):
        raise InputError(f"expected a {name} for each of {rows} rows, found the shape {given.shape}")
    if any(label is None or label != label for label in given.tolist()):
        raise InputError(f"some rows have no {name}, but None or NaN")
    names, numbers = np.unique(given, return_inverse=True)
    return [str(own) for own in names], numbers.tolist()
