// The stream's time, as it is being heard: from the room's loudspeakers, or from this browser.

const READINGS = 30;
const LEAST_DELAY = 0.03; // so that an event is here before it is due
const JUMP = 1; // seconds; a smaller correction is made gradually
const EASING = 0.15;

const seconds = () => performance.now() / 1000;

export class Clock {
  latency = 0;
  #readings = [];
  #offset = null;
  #speaker;

  constructor(speaker) {
    this.#speaker = speaker;
  }

  reset() {
    this.#readings = [];
    this.#offset = null;
  }

  /** The engine has reached this time. A message can be late but never early, so the earliest is believed. */
  read(time) {
    this.#readings = [...this.#readings.slice(1 - READINGS), time - seconds()];
  }

  now() {
    if (!this.#readings.length) return 0;
    const heard = this.#speaker.heard();
    const wanted =
      heard === null ? Math.max(...this.#readings) - Math.max(this.latency, LEAST_DELAY) : heard - seconds();
    const error = wanted - this.#offset;
    this.#offset = this.#offset === null || Math.abs(error) > JUMP ? wanted : this.#offset + EASING * error;
    return seconds() + this.#offset;
  }
}
