// The organiser's view, which follows the study.
import { banner, button, element, part } from "./dom.js";
import { textBlock } from "./text.js";

const REFRESH_MS = 2000;
const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

const itemsShown = new Map();
let shown = "";
let stepsShown = "";

// Kept from one refresh to the next, so that a text stays unfolded and a picture is fetched once.
function itemParts({ item, label, preview }) {
  if (!itemsShown.has(item)) {
    const picture = preview ? [Object.assign(new Image(), { loading: "lazy", src: preview, alt: "" })] : [];
    const name = element("bdi", "", label);
    const { heading, below } = label === item ? { heading: name, below: [] } : foldedText(name, item);
    itemsShown.set(item, { cell: element("td", "item", ...picture, heading), below });
  }
  return itemsShown.get(item);
}

// The whole text has a row to itself, since a column on a phone is too narrow for it.
function foldedText(name, text) {
  const whole = element("tr", "whole", Object.assign(element("td", "", textBlock(text)), { colSpan: 4 }));
  const flip = () => {
    whole.hidden = !whole.hidden;
    heading.ariaExpanded = String(!whole.hidden);
  };
  const heading = button("unfold", null, flip, name);
  flip();
  return { heading, below: [whole] };
}

// A right-to-left label is set apart, or it would turn round the "a > b" that it stands in.
function sentence(tag, text, labels) {
  const turning = labels.filter((label) => RIGHT_TO_LEFT.test(label)).sort((a, b) => b.length - a.length);
  if (!turning.length) return element(tag, "", text);
  const pattern = new RegExp(`(${turning.map((label) => label.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})`);
  return element(tag, "", ...text.split(pattern).map((piece, at) => (at % 2 ? element("bdi", "", piece) : piece)));
}

function range({ low, high }, size) {
  const isOpen = low === 1 && high === size;
  const span = element("span", isOpen ? "open" : "");
  span.style.marginLeft = `${(100 * (low - 1)) / size}%`;
  span.style.width = `${(100 * (high - low + 1)) / size}%`;
  const words = isOpen ? "any" : low === high ? `${low}` : `${low} to ${high}`;
  return element("div", "range", element("span", "", words), element("span", "track", span));
}

function rows(standing, size) {
  const { cell, below } = itemParts(standing);
  const row = element(
    "tr",
    "",
    element("td", "number", standing.place),
    cell,
    element("td", "certified", range(standing, size)),
    element("td", "number", standing.comparisons.toLocaleString("en")),
  );
  return [row, ...below];
}

function showStop(stop) {
  part("stop").hidden = !stop;
  if (!stop) return;
  banner("stop-title", `${stop.title}.`);
  banner("stop-reason", stop.reason);
}

function stepBox({ sentence: words, command }) {
  const code = Object.assign(element("code", "command", command), { dir: "ltr" });
  const copy = button("copy", null, () => copyCommand(code, copy), "Copy");
  return element("section", "step", element("p", "", words), code, copy);
}

// Plain HTTP beyond this computer has no clipboard, so the command is selected too.
async function copyCommand(code, copy) {
  getSelection().selectAllChildren(code);
  try {
    await navigator.clipboard.writeText(code.textContent);
    copy.textContent = "Copied";
  } catch {
    copy.textContent = "Selected";
  }
}

// Made anew only when they change, or a command would lose its selection before it is copied.
function showSteps(steps) {
  if (JSON.stringify(steps) === stepsShown) return;
  stepsShown = JSON.stringify(steps);
  part("steps").replaceChildren(...steps.map(stepBox));
}

function show(state) {
  const labels = state.places.map((standing) => standing.label);
  showStop(state.stop);
  showSteps(state.steps);
  part("prompt").textContent = state.prompt;
  part("progress").textContent = `${state.progress}.`;
  part("judges").textContent = state.done ? "" : `${state.judges} judging now.`;
  const needed = state.remaining === null ? Infinity : state.answers + state.remaining;
  // A study that has stopped short shows how far it got, not a full bar.
  const total = state.done ? needed : Math.min(needed, state.budget ?? Infinity);
  part("bar").hidden = state.status !== "finished" && total === Infinity;
  part("bar").value = state.status === "finished" ? 1 : state.answers / Math.max(total, state.answers + 1);
  document.body.classList.toggle("unguaranteed", !state.has_guarantee);
  part("findings").replaceChildren(...state.findings.map((text) => sentence("p", text, labels)));
  part("places").replaceChildren(...state.places.flatMap((standing) => rows(standing, state.places.length)));
  part("figures").replaceChildren(...state.figures.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", value)]));
  part("notes").replaceChildren(...state.notes.map((text) => sentence("li", text, labels)));
}

async function refresh() {
  try {
    const response = await fetch("standings");
    if (!response.ok) throw new Error(response.statusText);
    const text = await response.text();
    const state = JSON.parse(text);
    if (text !== shown) show(state);
    shown = text;
    banner("trouble", state.trouble);
  } catch {
    banner("trouble", "The study cannot be reached, so this may be out of date. Trying again…");
  }
  setTimeout(refresh, REFRESH_MS);
}

refresh();
