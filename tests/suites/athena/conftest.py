import pytest

from tests.suites.athena import venue
from tests.warehouses import servers


@pytest.fixture
def aws(request, project):
    return servers.shared(request.config, venue.cloud)
