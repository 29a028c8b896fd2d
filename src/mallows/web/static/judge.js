// The course of judging: what is on the page, what the judge may do, and when to call the server.
import { leave, send, unsentAnswer } from "./connection.js";
import { banner, part, sleep } from "./dom.js";
import { arrange, orderOf } from "./ordering.js";
import { cardsOf, questionView } from "./question.js";
import { WORDS } from "./words.js";

const HEARTBEAT_MS = 5000;
const WAITING_MS = 700;
// After this long without a touch the judge is taken to have walked away, and their question goes to another.
const IDLE_MS = 10 * 60 * 1000;
// The second half of a double tap must not answer a question that nobody has seen yet.
const SETTLE_MS = 250;
// A second press within this time and distance is half of a double click, which must not undo anything.
const DOUBLE_MS = 500;
const DOUBLE_PX = 20;
// Pictures that come sooner than this need no sign of loading.
const LOADING_MS = 150;
const KEYS = { arrowleft: "left", 1: "left", arrowright: "right", 2: "right", t: "tie", s: "submit", u: "undo", backspace: "undo" };
const ANSWERS = ["left", "right", "tie", "submit"];

let turn = { question: null, undo: null, done: false };
// The question that is on the page or loading. It stays there until the judge answers it or undoes another.
let shown = null;
let notice = "";
// After an answer that was refused, Undo would take back an earlier one than the judge means.
let isLastRefused = false;
// The orders saved from this page, by ticket, so that a list that is undone comes back as the judge left it.
const savedOrders = new Map();
let lastClick = null;
let isReady = false;
let isSending = false;
let isIdle = false;
let lastTouch = Date.now();
let timer;

async function request(action, fields) {
  clearTimeout(timer);
  isSending = action !== "next";
  enable();
  const reply = await send(action, fields, () => banner("trouble", WORDS.unreachable[action]));
  if (!reply) return;
  isSending = false;
  banner("trouble", "");
  if (action !== "next") notice = noticeOf(reply);
  if (action === "answer") isLastRefused = !reply.turn;
  if (reply.turn) return show(reply.turn);
  if (reply.status === 409) return request("next", {});
  halt(action === "answer" ? `${WORDS.refused} ${reply.refusal}` : reply.refusal);
}

function noticeOf(reply) {
  if (reply.status === 409) return WORDS.refused;
  if (reply.turn && "undone" in reply.turn) return reply.turn.undone ? WORDS.undone : WORDS.notUndone;
  return reply.turn?.spare ? WORDS.spare : "";
}

function show(next) {
  turn = isLastRefused ? { ...next, undo: null } : next;
  document.title = part("prompt").textContent = turn.prompt;
  part("tally").textContent = WORDS.tally(turn.answers);
  banner("notice", turn.done && turn.question ? WORDS.stoppedMeanwhile : notice);
  if (turn.question) showQuestion(turn.question);
  else say(WORDS.status[turn.status] ?? WORDS.status.running);
  enable();
  timer = setTimeout(callIn, turn.question || turn.done ? HEARTBEAT_MS : WAITING_MS);
}

// A message in place of the question.
function say(text, { isLoading = false } = {}) {
  if (!isLoading) shown = null;
  isReady = false;
  banner("message", text);
  part("advice").textContent = "";
  part("question").hidden = part("resume").hidden = true;
  part("loading").hidden = !isLoading;
  part("interlude").hidden = false;
}

function halt(text) {
  turn = { ...turn, question: null, undo: null };
  say(text);
  enable();
}

async function showQuestion(question) {
  if (question.ticket === shown?.ticket) return;
  shown = question;
  isReady = false;
  const signOfLoading = () => shown === question && say(WORDS.loading, { isLoading: true });
  const slow = cardsOf(question)[0].image && setTimeout(signOfLoading, LOADING_MS);
  const view = await questionView(question, act).catch(() => null);
  clearTimeout(slow);
  if (shown !== question) return;
  if (!view) return say(WORDS.notLoaded);
  if (savedOrders.has(question.ticket)) arrange(view.querySelector("ol"), savedOrders.get(question.ticket));
  part("question").replaceChildren(view);
  part("undo-label").textContent = question.shown ? WORDS.undo.list : WORDS.undo.pair;
  part("question").hidden = false;
  part("interlude").hidden = true;
  part("advice").textContent = question.shown ? WORDS.listAdvice : WORDS.pairAdvice;
  // Away from the button that was pressed last, so that Space scrolls and does not vote.
  part("question").focus({ preventScroll: true });
  scrollTo(0, 0);
  await sleep(SETTLE_MS);
  if (shown === question) isReady = true;
  enable();
}

function enable() {
  for (const id of ANSWERS) {
    part(id).hidden = !turn.question || (id === "submit") !== Boolean(turn.question.shown);
    // Not `disabled`, which would make the buttons flicker and drop the keyboard's focus.
    part(id).ariaDisabled = String(part(id).hidden || !isReady || isSending);
  }
  part("undo").hidden = turn.undo === null && !turn.question;
  part("undo").ariaDisabled = String(isSending || turn.undo === null);
}

function act(choice) {
  if (part(choice).ariaDisabled !== "false") return;
  shown = null;
  isReady = false;
  if (choice === "undo") return request("undo", { number: turn.undo });
  part("question").querySelector(`.card.${choice}`)?.classList.add("chosen");
  const verdict = choice === "submit" ? { order: orderOf(part("question").querySelector("ol")) } : { winner: choice };
  if (verdict.order) savedOrders.set(turn.question.ticket, verdict.order);
  request("answer", { ...claim(turn.question), ...verdict });
}

// What shows the server that this question was put to this judge, even after a restart.
function claim(question) {
  return question ? { number: question.number, ticket: question.ticket } : {};
}

function callIn() {
  if (isSending || isIdle || document.hidden) return;
  if (turn.done || Date.now() - lastTouch < IDLE_MS) return void request("next", claim(turn.question));
  isIdle = true;
  leave();
  // A reader keeps their place, and any touch takes the question up again.
  if (turn.question) return banner("notice", WORDS.idle);
  halt(WORDS.idle);
  part("resume").hidden = false;
}

function touched() {
  lastTouch = Date.now();
  if (!isIdle) return;
  isIdle = false;
  callIn();
}

// When the question goes, Undo may move under the pointer, so the first half may have been on any button.
function onClick(choice, event) {
  const isSoon = lastClick && event.timeStamp - lastClick.timeStamp < DOUBLE_MS;
  const isDouble = isSoon && Math.hypot(event.x - lastClick.x, event.y - lastClick.y) < DOUBLE_PX;
  lastClick = event;
  if (!(isDouble && choice === "undo")) act(choice);
}

function onKey(event) {
  const choice = KEYS[event.key.toLowerCase()];
  const isSelecting = event.shiftKey && event.key.startsWith("Arrow");
  if (!choice || isSelecting || event.altKey || event.ctrlKey || event.metaKey || part("zoom").open) return;
  event.preventDefault();
  // A key that is held down answers once.
  if (!event.repeat) act(choice);
}

for (const choice of [...ANSWERS, "undo"]) part(choice).addEventListener("click", (event) => onClick(choice, event));
for (const kind of ["pointerdown", "pointermove", "keydown", "wheel", "click"]) addEventListener(kind, touched, { passive: true });
addEventListener("keydown", onKey);
addEventListener("pagehide", leave);
addEventListener("beforeunload", (event) => isSending && event.preventDefault());
document.addEventListener("visibilitychange", () => {
  if (document.hidden) return;
  touched();
  callIn();
});
request(unsentAnswer() ? "answer" : "next", unsentAnswer() ?? {});
