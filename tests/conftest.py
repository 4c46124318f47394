import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tfidf_store import ModelError, Store

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def public_data():
    """The folder of public samples and test collections, which the project does not ship."""
    folder = os.environ.get("TFIDF_STORE_TEST_DATA")
    if not folder:
        pytest.skip("set TFIDF_STORE_TEST_DATA to the folder of public samples")
    return Path(folder)


@pytest.fixture(scope="session")
def real_model():
    """The default model, downloaded if need be. CI sets the variable, so that there no test is skipped."""
    try:
        with Store(":memory:") as store:
            store.embed()
            return store.stats().model
    except ModelError as error:
        if os.environ.get("TFIDF_STORE_REQUIRE_MODEL"):
            raise
        pytest.skip(f"the real model cannot be had: {error}")
