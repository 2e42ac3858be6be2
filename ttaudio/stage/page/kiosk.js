// A touch screen that many visitors share. It always runs on the visitors' link.

import { view } from "./view.js";

const GONE_MS = 45000; // with no touch and no call, after which the next visitor is somebody else

export class Kiosk {
  #parts;
  #usedAt = null;

  constructor(show, link, microphone) {
    this.#parts = { show, link, microphone };
    for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (this.#usedAt = performance.now()));
    addEventListener("contextmenu", (event) => view() === "kiosk" && event.preventDefault());
  }

  enter(pads) {
    const { show, link } = this.#parts;
    if (show.desk) return location.replace(`${new URL(show.desk.link).pathname}#kiosk`);
    link.send("newcomer");
    pads.open(true);
  }

  update() {
    const { show, link, microphone } = this.#parts;
    if (view() !== "kiosk") return;
    if (show.since(1).some(({ calls: [call] }) => show.isMine(call.member))) this.#usedAt = performance.now();
    if (this.#usedAt === null || performance.now() < this.#usedAt + GONE_MS) return;
    this.#usedAt = null;
    microphone.close();
    link.send("newcomer");
  }
}
