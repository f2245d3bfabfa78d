"""Learn a synchronous grammar from parallel text, and translate by parsing with it.

The public API is the names in `__init__.pyi`; everything else in the package is private. They are
imported on first use, so that a command loads only what it needs.
"""

import lazy_loader

from chiasm.base import notebook as _notebook

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

_notebook.tree_svg = lambda derivation: __getattr__("draw_tree")(derivation).render("svg")
