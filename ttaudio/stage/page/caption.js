// What is happening, in words for someone who has just walked in.

import { byId, setText } from "./dom.js";
import { LONGEST_SKY } from "./sky.js";

const WORDS = {
  closed: ["The voices are asleep.", "They wake at opening time."],
  waiting: ["The voices are not here yet.", ""],
  silent: ["They are listening.", ""],
  paused: ["The voices are resting.", ""],
  chaos: ["Everyone calls at once.", "Nobody has told them whose turn it is."],
  learning: ["They are learning to listen.", "Each one finds out when to call, and when to wait."],
  order: ["They are taking turns.", "Nobody leads. Each has found its place by listening."],
  invitation: ["You can join them.", "Sing, hum or clap, then leave them room to answer."],
  visitor: ["Someone has joined them.", "The voices make room, and learn the visitor’s turn."],
};
const THRESHOLDS = { learning: 0.4, order: 0.88 };
const HYSTERESIS = 0.12;
const GREETING = 8; // seconds
const INVITING = { every: 45, seconds: 12 };
const LEAST_SHOWN_MS = 4000;
const FADE_MS = 700;

export class Caption {
  #mood = null;
  #changedAt = -Infinity;

  update(show) {
    byId("person").hidden = !show.since(LONGEST_SKY).some(({ calls }) => calls[0].human);
    const mood = moodOf(show, this.#mood);
    if (mood === this.#mood || performance.now() < this.#changedAt + LEAST_SHOWN_MS) return;
    const caption = byId("caption");
    const rewrite = () => {
      [byId("headline"), byId("gloss")].forEach((node, line) => setText(node, WORDS[mood][line]));
      caption.classList.remove("changing");
    };
    caption.classList.add("changing");
    setTimeout(rewrite, this.#mood ? FADE_MS : 0);
    [this.#mood, this.#changedAt] = [mood, performance.now()];
  }
}

/** `shown` is the present mood, which lingers. */
export function moodOf(show, shown) {
  const { status, state } = show;
  if (!status.open) return "closed";
  if (state.controls.pause) return "paused";
  if (!status.sounding) return "waiting";
  if ([...show.latest.values()].some((call) => call.human && show.now < call.end + GREETING)) return "visitor";
  const hearing = state.input.level !== null && !status.dead_microphone && !state.controls.input_mute;
  if (hearing && show.now % INVITING.every > INVITING.every - INVITING.seconds) return "invitation";
  const order = orderOf(show);
  if (order === null) return "silent";
  const reached = (mood) => order >= THRESHOLDS[mood] - (shown === mood ? HYSTERESIS : 0);
  return ["order", "learning"].find(reached) ?? "chaos";
}

/** The share of solos among the agents' recent steps, or null if there are none. It is what the eye has seen. */
export function orderOf(show) {
  const steps = show.since(10).filter((step) => step.choir !== undefined);
  return steps.length ? steps.filter((step) => !step.clash).length / steps.length : null;
}
