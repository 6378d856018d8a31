"""Every test here runs on every warehouse that has what it `needs`."""

import pytest

from tests.warehouses.venues import VENUES, has, project_on, skip_if_beyond_the_stand_in


@pytest.fixture(params=VENUES)
def project(request, tmp_path):
    skip_if_beyond_the_stand_in(request.node)
    with project_on(request.param, request, tmp_path) as sandbox:
        yield sandbox


def pytest_collection_modifyitems(items):
    items[:] = [
        item
        for item in items
        if all(has(item.callspec.params["project"], *mark.args) for mark in item.iter_markers("needs"))
    ]
