"""The suites that `tests/suites/run` starts. Each is left out of any other run."""

from pathlib import Path

import pytest

from tests.warehouses.venues import SUITE, project_on

collect_ignore = [
    path.parent.name for path in Path(__file__).parent.glob("*/venue.py") if path.parent.name != SUITE
]


@pytest.fixture
def project(request, tmp_path):
    with project_on(SUITE, request, tmp_path) as sandbox:
        yield sandbox
