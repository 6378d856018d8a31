import pytest

from tests.warehouses.venues import project_on


def _fixture(venue):
    @pytest.fixture(name=venue)
    def project(request, tmp_path):
        with project_on(venue, request, tmp_path) as sandbox:
            yield sandbox

    return project


postgres, oceanbase, redshift, oracle = map(_fixture, ("postgres", "oceanbase", "redshift", "oracle"))
