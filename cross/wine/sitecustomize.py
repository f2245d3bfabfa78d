"""Wine 8 crashes in two parts of Windows that Python can do without."""

import _winapi
import sys

del _winapi.CopyFile2
sys.modules["_wmi"] = None
