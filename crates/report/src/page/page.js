"use strict";
const [list, query, more, matches, rest] = ["rows", "query", "more", "matches", "rest"].map((id) => document.getElementById(id));
const STEP = 50;
let rows, found, shown = STEP;

// Every row as text. The report's writer has escaped all of it.
function allRows() {
  rows ??= [...list.children].map((row) => row.outerHTML)
    .concat(document.getElementById("older").textContent.split("<!---->").slice(1));
  return rows;
}

const headings = [];
function heading(row, index) {
  const entities = { "&lt;": "<", "&gt;": ">", "&quot;": '"', "&amp;": "&" };
  return (headings[index] ??= row.slice(0, row.indexOf("</summary>")).replace(/<[^>]*>/g, "")
    .replace(/&\w+;/g, (entity) => entities[entity] ?? " ").toLowerCase());
}

function count() {
  more.hidden = shown >= found.length;
  matches.textContent = `${Math.min(shown, found.length)} of ${found.length}`;
}

function filter() {
  const words = query.value.toLowerCase().split(/\s+/).filter(Boolean);
  found = allRows().filter((row, index) => words.every((word) => heading(row, index).includes(word)));
  shown = STEP;
  list.innerHTML = found.slice(0, shown).join("");
  count();
}

// Opens the line that the address names, bringing it out of the older rows if need be.
function reveal() {
  const id = location.hash.slice(1);
  if (!/^l-[0-9a-f]+$/.test(id)) return;
  if (!document.getElementById(id)) {
    query.value = id.slice(2);
    filter();
  }
  const line = document.getElementById(id);
  if (!line) return rest && location.replace(rest.href + location.hash);
  line.open = true;
  line.scrollIntoView();
}

if (list) {
  found = allRows();
  count();
  query.parentElement.hidden = false;
  query.addEventListener("input", filter);
  more.addEventListener("click", () => {
    list.insertAdjacentHTML("beforeend", found.slice(shown, (shown += 4 * STEP)).join(""));
    count();
  });
  addEventListener("hashchange", reveal);
  reveal();
}

// Only the browser knows where the site is, so the commands that fetch from it are completed here.
for (const site of document.querySelectorAll(".site")) {
  site.textContent = new URL(".", location).href.replaceAll("'", "%27");
  site.parentElement.hidden = false;
}
