// A table for each ambiguous word: its senses, the evidence for each, and a button to switch.

import { element, percent } from "./common.js";

const WITNESSES = {
  prior: ["Prior", "How usual this sense is"],
  text: ["Caption", "What the rest of the caption suggests"],
  picture: ["Picture", "What the picture shows"],
  translator: ["Model", "What the plain translation says"],
};
const SHOWN = 4;
const FULL_BAR = 10; // In log-odds.

export class SensePanel {
  #root;
  #onSwitch;
  #numbered;
  #unfolded = new Set();

  /** `onSwitch` gets a lower-cased word and a sense's name. `numbered` adds keys 1 to 9. */
  constructor(root, onSwitch, numbered = false) {
    this.#root = root;
    this.#onSwitch = onSwitch;
    this.#numbered = numbered;
  }

  clear() {
    this.#unfolded.clear();
    this.#root.replaceChildren();
  }

  /**
   * `words` holds the senses that are in use. A switch makes its sense certain, so the figures and
   * the order come from `unswitched`: nothing moves under the pointer, and the evidence stays.
   */
  show(words, unswitched, language) {
    const before = keyed(unswitched);
    const tables = [...keyed(words)]
      .map(([key, word]) => ({ key, used: word.choice, word: before.get(key) ?? word }))
      .sort((a, b) => certainty(a.word) - certainty(b.word))
      .map((table) => this.#table(table, language, () => this.show(words, unswitched, language)));
    const focused = document.activeElement?.dataset.sense;
    this.#root.replaceChildren(...tables);
    this.#buttons().forEach((button, i) => {
      if (this.#numbered && i < 9) {
        button.setAttribute("aria-keyshortcuts", i + 1);
        button.firstChild.replaceWith(element("kbd", { "aria-hidden": "true" }, `${i + 1}`));
      }
      if (button.dataset.sense === focused) button.focus();
    });
  }

  /** The word and the sense that a number key stands for, unless that sense is in use. */
  numbered(number) {
    const button = this.#buttons()[number - 1];
    return button?.ariaPressed === "false" ? [button.name, button.value] : null;
  }

  #buttons() {
    return [...this.#root.querySelectorAll("[data-sense]")];
  }

  #table({ key, used, word }, language, redraw) {
    const ranked = word.senses.toSorted((a, b) => b.probability - a.probability);
    const isFolded = !this.#unfolded.has(key) && ranked.length > SHOWN + 1;
    const shown = ranked.filter((sense, i) => !isFolded || i < SHOWN || sense.name === used);
    const unfold = () => {
      this.#unfolded.add(key);
      redraw();
      const next = ranked.find((sense) => !shown.includes(sense));
      this.#buttons().find((button) => button.dataset.sense === key + next.name).focus();
    };
    const note =
      used !== word.choice ? "your choice" : word.changed && "changed from the plain translation";
    const head = element(
      "tr",
      {},
      element(
        "th",
        { scope: "col" },
        element("span", { class: "word" }, word.word),
        word.topic === "gender" && element("span", { class: "note" }, "gender"),
        note && element("span", { class: "note" }, note),
      ),
      ...Object.values(WITNESSES).map(([name, title]) =>
        element("th", { scope: "col", class: "label witness", title }, name),
      ),
      element("th", { scope: "col", class: "label chance" }, "Chance"),
    );
    const rows = shown.map((sense) => this.#row(key, word, sense, sense.name === used, language));
    return element(
      "section",
      { class: "card senses" },
      element(
        "table",
        { "aria-label": `Senses of ${word.word}` },
        element("thead", {}, head),
        element("tbody", {}, ...rows),
      ),
      isFolded &&
        element("button", { class: "more", onclick: unfold }, `Show all ${ranked.length} senses`),
    );
  }

  #row(key, word, sense, isUsed, language) {
    const button = element(
      "button",
      {
        name: word.word.toLowerCase(),
        value: sense.name,
        "aria-pressed": String(isUsed),
        "data-sense": key + sense.name,
      },
      element("span", { class: "dot" }),
      sense.noun && element("strong", { lang: language }, sense.noun),
      " ",
      element("span", { class: "name" }, sense.name),
    );
    const onclick = () => isUsed || this.#onSwitch(button.name, button.value);
    return element(
      "tr",
      { onclick },
      element("th", { scope: "row" }, button),
      ...Object.keys(WITNESSES).map((witness) => evidence(witness, sense.evidence[witness] ?? 0)),
      element("td", { class: "chance" }, percent(sense.probability)),
    );
  }
}

function evidence(witness, value) {
  const cell = element("td", { class: `witness ${witness}` });
  const size = Math.abs(value);
  if (size >= 0.05) {
    const style = `--share: ${Math.min(size / FULL_BAR, 1)}`;
    const figure = `${value < 0 ? "−" : "+"}${size.toFixed(1)}`;
    cell.append(element("span", { class: value < 0 ? "against" : "for", style }, figure));
  }
  return cell;
}

const certainty = (word) => Math.max(...word.senses.map((sense) => sense.probability));

/** The words by a key that outlasts a switch. A word may come twice in a caption. */
function keyed(words) {
  const found = new Map();
  for (const word of words) {
    let key = `${word.word}/${word.topic}/`;
    while (found.has(key)) key += "/";
    found.set(key, word);
  }
  return found;
}
