from tests.search.conftest import store_of  # noqa: F401
