"""Measures generated portals in Chromium: what a model's page weighs, and how fast search answers.

    python benchmarks/portal.py small/target/site large/target/site

Weight is every byte, uncompressed, that a page asks for by its load event, on a cold cache. A search is timed
from the input event to the painted results, over HTTP, in a fresh page whose dialog has just been opened.
Each time is a median. The dialog is opened after a pause, since Chromium keeps two cores busy for about 300 ms
after it makes a window, even for a blank page. Nothing of search is loaded until the dialog is opened.
"""

import argparse
import random
import shutil
from multiprocessing import Process, SimpleQueue
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser, sync_playwright

from catalog.portal.output.folder import made_files
from catalog.portal.server.app import serve

PAGES = 15
TRIALS = 5
# A word, a prefix, a typo, two words, initials, a word in most descriptions, a filter, and a question.
QUERIES = ["customer", "re", "custmoer", "net amount", "lsa", "recorded", "status layer:marts"]
QUERIES.append("What was the net amount of each customer's orders, by status and region?")

WEIGHT = """async () => {
  await document.fonts.ready;
  const fetched = [...performance.getEntriesByType("navigation"), ...performance.getEntriesByType("resource")];
  return fetched.reduce((bytes, each) => bytes + each.decodedBodySize, 0);
}"""
PAINTED = "await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));"
OPEN = f"""async () => {{
  const start = performance.now();
  document.querySelector("[data-open-search]").click();
  while (!document.querySelector("dialog option + option")) await new Promise((resolve) => setTimeout(resolve));
  {PAINTED}
  return performance.now() - start;
}}"""
SEARCH = f"""async (query) => {{
  const input = document.querySelector("dialog input");
  const status = document.querySelector("dialog [role=status]");
  const answered = new Promise((resolve) => new MutationObserver(resolve).observe(status, {{ childList: true }}));
  const start = performance.now();
  input.value = query;
  input.dispatchEvent(new Event("input"));
  await answered;
  {PAINTED}
  return [performance.now() - start, status.textContent];
}}"""


def weigh(browser: Browser, site: Path, url: str) -> None:
    models = sorted(site.glob("nodes/model.*.html"))
    weights = []
    for path in random.Random(1).sample(models, min(PAGES, len(models))):
        with browser.new_page() as page:
            page.goto(f"{url}nodes/{path.name}")
            weights.append(page.evaluate(WEIGHT) / 1000)
    print(f"{len(models):,} models: a page weighs {median(weights):.0f} kB (at most {max(weights):.0f} kB)")


def time_search(browser: Browser, url: str, pause: int) -> None:
    openings = []
    for query in QUERIES:
        first, again = [], []
        for _ in range(TRIALS):
            with browser.new_page() as page:
                page.goto(url)
                page.wait_for_timeout(pause)
                openings.append(page.evaluate(OPEN))
                elapsed, found = page.evaluate(SEARCH, query)
                first.append(elapsed)
                again.append(page.evaluate(SEARCH, query)[0])
        print(f"  {query:<20} {median(first):4.0f} ms, again {median(again):3.0f} ms   {found}")
    print(f"  opening the dialog   {median(openings):4.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("sites", type=Path, nargs="+", help="site folders that `catalog docs generate` wrote")
    parser.add_argument("--pause", type=int, default=400, help="milliseconds before the dialog is opened")
    options = parser.parse_args()
    for site in options.sites:
        made_files(site)  # refuses a folder that isn't a site, before anything waits on its server
        address: SimpleQueue[str] = SimpleQueue()
        server = Process(target=serve, args=(site, "127.0.0.1", 0, address.put), daemon=True)
        server.start()
        url = address.get()
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            weigh(browser, site, url)
            time_search(browser, url, options.pause)
        server.terminate()


if __name__ == "__main__":
    main()
