// Brings the page in line with what the server drew, in place: focus, scrolling and half-typed text all stay.
"use strict";

const beingEdited = new WeakSet();
const drawnFigures = new WeakMap();
let plotlyLoaded;

function patchWith(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  const fresh = template.content.firstElementChild;
  const shown = document.getElementById(fresh.id);
  if (shown) patch(shown, fresh);
  document.querySelectorAll("[data-figure]").forEach(drawFigure);
}

function keyOf(node) {
  return node.nodeType === Node.ELEMENT_NODE ? node.id || node.dataset.key || node.dataset.action || "" : "";
}

function patch(shown, fresh) {
  if (shown.nodeType !== Node.ELEMENT_NODE) {
    if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
    return;
  }
  const { value, checked } = fresh;
  for (const name of shown.getAttributeNames()) {
    if (name !== "open" && !fresh.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  const keepsOldResults = fresh.hasAttribute("aria-busy") && shown.querySelector(".card");
  if (!keepsOldResults && !fresh.dataset.figure) patchChildren(shown, fresh);
  if (shown.matches("input:not([type=file]), select") && !beingEdited.has(shown)) {
    if (shown.value !== value) shown.value = value;
    if (shown.type === "checkbox") shown.checked = checked;
  }
}

function patchChildren(shown, fresh) {
  let next = shown.firstChild;
  const dropUpTo = (last) => {
    while (next !== last) {
      const dropped = next;
      next = next.nextSibling;
      // A browser allows only a few WebGL drawings at a time.
      if (window.Plotly) dropped.querySelectorAll?.(".js-plotly-plot").forEach((plot) => Plotly.purge(plot));
      dropped.remove();
    }
  };
  for (const child of [...fresh.childNodes]) {
    const key = keyOf(child);
    let match = next;
    while (key && match && keyOf(match) !== key) match = match.nextSibling;
    if (match && match.nodeName === child.nodeName && keyOf(match) === key) {
      dropUpTo(match);
      next = match.nextSibling;
      patch(match, child);
    } else {
      shown.insertBefore(child, next);
    }
  }
  dropUpTo(null);
}

async function drawFigure(holder) {
  plotlyLoaded ??= new Promise((onload) => {
    document.head.append(Object.assign(document.createElement("script"), { src: "plotly.js", onload }));
  });
  await plotlyLoaded;
  const state = holder.clientWidth + holder.dataset.figure;
  if (!holder.isConnected || drawnFigures.get(holder) === state) return;
  drawnFigures.set(holder, state);
  const { data, layout } = JSON.parse(holder.dataset.figure);
  const size = { width: holder.clientWidth, height: holder.clientHeight };
  const plot = holder.firstElementChild ?? holder.appendChild(document.createElement("div"));
  Plotly.react(plot, data, { ...layout, ...size }, { displayModeBar: false });
}

addEventListener("resize", () => document.querySelectorAll("[data-figure]").forEach(drawFigure));
