"""The hook through which a derivation shows itself in a notebook.

Drawing is the job of `view`, which imports the decoder, so the decoder cannot import it back. The
top of the package fills the hook in.
"""

from collections.abc import Callable
from typing import Any

tree_svg: Callable[[Any], str]
