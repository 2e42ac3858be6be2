// One line in the footer, for what has just happened.

import { byId, setText } from "./dom.js";

const SHOWN_MS = 12000;
let timer = 0;

export function notify(text, { lasting = false, warning = false } = {}) {
  const notice = byId("notice");
  setText(notice, text);
  notice.classList.toggle("warning", warning);
  clearTimeout(timer);
  if (!lasting) timer = setTimeout(() => setText(notice, ""), SHOWN_MS);
}
