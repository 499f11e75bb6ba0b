"""Find out whether a model can tell HRTF labs apart, and remove what gives them away."""

from ._audit import AuditResult, audit
from ._data import Data, load
from ._equaliser import Equaliser
from ._errors import DownloadError, Error, InputError, LeakWarning, OutputError, UsageError
from ._files import Head, download, read_sofa, write_sofa

__all__ = [
    "AuditResult",
    "Data",
    "DownloadError",
    "Equaliser",
    "Error",
    "Head",
    "InputError",
    "LeakWarning",
    "OutputError",
    "UsageError",
    "audit",
    "download",
    "load",
    "read_sofa",
    "write_sofa",
]
