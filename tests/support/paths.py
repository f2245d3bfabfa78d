from pathlib import Path

ROOT = Path(__file__).parents[2]
EXAMPLES, STORED = ROOT / "examples", ROOT / "tests/stored"
