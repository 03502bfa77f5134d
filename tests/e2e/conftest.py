import pytest
from support import DATA


@pytest.fixture
def data():
    """The folder of real inputs, which is not part of the repository."""
    if DATA is None:
        pytest.skip("ANEMO_TEST_DATA is not set")
    return DATA
