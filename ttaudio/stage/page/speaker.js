// This browser as a loudspeaker. It schedules buffers, since a worklet would need HTTPS on any other machine.

const HEADER_BYTES = 16;
const FULL_SCALE = 32768;
const LEAST_LEAD = 0.12; // seconds of sound in hand
const MOST_LEAD = 0.6;
const SLACK = 0.25; // more than this beyond the lead is skipped, so that no delay builds up
const MEASURING = { first: 1, every: 10 }; // seconds; asking for the latency waits on the browser's audio thread
const CALM = 60; // seconds without a gap, after which the lead may shrink again

export class Speaker {
  on = false;
  rate = 48000;
  output = null; // all that the page plays goes through this node, so that it can be removed from the microphone
  #context = null;
  #lead = LEAST_LEAD;
  #offset = null; // the context's time less the stream's
  #placedAt = 0;
  #latency = 0;
  #measureAt = 0; // by the page's clock, in seconds

  /** Browsers allow sound only after a click or a key. */
  wake() {
    if (this.#context && this.#context.sampleRate !== this.rate) {
      this.#context.close();
      this.#context = this.#offset = null;
    }
    if (!this.#context) {
      if (navigator.audioSession?.type === "auto") setSession("playback"); // or an iPhone on silent mutes the page
      this.#context = new AudioContext({ sampleRate: this.rate });
      this.output = new GainNode(this.#context);
      this.output.connect(this.#context.destination);
      this.#measureIn(MEASURING.first);
    }
    if (this.#context.state !== "running") this.#context.resume();
    return this.#context;
  }

  /** Safari opens no microphone in a session that is only for playback. Returns the function that goes back to one. */
  record() {
    setSession("play-and-record");
    this.#measureIn(MEASURING.every); // the browser may now restart its audio thread
    return () => setSession("playback");
  }

  turn(on) {
    this.on = on;
    this.#offset = null;
    if (on) this.wake();
  }

  play(packet) {
    if (!this.on) return;
    const header = new DataView(packet);
    const [time, rate, channels] = [header.getFloat64(0, true), header.getUint32(8, true), header.getUint32(12, true)];
    this.rate = rate;
    const context = this.wake();
    if (context.state !== "running") return;
    const buffer = unpacked(packet, rate, channels);
    const ahead = time + this.#offset - context.currentTime;
    if (this.#offset === null || ahead < 0) this.#place(time, rate);
    else if (ahead > this.#lead + SLACK) return void (this.#offset -= buffer.duration);
    const source = new AudioBufferSourceNode(context, { buffer });
    source.connect(this.output);
    source.start(Math.round((time + this.#offset) * rate) / rate); // on a whole sample, so that packets join exactly
  }

  /** The stream time that is leaving the loudspeaker now, or null. Older Safaris get `getOutputTimestamp` wrong. */
  heard() {
    if (this.#offset === null || this.#context.state !== "running") return null;
    if (performance.now() / 1000 > this.#measureAt) {
      this.#latency = this.#context.outputLatency ?? 0;
      this.#measureIn(MEASURING.every);
    }
    return this.#context.currentTime - this.#latency - this.#offset;
  }

  #measureIn(seconds) {
    this.#measureAt = Math.max(this.#measureAt, performance.now() / 1000 + seconds);
  }

  #place(time, rate) {
    const now = this.#context.currentTime;
    const troubled = this.#offset !== null && now < this.#placedAt + CALM;
    this.#lead = troubled ? Math.min(this.#lead * 1.5, MOST_LEAD) : LEAST_LEAD;
    this.#offset = Math.round((now + this.#lead) * rate) / rate - time;
    this.#placedAt = now;
  }
}

function setSession(type) {
  if (navigator.audioSession) navigator.audioSession.type = type;
}

function unpacked(packet, sampleRate, numberOfChannels) {
  const samples = new Int16Array(packet, HEADER_BYTES);
  const buffer = new AudioBuffer({ length: samples.length / numberOfChannels, numberOfChannels, sampleRate });
  for (let channel = 0; channel < numberOfChannels; channel++) {
    const frames = buffer.getChannelData(channel);
    for (let frame = 0; frame < frames.length; frame++)
      frames[frame] = samples[frame * numberOfChannels + channel] / FULL_SCALE;
  }
  return buffer;
}
