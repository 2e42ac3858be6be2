// This browser as a loudspeaker. It schedules buffers, since a worklet would need https on any other machine.

const HEADER_BYTES = 16;
const FULL_SCALE = 32768;
const LEAST_LEAD = 0.12; // seconds of sound in hand
const MOST_LEAD = 0.6;
const SLACK = 0.25; // more than this beyond the lead is skipped, so that no delay builds up
const CALM = 60; // seconds without a gap, after which the lead may shrink again

export class Speaker {
  on = false;
  rate = 48000;
  #context = null;
  #lead = LEAST_LEAD;
  #offset = null; // the context's time less the stream's
  #placedAt = 0;

  /** Browsers allow sound only after a click or a key. */
  wake() {
    if (this.#context && this.#context.sampleRate !== this.rate) {
      this.#context.close();
      this.#context = this.#offset = null;
    }
    this.#context ??= new AudioContext({ sampleRate: this.rate });
    if (this.#context.state !== "running") this.#context.resume();
    return this.#context;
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
    source.connect(context.destination);
    source.start(Math.round((time + this.#offset) * rate) / rate); // on a whole sample, so that packets join exactly
  }

  /** The stream time that is leaving the loudspeaker now, or null. */
  heard() {
    if (this.#offset === null || this.#context.state !== "running") return null;
    const { contextTime, performanceTime } = this.#context.getOutputTimestamp();
    return performanceTime ? contextTime + (performance.now() - performanceTime) / 1000 - this.#offset : null;
  }

  #place(time, rate) {
    const now = this.#context.currentTime;
    const troubled = this.#offset !== null && now < this.#placedAt + CALM;
    this.#lead = troubled ? Math.min(this.#lead * 1.5, MOST_LEAD) : LEAST_LEAD;
    this.#offset = Math.round((now + this.#lead) * rate) / rate - time;
    this.#placedAt = now;
  }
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
