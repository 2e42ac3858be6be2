// What is happening, in words for someone who has just walked in.

import { byId, setText } from "./dom.js";
import { LONGEST_SKY } from "./sky.js";

// The headline, the line under it, and what that line becomes while nothing is being learned.
const NOT_LEARNING = "Their learning is switched off.";
const WORDS = {
  over: ["The performance is over.", ""],
  lost: ["The voices are out of reach.", ""],
  closed: ["The voices are asleep.", "They wake {opens}."],
  ending: ["The piece is ending.", ""],
  waiting: ["The voices are not here yet.", ""],
  silent: ["They are listening.", ""],
  paused: ["The voices are resting.", ""],
  chaos: ["Everyone calls at once.", "Nobody has told them whose turn it is."],
  learning: ["They are learning to listen.", "Each one finds out when to call, and when to wait."],
  mixed: ["Some call alone, and some clash.", NOT_LEARNING],
  order: ["They are taking turns.", "Nobody leads. Each has found its place by listening.", NOT_LEARNING],
  invitation: ["You can join them.", "Sing, hum or clap, then leave them room to answer."],
  visitor: ["Someone has joined them.", "The voices make room, and learn the visitor’s turn.", "The voices make room."],
  you: ["They can hear you.", "The diamond in the ring is yours."],
  tune: ["They are singing a visitor’s tune.", "It passes from one voice to the next."],
  yours: ["They are singing your tune.", "It passes from one voice to the next."],
};
const AT_ONCE = ["over", "lost", "closed", "ending"]; // what was said before is no longer true
const THRESHOLDS = { learning: 0.4, order: 0.88 };
const HYSTERESIS = 0.12;
const GREETING = 8; // seconds
const TUNE_SECONDS = 4;
const INVITING = { every: 45, seconds: 12 };
const LEAST_SHOWN_MS = 4000;
const FADE_MS = 700;

export class Caption {
  #mood = null;
  #changedAt = -Infinity;
  #timer = null;

  update(show) {
    if (!show.state && !show.lost) return;
    byId("tune").hidden = !show.borrowed.some(({ time }) => time > show.now - LONGEST_SKY);
    byId("person").hidden = byId("tune").hidden && !show.since(LONGEST_SKY).some(({ calls }) => calls[0].human);
    const mood = moodOf(show, this.#mood);
    const due = AT_ONCE.includes(mood) || performance.now() >= this.#changedAt + LEAST_SHOWN_MS;
    if (mood !== this.#mood && due) {
      byId("caption").classList.add("changing");
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => this.#write(show), this.#mood ? FADE_MS : 0);
      [this.#mood, this.#changedAt] = [mood, performance.now()];
    } else if (!this.#timer) this.#write(show);
  }

  #write(show) {
    const [headline, gloss, frozen = gloss] = WORDS[this.#mood];
    setText(byId("headline"), headline);
    setText(byId("gloss"), (show.state?.learning ? gloss : frozen).replace("{opens}", show.status?.opens ?? "later"));
    byId("caption").classList.remove("changing");
    this.#timer = null;
  }
}

/** `shown` is the present mood, which lingers. */
export function moodOf(show, shown) {
  const { status, state, lost } = show;
  if (lost) return lost.over ? "over" : "lost";
  if (!status.open) return "closed";
  if (status.stopping || state.ending) return "ending";
  if (state.controls.pause) return "paused";
  if (!status.playing) return "waiting";
  const guests = [...show.latest.values()].filter((call) => call.human && show.now < call.end + GREETING);
  const tunes = show.borrowed.filter((call) => show.now < call.time + TUNE_SECONDS);
  const answering = tunes.some((tune) => guests.every((guest) => guest.end <= tune.time));
  if (answering) return tunes.some((tune) => show.isMine(tune.origin)) ? "yours" : "tune";
  if (guests.length) return guests.some((guest) => show.isMine(guest.member)) ? "you" : "visitor";
  const hearing = state.input.level !== null && !status.dead_microphone && !state.controls.input_mute;
  if (hearing && show.now % INVITING.every > INVITING.every - INVITING.seconds) return "invitation";
  const order = orderOf(show);
  if (order === null) return "silent";
  const reached = (mood, lingers) => order >= THRESHOLDS[mood] - (lingers ? HYSTERESIS : 0);
  const between = state.learning ? "learning" : "mixed";
  return reached("order", shown === "order") ? "order" : reached("learning", shown === between) ? between : "chaos";
}

/** The share of solos among the agents' recent steps, or null if there are none. It is what the eye has seen. */
export function orderOf(show) {
  const steps = show.since(10).filter((step) => step.choir !== undefined);
  return steps.length ? steps.filter((step) => !step.clash).length / steps.length : null;
}
