// On the audio thread: packs the microphone with what the page plays, frame for frame, for singer_process.py.

const FRAMES = 1024;
const CHANNELS = 3;
const QUANTUM = 128;

const sample = (value = 0) => Math.max(-1, Math.min(value, 1)) * 32767;

registerProcessor(
  "capture",
  class extends AudioWorkletProcessor {
    #packet = new Int16Array(FRAMES * CHANNELS);
    #filled = 0;
    #open = true;

    constructor() {
      super();
      this.port.onmessage = () => (this.#open = false);
    }

    /** An input that is silent may have no channels. */
    process([microphone, played]) {
      for (let frame = 0; frame < QUANTUM; frame++) {
        this.#packet[this.#filled++] = sample(microphone.length && (microphone[0][frame] + microphone[1][frame]) / 2);
        this.#packet[this.#filled++] = sample(played[0]?.[frame]);
        this.#packet[this.#filled++] = sample(played[1]?.[frame]);
      }
      if (this.#filled === this.#packet.length) {
        this.port.postMessage(this.#packet);
        this.#filled = 0;
      }
      return this.#open;
    }
  },
);
