import gc
import os
import random

import pytest
from hypothesis import HealthCheck, settings

# As the command does, to save time.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(100_000)

_COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=100, derandomize=True, **_COMMON)
settings.register_profile("fuzz", max_examples=20_000, **_COMMON)
settings.load_profile("fuzz" if os.environ.get("UCBOT_FUZZ") else "quick")


@pytest.fixture(autouse=True)
def seeded():
    """An Experiment that is given no seed draws one from `random`."""
    random.seed(1)
