// The page for reviewing a finished job.

import {
  $, call, callJson, confidenceBadge, element, sentence, showError, showPicture, showProblems,
} from "./common.js";
import { RowList } from "./rows.js";
import { SensePanel } from "./senses.js";

const editor = $("translation");
let job, current, pictureRequest;
let unedited = ""; // As the editor reads it back, which is with plain line breaks.
const decided = []; // For undoing the last decision from the row after it.

// Keys can come faster than replies. Each step waits for those before it, and a failed step drops
// the rest, so that Enter never accepts a translation whose switch or edit was not saved.
let steps = Promise.resolve();
let waiting = 0;
let failures = 0;

function step(action) {
  const failuresBefore = failures;
  waiting += 1;
  steps = steps.then(async () => {
    try {
      if (failures === failuresBefore) await action();
    } catch (error) {
      failures += 1;
      showError(error);
    }
    waiting -= 1;
  });
  return steps;
}

const list = new RowList(
  $("list"),
  (item) => step(() => select(item)),
  () => step(() => list.extend()),
);
const panel = new SensePanel(
  $("senses"),
  (word, sense) => {
    const item = current;
    step(() => item === current && switchSense(word, sense));
  },
  true,
);

async function decide(action, body = {}) {
  editor.setAttribute("aria-busy", "true");
  editor.readOnly = true;
  try {
    const { item, counts } = await callJson(`review/items/${current.id}/${action}`, body);
    list.redraw(Object.assign(current, item));
    if (item.state !== "open") decided.push(current);
    $("notice").textContent = counts.open ? "" : "Every row is reviewed. Export the file.";
    showCounts(counts);
    show();
  } finally {
    editor.removeAttribute("aria-busy");
    editor.readOnly = false;
  }
}

const isEdited = () => editor.value !== unedited;
const saveEdit = () => isEdited() && decide("edit", { text: editor.value });
const switchSense = (word, sense) => decide("switch", { choices: { [word]: sense } });

async function accept() {
  await (saveEdit() || decide("accept"));
  await move(1);
}

async function undo() {
  const item = current.state === "open" ? lastDecided() : current;
  if (!item) return;
  await select(item);
  await decide("reopen");
}

const lastDecided = () => decided.findLast((item) => item.state !== "open");

async function move(by) {
  const place = list.items.indexOf(current) + by;
  if (place >= list.items.length) await list.extend();
  if (list.items[place]) await select(list.items[place]);
}

async function select(item) {
  if (item === current) return;
  await saveEdit();
  current = item;
  list.select(item);
  panel.clear();
  show();
  fetchPicture(item);
}

function show() {
  const item = current;
  const more = item.places > 1 ? ` and ${item.places - 1} more` : "";
  const isChanged = item.text !== item.proposal;
  $("place").textContent = [`Row ${item.row}${more}`, item.field].filter(Boolean).join(" · ");
  $("source").textContent = item.source;
  $("target").textContent = job.languages[item.language];
  $("confidence").replaceChildren(
    item.state === "open" ? confidenceBadge(item.confidence, " sure of the senses") : "",
  );
  editor.lang = item.language;
  editor.value = item.text;
  unedited = editor.value;
  $("proposal").replaceChildren(
    ...(isChanged ? ["Was: ", element("span", { lang: item.language }, item.proposal)] : []),
  );
  $("state").textContent = item.state === "open" ? "" : `${sentence(item.state)}, and saved`;
  $("undo").disabled = item.state === "open" && !lastDecided();
  showError(null);
  showProblems(item.problems);
  panel.show(item.words, item.proposed_words, item.language);
}

async function fetchPicture(item) {
  pictureRequest?.abort();
  const { signal } = (pictureRequest = new AbortController());
  showPicture($("picture"), null);
  $("picture").alt = `The picture of row ${item.row}`;
  $("no-picture").textContent = item.picture ? "" : "No picture";
  if (!item.picture) return;
  try {
    const blob = await (await call(`review/items/${item.id}/picture`, { signal })).blob();
    if (!signal.aborted) showPicture($("picture"), blob);
  } catch (error) {
    if (!signal.aborted) $("no-picture").textContent = sentence(error.message);
  }
}

function showCounts(counts) {
  const total = Object.values(counts).reduce((a, b) => a + b);
  const done = total - counts.open;
  $("counts").textContent = `${done.toLocaleString("en")} of ${total.toLocaleString("en")} reviewed`;
  Object.assign($("progress"), { max: total || 1, value: done });
}

async function relist() {
  await saveEdit();
  current = undefined;
  decided.length = 0;
  try {
    await list.reset({ only_open: $("which").value === "true", language: $("language").value });
    $("empty").hidden = list.items.length > 0;
  } finally {
    $("item").hidden = !list.items.length;
  }
  await move(1);
}

async function download(path, name) {
  const href = URL.createObjectURL(await (await call(path)).blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function exportFile() {
  await saveEdit();
  $("notice").textContent = "Writing…";
  const names = await callJson("review/export", {}).finally(() => $("notice").replaceChildren());
  const copies = names.map((name, i) => {
    const onclick = () => step(() => download(`review/export/${i}`, name));
    return element("button", { onclick }, names.length > 1 ? `Download ${name}` : "Download a copy");
  });
  $("notice").replaceChildren(`Wrote ${names.join(", ")} with your decisions.`, ...copies);
}

let isOpeningEditor = false; // What is typed meanwhile must not count as commands.

async function startEditing() {
  isOpeningEditor = true;
  await step(() => {
    editor.focus();
    editor.setSelectionRange(editor.value.length, editor.value.length);
  });
  isOpeningEditor = false;
}

function onEditorKey(event) {
  if (event.isComposing) return;
  if (event.key === "Escape") {
    editor.value = unedited;
    showError(null);
    $("list").focus();
  } else if (event.key === "Enter" && !event.shiftKey) {
    event.preventDefault();
    $("list").focus();
    step(accept);
  }
}

function commandFor({ key, repeat, target }) {
  const isControl = target.matches("a, button:not([aria-pressed='true'])");
  if (key === "ArrowDown" || key === "j") return () => step(() => move(1));
  if (key === "ArrowUp" || key === "k") return () => step(() => move(-1));
  if (repeat) return null; // A key held down must not decide rows unseen.
  if (key === "a" || (key === "Enter" && !isControl)) return () => step(accept);
  if (key === "e") return startEditing;
  if (key === "u") return () => step(undo);
  if (!/^[1-9]$/.test(key)) return null;
  return () => step(() => panel.numbered(key) && switchSense(...panel.numbered(key)));
}

function onKey(event) {
  const { key, repeat, target } = event;
  if (target === editor) return onEditorKey(event);
  if (event.ctrlKey || event.metaKey || event.altKey || target.closest("select, dialog")) return;
  const command = commandFor({ key: key.length > 1 ? key : key.toLowerCase(), repeat, target });
  if (!command || !current || isOpeningEditor) return;
  event.preventDefault();
  command();
}

async function start() {
  job = await callJson("review/job");
  document.title = `${job.name} · picsense`;
  $("name").textContent = $("name").title = job.name;
  $("source").lang = job.source;
  for (const [code, name] of Object.entries(job.languages)) {
    $("language").append(element("option", { value: code }, name));
  }
  $("language").hidden = Object.keys(job.languages).length < 2;
  showCounts(job.counts);
  await relist();
  $("list").focus();
}

document.onkeydown = onKey;
editor.onblur = () => document.hasFocus() && step(saveEdit);
window.onbeforeunload = (event) => {
  if (isEdited() || waiting) event.preventDefault();
};
$("which").onchange = $("language").onchange = () => step(relist);
$("accept").onclick = () => step(accept);
$("edit").onclick = startEditing;
$("undo").onclick = () => step(undo);
$("export").onclick = () => step(exportFile);
$("glossary").onclick = () => step(() => download("review/glossary", "glossary.txt"));
step(start);
