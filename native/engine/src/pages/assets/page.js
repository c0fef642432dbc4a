// Search, paging, keys, copying and the theme. The page is whole without this script, which never writes markup.
"use strict";

const search = document.getElementById("search");

/** An element with `data-list`. Its children are its items, and it shows that many of them at first. */
class List {
  constructor(element) {
    this.element = element;
    this.firstPage = Number(element.dataset.list);
    this.items = Array.from(element.children, (child) => new Item(child));
    this.more = Object.assign(document.createElement("button"), { type: "button", className: "more" });
    this.more.addEventListener("click", () => this.showMore());
    element.after(this.more);
  }

  /** Keeps the items that hold every word, and returns the number of matches. */
  filter(words) {
    const counts = this.items.map((item) => item.filter(words));
    this.matching = this.items.filter((_, index) => counts[index] > 0);
    this.show(this.firstPage);
    return counts.reduce((sum, count) => sum + count, 0);
  }

  show(limit) {
    this.limit = limit;
    const shown = new Set(this.matching.slice(0, limit));
    for (const item of this.items) item.element.toggleAttribute("hidden", !shown.has(item));
    const rest = this.matching.length - shown.size;
    this.more.hidden = rest === 0;
    this.more.textContent = `Show more (${rest.toLocaleString("en")} left)`;
  }

  showMore() {
    const { element } = this.matching[this.limit];
    this.show(this.limit * 5);
    (element.matches("[data-stop]") ? element : element.querySelector("[data-stop]")).focus();
  }
}

/** A row, or a card with a list of its own. */
class Item {
  constructor(element) {
    this.element = element;
    const inner = element.querySelector("[data-list]");
    const parts = inner ? Array.from(element.children).filter((child) => !child.contains(inner)) : [element];
    this.text = parts.map((part) => part.textContent).join(" ").toLowerCase();
    this.list = inner && new List(inner);
  }

  filter(words) {
    const rows = this.list?.filter(words) ?? 0;
    const fold = this.list?.element.closest("details");
    if (fold) fold.open = rows > 0 && words.length > 0;
    if (rows > 0) return rows;
    if (!words.every((word) => this.text.includes(word))) return 0;
    this.list?.filter([]);
    return 1;
  }
}

const lists = Array.from(document.querySelectorAll("section > [data-list]"), (element) => new List(element));

function applySearch() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  let total = 0;
  for (const list of lists) {
    const matches = list.filter(words);
    list.element.parentElement.hidden = matches === 0;
    total += matches;
  }
  const summary = total === 1 ? "1 match" : `${total.toLocaleString("en")} matches`;
  document.getElementById("matches").textContent = words.length > 0 ? summary : "";
}

/** A link may point at a cause beyond the first page. */
function revealTarget() {
  const target = document.getElementById(location.hash.slice(1));
  for (const list of lists) {
    const index = list.matching.findIndex((item) => item.element === target);
    if (index < list.limit) continue;
    list.show(index + 1);
    target.scrollIntoView();
  }
}

function moveFocus(step) {
  const stops = Array.from(document.querySelectorAll("[data-stop]")).filter((stop) => stop.checkVisibility());
  const current = stops.indexOf(document.activeElement.closest("[data-stop]"));
  const next = stops[current < 0 ? 0 : current + step];
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: next.matches(".card") ? "start" : "nearest" });
}

function clearSearch() {
  if (search.value === "") return;
  search.value = "";
  applySearch();
}

async function copy(button) {
  // Browsers offer the clipboard to files and to https only. Elsewhere the selection is ready for Ctrl-C.
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command);
  const copied = await navigator.clipboard?.writeText(command.textContent).then(() => true, () => false);
  button.textContent = copied ? "Copied" : "Selected";
  setTimeout(() => (button.textContent = "Copy"), 1500);
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = dark ? "light" : "dark";
}

// A timeline that is wider than the window opens where the two runs part.
function showWhatMoved(timeline) {
  const cell = timeline.querySelector(".held, .moved")?.closest("td");
  if (cell) timeline.scrollLeft = cell.offsetLeft - timeline.clientWidth / 3;
}

const pageKeys = { "/": () => search.focus(), j: () => moveFocus(1), k: () => moveFocus(-1), Escape: clearSearch };
const searchKeys = { Enter: () => moveFocus(1), Escape: () => (clearSearch(), search.blur()) };

addEventListener("keydown", (event) => {
  const action = (event.target === search ? searchKeys : pageKeys)[event.key];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});
addEventListener("click", ({ target }) => target.matches("[data-copy]") && copy(target));
addEventListener("hashchange", revealTarget);
search.addEventListener("input", applySearch);
document.getElementById("theme").addEventListener("click", switchTheme);

for (const id of ["tools", "keys"]) document.getElementById(id).hidden = false;
document.querySelectorAll(".timeline").forEach(showWhatMoved);
applySearch();
revealTarget();
