"""Reads a site in Chromium on a phone: browser_site.py FOLDER ID HOSTILE_ID. Prints what it saw as JSON."""

import json
import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

site, claim, hostile = Path(sys.argv[1]).resolve().as_uri(), sys.argv[2], sys.argv[3]
seen = {"events": [], "overflow": [], "backgrounds": [], "clips": []}
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 360, "height": 700})
    page.set_default_timeout(120_000)
    page.on("dialog", lambda dialog: (seen["events"].append("dialog"), dialog.dismiss()))
    page.on("pageerror", lambda error: seen["events"].append(str(error)))
    page.on("console", lambda message: seen["events"].append(message.text))
    page.on("request", lambda request: request.url.startswith(site) or seen["events"].append(request.url))

    def note_overflow():
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        seen["overflow"].append(page.evaluate("document.documentElement.scrollWidth - innerWidth"))

    page.goto(f"{site}/index.html")
    note_overflow()
    page.click(f"#l-{claim}")
    page.wait_for_url(f"{site}/{claim}.html")
    note_overflow()
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        seen["backgrounds"].append(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    for choice in ("all", "better"):
        page.click(f".choices label:has([value={choice}])")
        seen["clips"].append(page.locator(".clip:visible h3 code").all_inner_texts())
    seen["commands"] = "\n".join(page.locator(".commands").all_inner_texts()[:2])

    page.goto(f"{site}/{hostile}.html")
    note_overflow()
    seen["hostile"] = page.inner_text("h1")
    browser.close()
print(json.dumps(seen))
