"""Look at arrays, tensors and datasets from Python.

    import tensorglass as tg

    view = tg.show(x)             # in the window
    view.selection()              # what you picked there
    tg.snapshot(x)                # the same picture, without a display
    tg.open("model.gguf")["w"]    # a lazy array of any source

The window and the readers run in processes of their own, so this loads no library but NumPy.
"""

from __future__ import annotations

import importlib

# As typing.TYPE_CHECKING, whose import the commands on the PATH would have to wait for.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from ._error import Error
    from ._open import Array, Source, Table, open
    from ._show import Snapshot, View, show, snapshot

__all__ = ["Array", "Error", "Snapshot", "Source", "Table", "View", "open", "show", "snapshot"]

if not TYPE_CHECKING:
    _MODULES = {
        "Error": "._error",
        **dict.fromkeys(["Array", "Source", "Table", "open"], "._open"),
        **dict.fromkeys(["Snapshot", "View", "show", "snapshot"], "._show"),
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'tensorglass' has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(_MODULES[name], __name__), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
