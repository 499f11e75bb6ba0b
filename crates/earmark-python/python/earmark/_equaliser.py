"""Carrying labs to one target, and back."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _earmark
from ._data import Data
from ._errors import InputError, LeakWarning
from ._files import PathLike


class Equaliser:
    """Hides the lab and keeps the person. Make one with `fit` or `load`."""

    def __init__(self, fitted: _earmark.Equaliser) -> None:
        self._fitted = fitted

    @classmethod
    def fit(cls, data: Data, *, target: str | None = None) -> "Equaliser":
        """Fit on everyone in `data`, so select the training people first.

        The target is the labs' average, or the lab that is named.
        """
        return cls(_earmark.Equaliser.fit(data._features, target))

    @classmethod
    def load(cls, path: PathLike) -> "Equaliser":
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

    def with_labs(self, data: Data) -> "Equaliser":
        """Add labs of one person or more, loaded with `grid=self`. No other lab's results change."""
        return Equaliser(self._fitted.with_labs(data._features))

    def transform(self, data: Data) -> Data:
        """Equalise, and keep what is taken out as `ctf_db` and `remainder_db`.

        People whom it was fitted on get `fitted_on` and the fold -1. A `LeakWarning` says if they
        are mixed with others.
        """
        equalised = Data(self._fitted.transform(data._features))
        if equalised.fitted_on.any() and not equalised.fitted_on.all():
            count = f"{equalised.fitted_on.sum()} of these {len(equalised)} ears"
            text = f"the equaliser was fitted on {count}; test only where `fitted_on` is false"
            warnings.warn(text, LeakWarning, stacklevel=2)
        return equalised

    def inverse_transform(self, data: Data, *, into: str | None = None) -> Data:
        """Carry what `transform` gave exactly back to each ear's lab, or all `into` one lab."""
        return Data(self._fitted.inverse_transform(data._features, into))

    def transform_levels(
        self,
        levels_db: ArrayLike,
        lab: ArrayLike,
        side: ArrayLike = "left",
        *,
        lowest_hz: float = 187.0,
    ) -> NDArray[np.float32]:
        """Equalise bare [ear, direction, bin] levels that cover its grid, as a model predicts them.

        `lab` and `side` are one name, or one for each ear. The bins are those from `lowest_hz` up.
        """
        return self._carry(levels_db, lab, side, lowest_hz, is_inverse=False)

    def inverse_transform_levels(
        self,
        levels_db: ArrayLike,
        lab: ArrayLike,
        side: ArrayLike = "left",
        *,
        lowest_hz: float = 187.0,
    ) -> NDArray[np.float32]:
        """Carry equalised levels into a lab, with that lab's mean colouring. See `transform_levels`."""
        return self._carry(levels_db, lab, side, lowest_hz, is_inverse=True)

    def _carry(
        self,
        levels_db: ArrayLike,
        lab: ArrayLike,
        side: ArrayLike,
        lowest_hz: float,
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
        return self._fitted.carry(levels, ears, lowest_hz, is_inverse)


def _from_bytes(stored: bytes) -> Equaliser:
    return Equaliser(_earmark.Equaliser.from_bytes(stored))
