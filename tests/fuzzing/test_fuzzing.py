"""A short, seeded run of the fuzzer. `make fuzz` makes a long one under the sanitisers."""

from itertools import islice

import pytest

from fuzzing.runs import attempt, runs
from fuzzing.targets import all_targets

MUTANTS = 300
# A mutant that opens or runs a whole model takes several times as long.
MODEL_MUTANTS = 75


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.posix
def test_a_damaged_file_is_refused_or_works(tmp_path, caplog):
    caplog.set_level("ERROR", "chiasm")
    for name, target in all_targets(tmp_path).items():
        assert attempt(target, target.seeds[0]) is None, name
        count = MODEL_MUTANTS if name.startswith(("model-", "markup")) else MUTANTS
        accepted = list(islice(runs(target, 0), count))
        assert not all(accepted), f"{name}: no damage was noticed"
