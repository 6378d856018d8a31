import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import sync_playwright

from catalog import Project
from catalog.api.docs import DocsOptions, make_portal
from tests.dictionary.awkward import write_awkward
from tests.portal.browsing import MODES, hosted
from tests.sandbox import copy_of_sample


@pytest.fixture(scope="session")
def browser():
    executable = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if executable is None:
        pytest.skip("needs Chromium: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def new_page(browser):
    """Opens a page with Playwright's context options. Any error in its console fails the test."""
    errors, contexts = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1360, "height": 900}, **options}))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda message: message.type == "error" and errors.append(message.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(params=MODES)
def mode(request):
    return request.param


@pytest.fixture(scope="session")
def make_site(tmp_path_factory):
    """Artifacts, and any `DocsOptions`, to a hosted `Site`."""
    with ExitStack() as servers:

        def make(artifacts, **options):
            target = tmp_path_factory.mktemp("target")
            make_portal(artifacts, DocsOptions(target_path=target, static=True, **options))
            return servers.enter_context(hosted(target))

        yield make


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The sample project, built and published by Catalog."""
    folder = copy_of_sample(tmp_path_factory.mktemp("sample"))
    Project(folder).docs_generate(build=True, static=True)
    with hosted(folder / "target") as site:
        yield site


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    project = write_awkward(tmp_path_factory.mktemp("awkward"))
    project.api.docs_generate(build=True, static=True)
    with hosted(project.folder / "target") as site:
        yield site
