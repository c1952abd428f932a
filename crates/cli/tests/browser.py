"""Uses a report in Chromium as a reader does: browser.py PAGE OLDEST_ID. Prints what it saw as JSON."""

import json
import shutil
import sys
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

url, oldest = Path(sys.argv[1]).resolve().as_uri(), sys.argv[2]
seen = {"events": []}
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 375, "height": 700})
    page.set_default_timeout(120_000)
    page.on("dialog", lambda dialog: (seen["events"].append("dialog"), dialog.dismiss()))
    page.on("pageerror", lambda error: seen["events"].append(str(error)))
    page.on("console", lambda message: seen["events"].append(message.text))
    page.on("request", lambda request: request.url.startswith(url.removesuffix("html")) or seen["events"].append(request.url))
    start = time.monotonic()
    page.goto(url)
    seen["load_seconds"] = time.monotonic() - start
    seen["elements"] = page.evaluate("document.querySelectorAll('*').length")

    page.evaluate("document.querySelectorAll('.card, .card details').forEach(card => card.open = true)")
    seen["text"] = page.inner_text("#claims")
    seen["captions"] = sorted(set(page.locator("figcaption:visible").all_inner_texts()))
    seen["injected"] = page.locator("img, script").count() - 1
    seen["phone_overflow"] = page.evaluate("document.documentElement.scrollWidth - innerWidth")
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        seen[scheme] = page.evaluate("getComputedStyle(document.body).backgroundColor")

    page.click("#more")
    seen["rows_after_more"] = page.locator("#rows > .row").count()
    page.fill("#query", "withdraws")
    seen["rows_after_filter"] = page.locator("#rows > .row").count()
    page.evaluate("id => { location.hash = 'l-' + id }", oldest)
    seen["oldest"] = page.inner_text(f"#l-{oldest}[open]")
    browser.close()
print(json.dumps(seen))
