// The review page's list: items least certain first, fetched a page at a time.

import { call, callJson, confidenceBadge, element, showPicture } from "./common.js";

const PAGE = 50;

export class RowList {
  items = [];
  #root;
  #filter;
  #isComplete;
  #onPick;
  #watcher;
  #thumbnails = Promise.resolve();

  /** `onPick` gets a clicked item. `onEnd` is called as the last row comes into view. */
  constructor(root, onPick, onEnd) {
    this.#root = root;
    this.#onPick = onPick;
    const inView = (entries) => {
      for (const { target, isIntersecting } of entries) {
        target.isInView = isIntersecting;
        if (!isIntersecting) continue;
        if (target === root.lastChild) onEnd();
        // One at a time, so that slow pictures leave connections free for saving.
        this.#thumbnails = this.#thumbnails.then(() => this.#fetchThumbnail(target));
      }
    };
    this.#watcher = new IntersectionObserver(inView, { root, rootMargin: "200px" });
  }

  async reset(filter) {
    for (const image of this.#root.querySelectorAll("img")) showPicture(image, null);
    this.#watcher.disconnect();
    this.#root.replaceChildren();
    this.#filter = filter;
    this.#isComplete = false;
    this.items = [];
    await this.extend();
  }

  async extend() {
    if (this.#isComplete) return;
    // A row decided here stays in this list, but has left the server's list of open rows.
    const listed = this.items.filter((item) => !this.#filter.only_open || item.state === "open");
    const query = new URLSearchParams({ ...this.#filter, offset: listed.length, limit: PAGE });
    const page = await callJson(`review/items?${query}`);
    this.#isComplete = page.length < PAGE;
    for (const item of page.filter((item) => !this.#row(item))) {
      const row = element(
        "li",
        { id: `item-${item.id}`, role: "option", onclick: () => this.#onPick(item) },
        element("span", { class: "thumbnail" }, element("img", { alt: "", hidden: true })),
        element("span", { class: "lines" }),
        element("span", { class: "mark" }),
      );
      if (item.picture) row.dataset.picture = `review/items/${item.id}/picture?small=true`;
      this.items.push(item);
      this.#root.append(row);
      this.#watcher.observe(row);
      this.redraw(item);
    }
  }

  redraw(item) {
    const [, lines, mark] = this.#row(item).children;
    lines.replaceChildren(
      element("span", {}, item.source),
      element("span", { lang: item.language }, item.text),
    );
    mark.replaceChildren(
      item.state === "open"
        ? confidenceBadge(item.confidence)
        : element("span", { class: "done" }, item.state),
    );
  }

  select(item) {
    this.#root.querySelector("[aria-selected]")?.removeAttribute("aria-selected");
    const row = this.#row(item);
    row.setAttribute("aria-selected", "true");
    // Not scrollIntoView, which on a narrow screen would scroll the page away from the picture.
    const [inner, outer] = [row, this.#root].map((node) => node.getBoundingClientRect());
    this.#root.scrollTop +=
      Math.max(inner.bottom + inner.height - outer.bottom, 0) +
      Math.min(inner.top - inner.height - outer.top, 0);
    this.#root.setAttribute("aria-activedescendant", row.id);
  }

  #row(item) {
    return document.getElementById(`item-${item.id}`);
  }

  async #fetchThumbnail(row) {
    const path = row.dataset.picture;
    if (!path || !row.isInView || !row.isConnected) return;
    delete row.dataset.picture;
    try {
      showPicture(row.querySelector("img"), await (await call(path)).blob());
    } catch {
      // The cause shows in place of the large picture.
    }
  }
}
