// A list that the judge puts in order: by dragging a row's grip, by its buttons, or by the arrow keys.
import { button, element, part } from "./dom.js";

// A drag that comes this near to the top or the foot of the view scrolls the page, by this much a frame.
const EDGE_PX = 40;
const SCROLL_PX = 12;
const STEPS = { ArrowUp: -1, ArrowDown: 1 };

export function orderingList(contents, names) {
  const list = element("ol", "ordering", ...contents.map((content, at) => row(content, at, names[at])));
  renumber(list);
  return list;
}

// The rows' positions as they were first shown, from the top.
export function orderOf(list) {
  return [...list.children].map((entry) => Number(entry.dataset.shown));
}

// Puts the rows in an order that `orderOf` gave.
export function arrange(list, order) {
  list.append(...order.map((at) => list.querySelector(`[data-shown="${at}"]`)));
  renumber(list);
}

function row(content, at, name) {
  const entry = element("li", "card");
  const grip = button("grip", null, () => grip.focus(), element("span", "place"), "⠿");
  const up = button("up", `Move ${name} up`, () => moveTo(entry, placeOf(entry) - 1), "↑");
  const down = button("down", `Move ${name} down`, () => moveTo(entry, placeOf(entry) + 1), "↓");
  // One stop of the Tab key for each row is enough, since the arrow keys move it.
  up.tabIndex = down.tabIndex = -1;
  Object.assign(entry.dataset, { shown: at, name });
  entry.append(grip, content, up, down);
  entry.addEventListener("keydown", (event) => {
    if (!(event.key in STEPS) || !event.target.matches(".grip, .up, .down")) return;
    event.preventDefault();
    moveTo(entry, placeOf(entry) + STEPS[event.key]);
    entry.scrollIntoView({ block: "nearest" });
  });
  // A finger on the text scrolls, and a mouse there selects it. A short label has no need of the second.
  entry.addEventListener("pointerdown", (event) => {
    const isOnLabel = event.pointerType === "mouse" && entry.closest(".short") && !event.target.closest("button");
    if (event.button === 0 && (isOnLabel || grip.contains(event.target))) drag(entry, event);
  });
  return entry;
}

function placeOf(entry) {
  return [...entry.parentNode.children].indexOf(entry);
}

// The other rows move round it, since a row that left the document would lose the focus and the pointer.
function moveTo(entry, place) {
  const list = entry.parentNode;
  if (place < 0 || place >= list.children.length || place === placeOf(entry)) return;
  while (placeOf(entry) > place) entry.after(entry.previousSibling);
  while (placeOf(entry) < place) entry.before(entry.nextSibling);
  renumber(list);
  for (const other of list.children) other.classList.toggle("moved", other === entry);
  part("spoken").textContent = `${entry.dataset.name} is in place ${place + 1} of ${list.children.length}.`;
}

function renumber(list) {
  [...list.children].forEach((entry, at) => {
    entry.querySelector(".place").textContent = at + 1;
    entry.querySelector(".grip").ariaLabel = `${entry.dataset.name}, place ${at + 1}. The up and down arrows move it.`;
    entry.querySelector(".up").ariaDisabled = String(at === 0);
    entry.querySelector(".down").ariaDisabled = String(at === list.children.length - 1);
  });
}

function drag(entry, start) {
  const dragging = new AbortController();
  let y = start.clientY;
  const follow = () => {
    const others = [...entry.parentNode.children].filter((other) => other !== entry);
    const middles = others.map((other) => other.getBoundingClientRect()).map((box) => box.top + box.height / 2);
    moveTo(entry, middles.filter((middle) => middle < y).length);
  };
  const scrollAtEdge = () => {
    if (dragging.signal.aborted || !entry.isConnected) return;
    const foot = document.querySelector("footer").getBoundingClientRect().top;
    if (Math.abs(y - start.clientY) > EDGE_PX && (y < EDGE_PX || y > foot - EDGE_PX)) {
      scrollBy(0, y < EDGE_PX ? -SCROLL_PX : SCROLL_PX);
      follow();
    }
    requestAnimationFrame(scrollAtEdge);
  };
  const onMove = (event) => {
    y = event.clientY;
    follow();
  };
  const drop = () => {
    dragging.abort();
    entry.classList.remove("dragged");
  };
  entry.classList.add("dragged");
  addEventListener("pointermove", onMove, { signal: dragging.signal });
  for (const kind of ["pointerup", "pointercancel"]) addEventListener(kind, drop, { signal: dragging.signal });
  scrollAtEdge();
}
