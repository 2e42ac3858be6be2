// The WebSocket. It reconnects for as long as the page is open.

const RETRY_MS = 1000;
const SILENCE_MS = 5000; // the server speaks twice a second
const MOST_UNSENT = 150_000; // bytes, about half a second of the microphone
const GOING_AWAY = 1001;
const FORBIDDEN = 403;

export class Link {
  #socket;
  #timer;
  #handlers;
  #over = false; // ttaudio said goodbye, so its silence is no fault

  /** `handlers` has a function for each type of message, and for `sound` and `lost`. */
  constructor(handlers) {
    this.#handlers = handlers;
    this.#connect();
  }

  /** False if there is no connection. */
  send(type, fields) {
    const open = this.#socket.readyState === WebSocket.OPEN;
    if (open) this.#socket.send(JSON.stringify({ type, ...fields }));
    return open;
  }

  /** On a slow line packets are left out, so that no delay builds up. */
  stream(packet) {
    const socket = this.#socket;
    if (socket.readyState === WebSocket.OPEN && socket.bufferedAmount < MOST_UNSENT) socket.send(packet);
  }

  #connect() {
    const address = new URL(`live${location.search}`, location);
    const socket = (this.#socket = new WebSocket(address.href.replace(/^http/, "ws")));
    socket.binaryType = "arraybuffer";
    socket.onclose = (closing) => this.#lose(closing);
    socket.onmessage = ({ data }) => {
      this.#over = false;
      this.#after(SILENCE_MS, () => this.#lose({}));
      if (typeof data !== "string") return this.#handlers.sound(data);
      const message = JSON.parse(data);
      this.#handlers[message.type](message);
    };
    this.#after(SILENCE_MS, () => this.#lose({}));
  }

  async #lose({ code, reason }) {
    clearTimeout(this.#timer);
    this.#socket.onclose = this.#socket.onmessage = null;
    this.#socket.close();
    this.#over ||= code === GOING_AWAY;
    const refused = reason ? null : await refusal();
    const cause =
      refused ?? (this.#over ? "The performance is over." : `${reason || "ttaudio is not answering."} Trying again…`);
    this.#handlers.lost({ reason: cause, over: this.#over && !refused });
    this.#after(RETRY_MS, () => this.#connect());
  }

  #after(milliseconds, action) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(action, milliseconds);
  }
}

/** A WebSocket is never told why it was turned away, so this asks for the page. */
function refusal() {
  return fetch(location.href, { signal: AbortSignal.timeout(RETRY_MS) })
    .then((reply) => (reply.status === FORBIDDEN ? reply.text() : null))
    .catch(() => null);
}
