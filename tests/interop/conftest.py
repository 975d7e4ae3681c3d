import os
import sys
import zlib
from pathlib import Path

import numpy as np
import pytest

pytest.register_assert_rewrite("support")
# The Python package, from the same build as the program.
sys.path.append(str(Path(os.environ.get("TENSORGLASS_CLI", "bin/program")).parents[1] / "python"))

SEED = int(os.environ.get("INTEROP_SEED", "0"))


def pytest_report_header() -> str:
    return f"INTEROP_SEED={SEED}"


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    """Seeded by the test's name, so that a test sees the same values when it runs alone."""
    return np.random.default_rng([SEED, zlib.crc32(request.node.name.encode())])
