// Tells the server what the user does. A control names its action in `data-action`; the server decides the rest.
"use strict";

let requestsSent = 0;
const tell = (input, value) => Shiny.setInputValue(input, value, { priority: "event" });
const request = (input, fields) => tell(input, { ...fields, number: ++requestsSent });
const call = (...words) => request("action", { words, sawMessage: Boolean(document.getElementById("message")) });
const act = (control, ...values) => call(...JSON.parse(control.dataset.action), ...values);
const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const target = event.target.closest?.(selector);
    if (target) handle(target, event);
  });

// The address holds the screen and the study, and the tab holds its choices, so a reload changes nothing.
function arrive() {
  const place = new URLSearchParams(location.hash.slice(1));
  const choices = JSON.parse(sessionStorage.getItem("choices"));
  request("arrival", { screen: place.get("screen"), study: place.get("study"), choices });
}

function showPage({ html, screen, study, choices, download, answered }) {
  if (download) Object.assign(document.createElement("a"), { href: download, download: "" }).click();
  if (answered < requestsSent) return; // it would undo, for a moment, what the user has done since
  const screenBefore = document.querySelector(".screen");
  patchWith(html);
  sessionStorage.setItem("choices", JSON.stringify(choices));
  const hash = "#" + new URLSearchParams({ screen, study });
  if (!screenBefore) history.replaceState(null, "", "/" + hash); // without the token
  else if (hash !== location.hash) history.pushState(null, "", hash);
  const title = document.querySelector("h1");
  document.title = `${title.textContent} · extractml`;
  if (screenBefore && !screenBefore.isConnected) {
    scrollTo(0, 0);
    title.focus();
  }
}

async function upload(control, content, name) {
  const action = { dataset: { ...control.dataset } };
  try {
    const answer = await fetch("upload?" + new URLSearchParams({ name }), { method: "POST", body: content });
    const text = await answer.text();
    if (answer.ok) act(action, text);
    else call("say", text);
  } catch {
    call("say", `${name} could not be uploaded. It may be too large, or open in another program.`);
  }
}

on("click", "button[data-action]", (button) => act(button));
on("click", "button[data-show]", (button) => document.getElementById(button.dataset.show)?.focus());
on("input", "input[type=text], input[type=range]", (field) => beingEdited.add(field));
on("focusout", "input", (field) => beingEdited.delete(field));
on("change", "input[data-action], select[data-action]", (field) => {
  beingEdited.delete(field);
  if (field.type === "file") {
    const [file] = field.files;
    if (file) upload(field, file, file.name).then(() => (field.value = ""));
  } else {
    waitingDrag = null;
    act(field, field.type === "checkbox" ? field.checked : field.value);
  }
});
on("input", "textarea[data-action]", (area) => {
  if (!area.value.trim().includes("\n")) return; // a table has a header and a row
  upload(area, area.value, "pasted.tsv");
  area.value = "";
});
// Enter goes down a column of results, as in a spreadsheet.
on("keydown", "td.entry input", (field, event) => {
  if (event.key !== "Enter") return;
  const cell = field.closest("td");
  cell.parentElement.nextElementSibling?.cells[cell.cellIndex].querySelector("input")?.focus();
});

// A file that misses the drop zone would otherwise replace the page.
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  const [file] = event.dataTransfer.files;
  const zone = document.querySelector(".drop");
  if (file) event.preventDefault();
  if (file && zone) upload(zone, file, file.name);
});

// One drag is under way at a time, and only the newest waits, so the curves never lag behind the hand.
let dragUnderWay = false;
let waitingDrag = null;

function drag(move) {
  waitingDrag = dragUnderWay ? move : null;
  if (!dragUnderWay) tell("drag", move);
  dragUnderWay = true;
}

function showDragged({ html }) {
  dragUnderWay = false;
  if (waitingDrag) drag(waitingDrag);
  if (html) patchWith(html);
  document.dispatchEvent(new Event("profiler-drawn"));
}

on("input", "#profiler input[type=range]", (slider) => drag([slider.dataset.factor, slider.value]));
on("pointerdown", "#profiler .panel", (panel, start) => {
  const control = document.querySelectorAll("#profiler .setting")[panel.dataset.factor];
  const field = control.querySelector("input[type=range], select");
  const follow = (event) => {
    const box = panel.firstElementChild.getBoundingClientRect();
    const share = Math.min(Math.max((event.clientX - box.left) / box.width, 0), 1);
    if (field.type === "range") field.value = +field.min + share * (field.max - field.min);
    else field.selectedIndex = Math.min(Math.floor(share * field.length), field.length - 1);
    field.dispatchEvent(new Event("input", { bubbles: true }));
  };
  panel.setPointerCapture(start.pointerId);
  panel.onpointermove = follow;
  panel.onlostpointercapture = () => {
    panel.onpointermove = null;
    field.dispatchEvent(new Event("change", { bubbles: true }));
  };
  follow(start);
});

delete document.documentElement.dataset.shinyBusyPulse; // the page has its own signs of work
addEventListener("popstate", arrive);
addEventListener("DOMContentLoaded", () => {
  Shiny.addCustomMessageHandler("page", showPage);
  Shiny.addCustomMessageHandler("dragged", showDragged);
  $(document).on("shiny:sessioninitialized", arrive);
  $(document).on("shiny:disconnected", () => {
    document.getElementById("stopped").hidden = false;
    document.getElementById("page").inert = true;
  });
});
