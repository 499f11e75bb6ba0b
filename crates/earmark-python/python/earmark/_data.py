"""Labs as arrays."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _earmark
from ._checks import instance, whole
from ._errors import UsageError
from ._files import Head, PathLike, log

if TYPE_CHECKING:
    from ._equaliser import Equaliser


class Data:
    """The arrays of an export, as read-only attributes. Right ears are mirrored.

    `magnitude_db` is [ear, direction, bin] and `covered` [ear, direction]. Each ear has a `setup`,
    which is its lab, a `subject`, `side`, `person` and `fold`. People and folds are numbered within
    one `load`, so load together what you train or audit together. A pickled copy keeps the arrays alone.
    """

    magnitude_db: NDArray[np.float32]
    covered: NDArray[np.bool_]
    frequency_hz: NDArray[np.float64]
    azimuth_deg: NDArray[np.float64]
    elevation_deg: NDArray[np.float64]
    setup: NDArray[np.str_]
    subject: NDArray[np.str_]
    dataset: NDArray[np.str_]
    subject_id: NDArray[np.str_]
    side: NDArray[np.str_]
    person: NDArray[np.int64]
    fold: NDArray[np.int64]
    fitted_on: NDArray[np.bool_]
    _features: _earmark.Features

    def __init__(self, features: _earmark.Features) -> None:
        for name, values in features.arrays().items():
            self.__dict__[name] = np.asarray(values)
            self.__dict__[name].flags.writeable = False
        self.__dict__["_features"] = features

    def __getattr__(self, name: str) -> Any:
        if name == "_features":
            raise UsageError("a pickled Data holds only its arrays; load the labs again")
        raise AttributeError(f"this Data has no array {name!r}, only {', '.join(self.__getstate__())}")

    def __copy__(self) -> Data:
        return self

    def __deepcopy__(self, memo: object) -> Data:
        return self

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("Data is read-only; an equaliser's `transform_levels` takes any array")

    def __getstate__(self) -> dict[str, Any]:
        return {name: values for name, values in self.__dict__.items() if name != "_features"}

    def __len__(self) -> int:
        return len(self.person)

    def __repr__(self) -> str:
        ears, directions, bins = self.magnitude_db.shape
        labs = ", ".join(dict.fromkeys(self.setup))
        return f"<earmark.Data: {ears} ears, {directions} directions and {bins} bins, from {labs}>"

    def select(self, ears: ArrayLike) -> Data:
        """Keep the ears where a mask is true: whole subjects, or the same one ear of each."""
        mask = np.asarray(ears)
        if mask.dtype != bool or mask.shape != (len(self),):
            raise UsageError(f"expected {len(self)} booleans, found {mask.dtype} of {mask.shape}")
        return Data(self._features.select(mask.tolist()))


def load(
    labs: PathLike | Iterable[PathLike] | Mapping[str, Mapping[str, Head]],
    *,
    grid: int | PathLike | Equaliser | None = None,
    directions: Literal["horizontal", "shared"] | Iterable[tuple[float, float]] = "horizontal",
    tolerance_deg: float = 2.0,
    rate_hz: float | None = None,
    taps: int | None = None,
    band_hz: tuple[float, float] = (187.0, 18_000.0),
    side: Literal["both", "left", "right"] = "both",
    subjects: int | None = None,
    folds: int = 5,
    seed: int = 0,
    paper: bool = False,
    linear: bool = False,
    responses: bool = False,
    radius_m: float | None = None,
    registry: PathLike | None = None,
    skip_bad_files: bool = False,
) -> Data:
    """Harmonise labs as `earmark features` does, and deal their people to folds.

    `labs` is one folder of SOFA files for each lab, or `{lab: {subject: Head}}`. `grid` interpolates
    everyone to a number of even directions, to those of a SOFA file, or to an equaliser's grid, rate
    and length. Without it, `directions` chooses among the measured ones; list them as (azimuth,
    elevation). Files that were mended or left out are logged to the logger "earmark".
    """
    from ._equaliser import Equaliser

    if isinstance(grid, Equaliser) and (rate_hz or taps):
        raise UsageError("an equaliser has its own rate and length; drop rate_hz and taps")
    if grid is not None and directions != "horizontal":
        raise UsageError("give a grid or directions, not both")
    if side not in ("both", "left", "right"):
        raise UsageError(f"expected the side both, left or right, found {side!r}")
    is_size = grid is not None and not isinstance(grid, str | os.PathLike | Equaliser)
    grid_size = whole("grid", grid, 1, _earmark.MOST_GRID_DIRECTIONS) if is_size else None
    options = {
        "grid_size": grid_size,
        "grid_file": None if grid_size or isinstance(grid, Equaliser) else grid,
        "directions": directions
        if isinstance(directions, str)
        else ",".join(f"{azimuth}:{elevation}" for azimuth, elevation in directions),
        "tolerance_deg": tolerance_deg,
        "rate_hz": rate_hz,
        "taps": None if taps is None else whole("taps", taps, 1),
        "band_hz": tuple(band_hz),
        "subjects": None if subjects is None else whole("subjects", subjects, 1),
        "folds": whole("folds", folds, 1),
        "seed": whole("seed", seed, 0),
        "paper": paper,
        "linear": linear,
        "responses": responses,
        "radius_m": radius_m,
        "registry": registry,
        "skip_bad_files": skip_bad_files,
    }
    folders: list[PathLike] = []
    heads = []
    if isinstance(labs, Mapping):
        expected = "a list of folders, or {lab: {subject: Head}}"
        for lab, people in labs.items():
            named = instance(people, Mapping, expected).items()  # type: ignore[type-abstract]
            heads.append(
                (str(lab), [(str(name), instance(head, Head, expected)._parts()) for name, head in named])
            )
    else:
        folders = [labs] if isinstance(labs, str | os.PathLike) else list(labs)
    settled = grid._fitted if isinstance(grid, Equaliser) else None
    features = _earmark.load(folders, heads, options, settled)
    for note in features.notes():
        log.warning("%s", note)
    data = Data(features)
    return data if side == "both" else data.select(data.side == side)
