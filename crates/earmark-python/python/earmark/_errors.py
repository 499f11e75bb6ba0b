"""One exception for each kind of failure."""


class Error(Exception):
    """Any failure of earmark."""


class UsageError(Error, ValueError):
    """Settings that cannot be met."""


class InputError(Error, ValueError):
    """Files or arrays that cannot be used."""


class OutputError(Error, OSError):
    """Output that cannot be written."""


class DownloadError(Error, OSError):
    """A dataset that could not be fetched whole."""


class LeakWarning(UserWarning):
    """People whom an equaliser was fitted on are mixed with people to test on."""
