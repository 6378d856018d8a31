import pytest

from tests.portal.graph.projects import shop, sprawl
from tests.portal.graph.viewing import Viewer


@pytest.fixture(scope="session")
def graph_site(make_site):
    return make_site(shop())


@pytest.fixture(scope="session")
def sprawling_site(make_site):
    return make_site(sprawl())


@pytest.fixture
def viewer(page, graph_site):
    return Viewer(page, graph_site)


@pytest.fixture(scope="module")
def scripts(browser, graph_site):
    """A page with the graph's scripts loaded, for tests that call them directly."""
    page = browser.new_page()
    yield Viewer(page, graph_site).open().page
    page.close()
