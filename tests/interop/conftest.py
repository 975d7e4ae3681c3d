import os
import zlib

import numpy as np
import pytest

pytest.register_assert_rewrite("support")

SEED = int(os.environ.get("INTEROP_SEED", "0"))


def pytest_report_header() -> str:
    return f"INTEROP_SEED={SEED}"


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    """Seeded by the test's name, so that a test sees the same values when it runs alone."""
    return np.random.default_rng([SEED, zlib.crc32(request.node.name.encode())])
