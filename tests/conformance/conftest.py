"""Every test here runs on every warehouse that has what it `needs`."""

import pytest

from tests.warehouses.venues import OWN_PROFILE, TYPES, has, project_on


@pytest.fixture(params=["own"] if OWN_PROFILE else list(TYPES))
def project(request, tmp_path):
    with project_on(request.param, request, tmp_path) as sandbox:
        yield sandbox


def pytest_collection_modifyitems(items):
    items[:] = [
        item
        for item in items
        if all(has(item.callspec.params["project"], *mark.args) for mark in item.iter_markers("needs"))
    ]
