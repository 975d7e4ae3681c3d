"""The one exception of our own."""


class Error(Exception):
    """A fault of a source, of the window or of the machine, in the command line's words."""

    __module__ = "tensorglass"
