// The view that the address names: the stage (the default), #wall, #kiosk or, for an operator, #desk.

import { byId } from "./dom.js";

const IDLE_MS = 8000;
const { body, documentElement } = document;
const visiting = location.pathname.startsWith("/visit/");
const VIEWS = ["wall", "kiosk", ...(visiting ? [] : ["desk"])];
let idleTimer = 0;

export const view = () => body.dataset.view;

export function watchView(onChange) {
  choose();
  stir();
  addEventListener("hashchange", () => (choose(), onChange()));
  for (const type of ["pointermove", "pointerdown", "keydown"]) addEventListener(type, stir);
  byId("to-desk").hidden = visiting;
  byId("fill").hidden = !document.fullscreenEnabled;
  byId("fill").onclick = () =>
    document.fullscreenElement ? document.exitFullscreen() : documentElement.requestFullscreen();
  const footer = document.querySelector("footer");
  new ResizeObserver(() => documentElement.style.setProperty("--footer", `${footer.offsetHeight}px`)).observe(footer);
}

function choose() {
  body.dataset.view = VIEWS.find((name) => location.hash === `#${name}`) ?? "stage";
  byId("desk").hidden = view() !== "desk";
  byId("stage").hidden = view() === "desk";
}

function stir() {
  body.classList.remove("idle");
  clearTimeout(idleTimer);
  idleTimer = setTimeout(() => body.classList.add("idle"), IDLE_MS);
}
