// The browser's microphone. It opens only on a press of Sing, and the footer shows it for as long as it is open.

import { byId, setText } from "./dom.js";
import { notify } from "./notice.js";
import { clamp } from "./paint.js";

// A browser's own processing is made for speech, and cuts a held note. ttaudio removes the page's sound itself.
const AS_IT_IS = { echoCancellation: false, noiseSuppression: false, autoGainControl: false };
const CHANNELS = 3; // of a packet, the microphone first
const METER_RANGE = 60; // dB
const UNAVAILABLE =
  "Singing is not available here, because browsers open a microphone only over HTTPS or on ttaudio’s own computer.";
const FAILURES = {
  NotAllowedError: "The browser may not use the microphone. Allow it in this site’s settings, and press Sing again.",
  NotFoundError: "This device has no microphone.",
  NotReadableError: "The microphone would not open. Another program may be using it.",
};

export class Microphone {
  #parts;
  #attempt = null; // from the press until it is closed; `closers` undo what has been opened so far

  constructor(link, speaker, onPress) {
    this.#parts = { link, speaker, onPress };
    byId("sing").onclick = () => (this.#attempt ? this.close() : this.#open());
    byId("sing").classList.toggle("unavailable", !isSecureContext);
  }

  /** ttaudio is ready to hear it. */
  begin() {
    if (!this.#attempt) return;
    this.#attempt.heard = true;
    say("Your microphone is open. Its sound is not kept.");
  }

  close(reason) {
    const attempt = this.#attempt;
    this.#attempt = null;
    for (const close of attempt?.closers ?? []) close();
    say("");
    if (reason) notify(reason, { warning: true });
  }

  async #open() {
    const { link, speaker, onPress } = this.#parts;
    const remedy = byId("to-desk").hidden ? "You can still play the pads." : "Start it with --certificate.";
    if (!isSecureContext) return notify(`${UNAVAILABLE} ${remedy}`, { warning: true });
    const attempt = (this.#attempt = { closers: [], heard: false });
    /** True while this attempt is still wanted. */
    const keep = (close) => (this.#attempt === attempt ? attempt.closers.push(close) : void close());
    notify("");
    say("Opening your microphone…");
    keep(speaker.record());
    const context = speaker.wake();
    onPress();
    try {
      const stream = await navigator.mediaDevices.getUserMedia({ audio: AS_IT_IS });
      const [track] = stream.getTracks();
      if (!keep(() => track.stop())) return;
      track.onended = () => this.close("The microphone has gone.");
      context.onstatechange = () => context.state === "closed" && this.close("The sound changed. Press Sing again.");
      await context.audioWorklet.addModule(new URL("capture.js", import.meta.url));
      if (!keep(capture(context, stream, speaker.output, (packet) => this.#take(attempt, packet)))) return;
      keep(() => link.send("sing", { on: false }));
      if (!link.send("sing", { on: true })) this.close("ttaudio is not answering, so the microphone is closed.");
    } catch (error) {
      if (this.#attempt === attempt)
        this.close(FAILURES[error.name] ?? `The microphone would not open: ${error.message}`);
    }
  }

  #take({ heard }, packet) {
    if (!heard) return;
    this.#parts.link.stream(packet);
    const peak = packet.reduce((most, sample, index) => (index % CHANNELS ? most : Math.max(most, sample)), 1);
    byId("microphone").style.setProperty(
      "--level",
      clamp(1 + (20 * Math.log10(peak / 32768)) / METER_RANGE).toFixed(1),
    );
  }
}

function say(text) {
  byId("sing").ariaPressed = Boolean(text);
  byId("microphone").hidden = !text;
  setText(byId("microphone").firstChild, text);
}

/** Returns the function that undoes it. */
function capture(context, stream, played, onPacket) {
  const source = new MediaStreamAudioSourceNode(context, { mediaStream: stream });
  const node = new AudioWorkletNode(context, "capture", { numberOfInputs: 2, channelCountMode: "explicit" });
  node.port.onmessage = ({ data }) => onPacket(data);
  source.connect(node, 0, 0);
  played.connect(node, 0, 1);
  node.connect(context.destination); // it gives only silence, but a node that leads nowhere may not be run
  return () => {
    node.port.onmessage = context.onstatechange = null;
    node.port.postMessage("close");
    played.disconnect(node);
    for (const each of [source, node]) each.disconnect();
  };
}
