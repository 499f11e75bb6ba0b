"""One person's responses, as arrays or as a SOFA file, and the public datasets."""

from __future__ import annotations

import logging
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _earmark
from ._checks import instance
from ._errors import InputError

PathLike = str | os.PathLike[str]
log = logging.getLogger("earmark")


@dataclass(frozen=True, eq=False)
class Head:
    """One person's impulse responses, as [direction, ear, tap] with the left ear first.

    An azimuth of 90 is to the left. `delay_samples` comes before each response, as [direction, ear].
    """

    responses: ArrayLike
    azimuth_deg: ArrayLike
    elevation_deg: ArrayLike
    rate_hz: float
    radius_m: ArrayLike = 1.0
    delay_samples: ArrayLike = 0.0

    def _parts(self) -> tuple[NDArray[np.float64], NDArray[np.float64], Any, float]:
        responses = np.asarray(self.responses, np.float64)
        if responses.ndim != 3 or responses.shape[1] != 2:
            raise InputError(f"expected responses of [direction, 2, tap], found {responses.shape}")

        def spread(name: str, shape: tuple[int, ...]) -> NDArray[np.float64]:
            values = np.asarray(getattr(self, name), np.float64)
            try:
                return np.broadcast_to(values, shape)
            except ValueError:
                raise InputError(f"expected {name} of {shape}, found {values.shape}") from None

        names = ("azimuth_deg", "elevation_deg", "radius_m")
        sources = np.stack([spread(name, responses.shape[:1]) for name in names], 1)
        if (np.abs(sources[:, 1]) > 90.001).any() or (sources[:, 2] <= 0).any():
            raise InputError("expected elevations from -90 to 90 degrees, and radii above 0 m")
        if len(sources) > 50 and 0 < np.abs(sources[:, :2]).max() <= 2 * np.pi:
            raise InputError("expected angles in degrees, but these look like radians")
        return (
            responses,
            spread("delay_samples", responses.shape[:2]),
            sources.tolist(),
            self.rate_hz,
        )


def read_sofa(path: PathLike, *, radius_m: float | None = None) -> Head:
    """Read and screen one file, at its farthest radius by default. What was mended is logged."""
    responses, delays, sources, rate_hz, notes = _earmark.read_sofa(path, radius_m)
    for note in notes:
        log.warning("%s: %s", path, note)
    azimuth_deg, elevation_deg, radii_m = np.transpose(sources)
    return Head(responses, azimuth_deg, elevation_deg, rate_hz, radii_m, delays)


def write_sofa(path: PathLike, head: Head) -> None:
    """Write a SimpleFreeFieldHRIR file. `path` keeps what it held until the new file is whole."""
    _earmark.write_sofa(path, instance(head, Head, "a path and then a Head")._parts())


def download(
    dataset: str,
    *,
    everyone: bool = False,
    cache: PathLike | None = None,
    mirror: str | None = None,
    registry: PathLike | None = None,
) -> Path:
    """Fetch what the cache lacks of a public dataset, and return its folder.

    It takes the 18 people that the paper needs, or `everyone`. The cache is the command's.
    """
    cache = cache or os.environ.get("EARMARK_CACHE") or None
    folder, stand_ins = _earmark.download(dataset, everyone, cache, mirror, registry)
    if stand_ins:
        log.warning("%s: %d files are unverified stand-ins", dataset, len(stand_ins))
    return folder
