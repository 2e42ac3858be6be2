// What the page knows of the performance. Events wait here until they are heard.

import { Weave } from "./weave.js";

const KEPT = 75; // seconds of calls and beats
const MOST_STEPS = 2500;
const CURVE_POINTS = 600;

export class Show {
  desk = null; // what only an operator is told
  port = null; // that this browser plays on
  pads = [];
  lost = null; // why there is no connection
  status = null;
  piece = null;
  state = null;

  constructor() {
    this.#clear();
  }

  begin({ desk, port, curve, events }) {
    this.#clear();
    Object.assign(this, { desk, port, curve, waiting: events, lost: null });
  }

  observe(state) {
    this.state = state;
    const begun = this.curve.length || this.steps.length; // before the first call, a share of nothing means nothing
    if (begun && Math.floor(state.time) > (this.curve.at(-1)?.[0] ?? -1)) {
      this.curve = [...this.curve.slice(1 - CURVE_POINTS), [state.time, state.order]];
    }
  }

  advance(now) {
    this.now = now;
    const due = this.waiting.filter((event) => event.time <= now);
    if (due.length) this.waiting = this.waiting.filter((event) => event.time > now);
    const first = this.steps.length;
    for (const event of due) this.#take(event);
    for (const step of this.steps.slice(first)) this.weave.follow(step, Object.keys(this.piece.choirs)[0]);
    for (const past of [this.steps, this.beats, this.marks, this.borrowed]) {
      while (past.length > MOST_STEPS || past[0]?.time < now - KEPT) past.shift();
    }
    for (const [name, call] of this.latest) {
      // By the state's own time: after a stall, a call can be here long before the state that lists its member.
      const unended = call.end === Infinity && call.time < this.state.time - 1;
      if (unended && !this.state.members.some((member) => member.name === name)) call.end = now;
      if (call.end < now - KEPT) this.latest.delete(name);
    }
  }

  /** The steps of the last seconds. */
  since(seconds) {
    return this.steps.slice(this.steps.findLastIndex((step) => step.time < this.now - seconds) + 1);
  }

  control(name) {
    return this.desk.controls.find((control) => control.name === name);
  }

  agentsOf(choir) {
    return this.state.members.filter((member) => member.choir === choir);
  }

  /** Whether the member plays or sings from this browser. */
  isMine(name) {
    return this.state.players?.[name] === this.port;
  }

  /** Whether an agent's call is part of a tune that a person made. */
  isBorrowed({ origin }) {
    return Boolean(origin) && (/^human-\d+$/.test(origin) || this.piece.people.includes(origin));
  }

  #clear() {
    this.now = 0;
    this.waiting = [];
    this.steps = []; // each holds the calls that one choir, or one person, began at one time
    this.beats = [];
    this.borrowed = []; // the agents' calls that are part of a person's tune
    this.marks = []; // presses and sections, for the timeline
    this.curve = [];
    this.latest = new Map(); // each member's last call
    this.weave = new Weave();
  }

  #take(event) {
    if (event.type === "beat") return this.beats.push(event);
    const earlier = this.latest.get(event.member);
    if (earlier) earlier.end = Math.min(earlier.end, event.time);
    if (event.type === "release") return;
    const call = { ...event, end: event.time + (event.duration ?? Infinity) };
    this.latest.set(call.member, call);
    if (this.isBorrowed(call)) this.borrowed.push(call);
    const step = this.steps.at(-1);
    if (call.clash && step?.time === call.time && step.choir === call.choir) step.calls.push(call);
    else this.steps.push({ time: call.time, choir: call.choir, clash: Boolean(call.clash), calls: [call] });
  }
}
