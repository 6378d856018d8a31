import pytest

from catalog import Project, open_dictionary
from tests.lookups.asking import served
from tests.sandbox import copy_of_sample


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """The folder of the sample project, built and published, with its warehouse taken away."""
    folder = copy_of_sample(tmp_path_factory.mktemp("lookups"))
    assert Project(folder).docs_generate(build=True).success
    (folder / "retail.duckdb").rename(folder / "elsewhere.duckdb")
    return folder


@pytest.fixture(scope="session")
def dictionary(shop):
    return open_dictionary(shop)


@pytest.fixture(scope="session")
def http(shop):
    with served(shop) as client:
        yield client
