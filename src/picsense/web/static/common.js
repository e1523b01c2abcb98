// What both pages share. Users' text enters a page only as text nodes and attribute values.

export const $ = (id) => document.getElementById(id);

export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on") || name === "style") node[name] = value;
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.filter(Boolean));
  return node;
}

/** Never 100% for what is not certain, nor 0% for what is not ruled out. */
export function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return share < 1 && share >= 0.995 ? ">99%" : `${Math.round(share * 100)}%`;
}

export function confidenceBadge(share, suffix = "") {
  const level = share < 0.5 ? "low" : share < 0.8 ? "fair" : "high";
  return element("span", { class: `badge ${level}` }, percent(share) + suffix);
}

export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function showProblems(problems) {
  $("problems").replaceChildren(...problems.map((text) => element("li", {}, sentence(text))));
}

export function showError(error) {
  if (error?.name !== "AbortError") $("alert").textContent = error ? sentence(error.message) : "";
}

/** The server's reply. It asks for the API key if the server wants one, and throws its errors. */
export async function call(path, options = {}) {
  const key = sessionStorage.getItem("key");
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(path, { ...options, headers }).catch((error) => {
    if (error.name === "AbortError") throw error;
    throw new Error("The server does not answer. Is picsense serve still running?");
  });
  if (response.ok) return response;
  if (response.headers.has("WWW-Authenticate")) {
    if (key === sessionStorage.getItem("key")) await askForKey(Boolean(key));
    return call(path, options);
  }
  const reply = await response.json().catch(() => ({}));
  throw new Error(reply.error ?? `The server answered with status ${response.status}`);
}

export async function callJson(path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await call(path, body && { method: "POST", headers, body: JSON.stringify(body) })).json();
}

let asking;

function askForKey(wasWrong) {
  asking ??= new Promise((resolve) => {
    const input = element("input", { type: "password", required: true, pattern: "[!-~]+" });
    const dialog = element(
      "dialog",
      { class: "card", "aria-label": "API key" },
      element(
        "form",
        { method: "dialog" },
        element("p", {}, wasWrong ? "That key is wrong." : "This server needs its key."),
        element("label", {}, "API key", input),
        element("button", { class: "primary" }, "Continue"),
      ),
    );
    dialog.onclose = () => {
      if (input.validity.valid) sessionStorage.setItem("key", input.value);
      dialog.remove();
      asking = undefined;
      resolve();
    };
    document.body.append(dialog);
    dialog.showModal();
  });
  return asking;
}

/** Shows a blob in an image, or nothing, and frees the blob that it showed before. */
export function showPicture(image, blob) {
  URL.revokeObjectURL(image.src);
  if (blob) image.src = URL.createObjectURL(blob);
  else image.removeAttribute("src");
  image.hidden = !blob;
}
