import pytest

from tests.app.served import CHROMIUM, served

# Far more than anything takes, as the machine may be busy.
PATIENCE_MS = 60_000


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One app for all the tests. Its folder has a neighbour that it must never touch."""
    base = tmp_path_factory.mktemp("app")
    (base / "secret.csv").write_text("a,y\n1,31337\n2,31338\n3,31339\n")
    (base / "studies").mkdir()
    with served(base / "studies", base / "state") as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    from playwright import sync_api as playwright

    playwright.expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        launched = driver.chromium.launch(executable_path=CHROMIUM, args=["--enable-unsafe-swiftshader"])
        context = launched.new_context(viewport={"width": 1366, "height": 768})
        context.set_default_timeout(PATIENCE_MS)
        yield context
        launched.close()


@pytest.fixture
def page(browser, server):
    """A tab on the first screen. It must meet no script error, and ask for nothing from elsewhere."""
    tab = browser.new_page()
    faults = []
    home = f"http://127.0.0.1:{server.port}/"
    tab.on("pageerror", lambda error: faults.append(str(error)))
    tab.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    tab.on("request", lambda request: request.url.startswith((home, "blob:", "data:")) or faults.append(request.url))
    tab.goto(server.address)
    tab.wait_for_selector("#screen-start")
    yield tab
    for opened in browser.pages:
        opened.close()
    assert faults == []
