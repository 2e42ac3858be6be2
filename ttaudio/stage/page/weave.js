// Who has handed the turn to whom. A handover that recurs grows strong, so a settled round draws a figure.

const GROWTH = 0.45;
const RIVALRY = 0.5; // what is left of a member's other threads when one is used, or after a clash
const LIFETIME = 40; // seconds in which an unused thread fades to a third
const FAINTEST = 0.03;

export class Weave {
  threads = [];
  #holders = new Map(); // the last solo caller of each choir

  /** People take their turns among the first choir. */
  follow(step, firstChoir) {
    const choir = step.choir ?? firstChoir;
    const from = this.#holders.get(choir);
    const to = step.clash ? undefined : step.calls[0].member;
    this.#holders.set(choir, to);
    if (from === to && to) return;
    const weakened = new Set(step.clash ? step.calls.map((call) => call.member) : [from]);
    let used = this.threads.find((thread) => thread.from === from && thread.to === to);
    for (const thread of this.threads) if (thread !== used && weakened.has(thread.from)) thread.weight *= RIVALRY;
    this.threads = this.threads.filter((thread) => thread === used || strength(thread, step.time) > FAINTEST);
    if (!from || !to) return;
    if (!used) this.threads.push((used = { from, to, weight: 0, time: step.time }));
    used.before = strength(used, step.time);
    used.weight = used.before + GROWTH * (1 - used.before);
    used.time = step.time;
    step.from = from;
  }
}

export function strength(thread, now) {
  return thread.weight * Math.exp(-Math.max(now - thread.time, 0) / LIFETIME);
}
