from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias, final

import numpy as np
from numpy.typing import NDArray

__all__ = [
    "MOST_GRID_DIRECTIONS",
    "Audit",
    "Equaliser",
    "Features",
    "audit_features",
    "audit_rows",
    "download",
    "load",
    "read_sofa",
    "run_command",
    "write_page",
    "write_sofa",
]

MOST_GRID_DIRECTIONS: int

_Path: TypeAlias = str | PathLike[str]
_Doubles: TypeAlias = NDArray[np.float64]
_Head: TypeAlias = tuple[_Doubles, _Doubles, list[list[float]], float]

@final
class Features:
    def arrays(self) -> dict[str, NDArray[Any] | list[str]]: ...
    def notes(self) -> list[str]: ...
    def select(self, ears: Sequence[bool]) -> Features: ...

@final
class Equaliser:
    @staticmethod
    def fit(features: Features, target_lab: str | None) -> Equaliser: ...
    @staticmethod
    def read(path: _Path) -> Equaliser: ...
    @staticmethod
    def from_bytes(stored: bytes) -> Equaliser: ...
    def write(self, path: _Path) -> None: ...
    def to_bytes(self) -> bytes: ...
    def setups(self) -> list[tuple[str, int, float | None]]: ...
    def with_labs(self, features: Features) -> Equaliser: ...
    def transform(self, features: Features) -> Features: ...
    def inverse_transform(self, features: Features, into: str | None) -> Features: ...
    def carry(
        self,
        levels_db: NDArray[np.float32],
        covered: NDArray[np.bool_],
        ears: Sequence[tuple[str, bool]],
        band_hz: tuple[float, float],
        is_inverse: bool,
    ) -> NDArray[np.float32]: ...

@final
class Audit:
    def write(self, folder: _Path) -> None: ...
    def labs(self) -> list[str]: ...

def load(
    folders: Sequence[_Path],
    heads: Sequence[tuple[str, Sequence[tuple[str, _Head]]]],
    options: Mapping[str, object],
    equaliser: Equaliser | None,
) -> Features: ...
def audit_features(features: Features, folds: int, seed: int) -> tuple[dict[str, Any], Audit]: ...
def audit_rows(
    values: _Doubles, labs: Sequence[int], people: Sequence[int], folds: int, seed: int
) -> dict[str, Any]: ...
def read_sofa(
    path: _Path, radius_m: float | None
) -> tuple[_Doubles, _Doubles, list[list[float]], float, list[str]]: ...
def write_sofa(path: _Path, head: _Head) -> None: ...
def write_page(path: _Path, html: str) -> None: ...
def download(
    id: str, everyone: bool, cache: _Path | None, mirror: str | None, registry: _Path | None
) -> tuple[Path, list[str]]: ...
def run_command(arguments: Sequence[str]) -> int: ...
