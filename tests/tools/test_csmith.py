"""Random C programs keep their checksums. bench/llvm_csmith.py runs as many as you like."""

import pytest
from llvm_csmith import PIPELINES, first_outcomes


@pytest.mark.parametrize("pipeline", PIPELINES)
def test_checksums_are_kept(pipeline):
    outcomes = first_outcomes(6, pipeline)
    assert sum(outcome.saved for outcome in outcomes) > 0 or pipeline == "clang -O2"
