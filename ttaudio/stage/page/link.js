// The WebSocket. It reconnects for as long as the page is open.

const RETRY_MS = 1000;
const SILENCE_MS = 5000; // the server speaks twice a second

export class Link {
  #socket;
  #timer;
  #handlers;

  /** `handlers` has a function for each type of message, and for `sound` and `lost`. */
  constructor(handlers) {
    this.#handlers = handlers;
    this.#connect();
  }

  send(type, fields) {
    if (this.#socket.readyState === WebSocket.OPEN) this.#socket.send(JSON.stringify({ type, ...fields }));
  }

  #connect() {
    const socket = (this.#socket = new WebSocket(`ws://${location.host}/live${location.search}`));
    socket.binaryType = "arraybuffer";
    socket.onclose = ({ reason }) => this.#lose(reason);
    socket.onmessage = ({ data }) => {
      this.#after(SILENCE_MS, () => this.#lose(""));
      if (typeof data !== "string") return this.#handlers.sound(data);
      const message = JSON.parse(data);
      this.#handlers[message.type](message);
    };
    this.#after(SILENCE_MS, () => this.#lose(""));
  }

  #lose(reason) {
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    this.#handlers.lost(reason);
    this.#after(RETRY_MS, () => this.#connect());
  }

  #after(milliseconds, action) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, milliseconds);
  }
}
