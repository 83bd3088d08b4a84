import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# Seeded and quick by default; `pytest --hypothesis-profile=long` explores afresh.
settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile(
    "long", settings.get_profile("quick"), derandomize=False, max_examples=2000
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets, which are not part of the repository."""
    if not os.environ.get("PYKNN_DATA"):
        pytest.skip("needs the real data sets: set PYKNN_DATA to their folder")
    return Path(os.environ["PYKNN_DATA"]).resolve()
