import pytest

from tests.dictionary.awkward import by_name, explained, write_awkward


@pytest.fixture(scope="session")
def target(tmp_path_factory):
    project = write_awkward(tmp_path_factory.mktemp("awkward"))
    project.api.docs_generate(build=True)
    return project.folder / "target"


@pytest.fixture(scope="session")
def dictionary(target):
    return explained(target)


@pytest.fixture(scope="session")
def named(dictionary):
    return by_name(dictionary)
