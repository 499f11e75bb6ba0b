"""Carrying labs to one target, and back."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _earmark
from ._checks import instance
from ._data import Data
from ._errors import InputError, LeakWarning
from ._files import PathLike


class Equaliser:
    """Hides the lab and keeps the person. Make one with `fit` or `load`."""

    def __init__(self, fitted: _earmark.Equaliser) -> None:
        self._fitted = fitted

    @classmethod
    def fit(cls, data: Data, *, target: str | None = None) -> Equaliser:
        """Fit on everyone in `data`, so select the training people first.

        The target is the labs' average, or the lab that is named.
        """
        return cls(_earmark.Equaliser.fit(_features(data), target))

    @classmethod
    def load(cls, path: PathLike) -> Equaliser:
        """Read what `save` or `earmark equalise fit` wrote."""
        return cls(_earmark.Equaliser.read(path))

    def save(self, path: PathLike) -> None:
        """Write the file that the command line reads too."""
        self._fitted.write(path)

    def __reduce__(self) -> tuple[Any, tuple[bytes]]:
        return _from_bytes, (self._fitted.to_bytes(),)

    def __repr__(self) -> str:
        return f"<earmark.Equaliser for {', '.join(self.labs)}>"

    @property
    def labs(self) -> list[str]:
        """The labs that it knows."""
        return list(self.uncertainty_db)

    @property
    def uncertainty_db(self) -> dict[str, float | None]:
        """The standard error of each lab's correction."""
        return {name: error_db for name, _, error_db in self._fitted.setups()}

    def with_labs(self, data: Data) -> Equaliser:
        """Add labs of one person or more, loaded with `grid=self`. No other lab's results change."""
        return Equaliser(self._fitted.with_labs(_features(data)))

    def transform(self, data: Data) -> Data:
        """Equalise, and keep what is taken out as `ctf_db` and `remainder_db`.

        People whom it was fitted on get `fitted_on` and the fold -1. A `LeakWarning` says if they
        are mixed with others.
        """
        equalised = Data(self._fitted.transform(_features(data)))
        if equalised.fitted_on.any() and not equalised.fitted_on.all():
            count = f"{equalised.fitted_on.sum()} of these {len(equalised)} ears"
            text = f"the equaliser was fitted on {count}; test only where `fitted_on` is false"
            warnings.warn(text, LeakWarning, stacklevel=2)
        return equalised

    def inverse_transform(self, data: Data, *, into: str | None = None) -> Data:
        """Carry what `transform` gave exactly back to each ear's lab, or all `into` one lab.

        The labels stay, so `setup` still says where each ear was measured.
        """
        return Data(self._fitted.inverse_transform(_features(data), into))

    def transform_levels(
        self,
        levels_db: ArrayLike,
        lab: ArrayLike,
        side: ArrayLike = "left",
        *,
        band_hz: tuple[float, float] = (187.0, 18_000.0),
        covered: ArrayLike = True,
    ) -> NDArray[np.float32]:
        """Equalise bare [ear, direction, bin] levels on its grid, such as a model's predictions.

        `lab` and `side` are one name, or one for each ear, and `band_hz` is as in `load`. With
        measurements, pass their `covered` too, so that no guess counts.
        """
        return self._carry(levels_db, lab, side, band_hz, covered, is_inverse=False)

    def inverse_transform_levels(
        self,
        levels_db: ArrayLike,
        lab: ArrayLike,
        side: ArrayLike = "left",
        *,
        band_hz: tuple[float, float] = (187.0, 18_000.0),
    ) -> NDArray[np.float32]:
        """Carry equalised levels into a lab, with that lab's mean colouring. See `transform_levels`.

        Bare levels lack a person's own CTF and finest detail; only `inverse_transform` is exact.
        """
        return self._carry(levels_db, lab, side, band_hz, True, is_inverse=True)

    def _carry(
        self,
        levels_db: ArrayLike,
        lab: ArrayLike,
        side: ArrayLike,
        band_hz: tuple[float, float],
        covered: ArrayLike,
        is_inverse: bool,
    ) -> NDArray[np.float32]:
        levels = np.asarray(levels_db, np.float32)
        if levels.ndim != 3:
            raise InputError(f"expected levels of [ear, direction, bin], found {levels.shape}")
        for name, labels in ("lab", lab), ("side", side):
            if np.shape(labels) not in ((), levels.shape[:1]):
                raise InputError(f"expected one {name} or {len(levels)}, found {np.shape(labels)}")
        labs, sides = (np.broadcast_to(np.asarray(own, str), len(levels)) for own in (lab, side))
        if unknown := set(sides.tolist()) - {"left", "right"}:
            raise InputError(f"expected the sides left and right, found {unknown}")
        ears = list(zip(labs.tolist(), (sides == "right").tolist(), strict=True))
        if np.shape(covered) not in ((), levels.shape[1:2], levels.shape[:2]):
            raise InputError(f"expected covered of {levels.shape[:2]}, found {np.shape(covered)}")
        mask = np.broadcast_to(np.asarray(covered, bool), levels.shape[:2])
        return self._fitted.carry(levels, mask, ears, (band_hz[0], band_hz[1]), is_inverse)


def _features(data: Data) -> _earmark.Features:
    return instance(data, Data, "what `load` gives (`transform_levels` takes bare arrays)")._features


def _from_bytes(stored: bytes) -> Equaliser:
    return Equaliser(_earmark.Equaliser.from_bytes(stored))
