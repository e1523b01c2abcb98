// The page for trying one caption with one picture.

import {
  $, call, callJson, confidenceBadge, element, showError, showPicture, showProblems,
} from "./common.js";
import { SensePanel } from "./senses.js";

const TYPING_PAUSE = 350;

let source, picture, timer, request;
let choices = new Map();
let unswitched = null; // The words as they were before any switch.

const panel = new SensePanel($("senses"), (word, sense) => {
  const original = unswitched.find((other) => other.word.toLowerCase() === word);
  if (original?.choice === sense) choices.delete(word);
  else choices.set(word, sense);
  translate();
});

function startAfresh(delay = 0) {
  choices = new Map();
  request?.abort();
  clearTimeout(timer);
  setBusy(true);
  $("senses").inert = true; // They belong to the caption as it was.
  timer = setTimeout(translate, delay);
}

async function translate() {
  request?.abort();
  const { signal } = (request = new AbortController());
  const text = $("caption").value;
  const target = $("targets").querySelector(":checked").value;
  if (!text.trim()) return show(null, target);
  const body = new FormData();
  const fields = { q: text, source, target, explain: true };
  for (const [name, value] of Object.entries(fields)) body.set(name, value);
  body.set("choices", JSON.stringify(Object.fromEntries(choices)));
  if (picture) body.set("image", picture, picture.name || "picture");
  setBusy(true);
  try {
    const reply = await (await call("translate", { method: "POST", body, signal })).json();
    if (!signal.aborted) show(reply, target);
  } catch (error) {
    if (signal.aborted) return;
    show(null, target);
    showError(error);
  }
}

function show(reply, target) {
  const words = reply?.explanation.words ?? [];
  if (!choices.size) unswitched = words;
  setBusy(false);
  showError(null);
  showProblems(reply?.problems ?? []);
  $("translation").textContent = reply?.translatedText ?? "";
  $("translation").lang = target;
  $("confidence").replaceChildren(
    words.length ? confidenceBadge(reply.explanation.confidence, " sure of the senses") : "",
  );
  $("senses").inert = false;
  if (!reply) panel.clear();
  else panel.show(words, unswitched, target);
  $("hint").hidden = words.length > 0;
  $("hint").textContent = reply ? "No word here has senses to choose from." : invitation;
}

const invitation = $("hint").textContent;
const setBusy = (isBusy) => $("translation").setAttribute("aria-busy", isBusy);

function usePicture(file) {
  picture = file;
  showPicture($("picture"), file);
  $("invitation").hidden = Boolean(file);
  $("chosen").hidden = !file;
  $("file-name").textContent = file?.name ?? "";
  $("file").value = "";
  startAfresh();
}

function listen() {
  $("caption").oninput = () => startAfresh(TYPING_PAUSE);
  $("targets").onchange = () => startAfresh();
  $("file").onchange = () => $("file").files[0] && usePicture($("file").files[0]);
  $("remove").onclick = () => {
    usePicture(null);
    $("file").focus();
  };
  $("picture").onerror = () => {
    // The server reads formats that browsers do not, such as HEIC and TIFF.
    showPicture($("picture"), null);
    $("invitation").hidden = false;
    $("file-name").append(" (no preview)");
  };
  const take = (event, [file]) => {
    $("drop").classList.remove("over");
    if (!file) return;
    event.preventDefault();
    usePicture(file);
  };
  document.ondrop = (event) => take(event, event.dataTransfer.files);
  document.onpaste = (event) => {
    // A spreadsheet copies a cell both as text and as a picture of the cell.
    const isText = event.target === $("caption") && event.clipboardData.getData("text/plain");
    if (!isText) take(event, event.clipboardData.files);
  };
  document.ondragleave = () => $("drop").classList.remove("over");
  document.ondragover = (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    $("drop").classList.add("over");
  };
}

async function start() {
  const languages = await callJson("languages");
  const from = languages.find((language) => language.targets.length);
  source = $("caption").lang = from.code;
  $("caption-label").textContent = `Caption in ${from.name}`;
  $("review-link").hidden = !location.pathname.endsWith("/try"); // Else this page is home.
  for (const [i, code] of from.targets.entries()) {
    const attributes = { type: "radio", name: "target", class: "unseen", value: code };
    const { name } = languages.find((language) => language.code === code);
    $("targets").append(
      element("label", {}, element("input", { ...attributes, checked: i === 0 }), name),
    );
  }
  listen();
  if ($("file").files[0]) usePicture($("file").files[0]);
  else startAfresh();
}

start().catch(showError);
