import pytest

from selftrust.bench.report import render
from tests.bench.browser import browser, visit  # noqa: F401
from tests.bench.report.results import campaign, hostile, security_grid

pytestmark = pytest.mark.services

_PLOTS = """return [...document.querySelectorAll("svg[role=img]")].map(plot => {
    const box = plot.getBoundingClientRect();
    return [box.width, box.height, plot.getBBox().width];
})"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "report.html"
    path.write_text(render(hostile() + campaign(security_grid(), number=2)), encoding="utf-8")
    return path


@pytest.mark.parametrize("width", [1280, 390])
def test_the_page_runs_nothing_asks_for_nothing_and_shows_its_plots(browser, report, width):  # noqa: F811
    size = {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)
    assert visit(browser, report) == ([], [])
    assert browser.title == "Benchmark results · selftrust"
    assert browser.execute_script("return document.scripts.length + document.images.length") == 0
    assert browser.execute_script("return document.documentElement.scrollWidth") <= width
    plots = browser.execute_script(_PLOTS)
    assert len(plots) == 13
    assert all(wide > 250 and high > 50 and drawn > 200 for wide, high, drawn in plots)


def test_output_unfolds(browser, report):  # noqa: F811
    visit(browser, report)
    output = browser.find_element("tag name", "pre")
    assert not output.is_displayed()
    browser.find_element("tag name", "summary").click()
    assert output.text == "</pre><script>document.title='ran'</script>"


def test_the_policy_would_stop_a_script(browser, report, tmp_path):  # noqa: F811
    changed = tmp_path / "changed.html"
    script = b"<script>document.title = 'ran'</script>"
    changed.write_bytes(report.read_bytes().replace(b"<body>", b"<body>" + script))
    _, [message] = visit(browser, changed)
    assert "Content Security Policy" in message
    assert browser.title != "ran"
