import pytest
from hypothesis import HealthCheck, settings

# No deadline: the first example of a test may wait for a kernel to compile.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Each output leaves a receipt in the cache, which must not be the developer's."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("RULELAB_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
