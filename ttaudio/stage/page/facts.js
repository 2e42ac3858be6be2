// The facts in words. Each goes to every element whose `data-fact` is its name.

import { byId, element, fill, setText } from "./dom.js";

const percent = (share) => `${Math.round(100 * share)}%`;
const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;

function duration(seconds) {
  const days = Math.floor(seconds / 86400);
  const clock = new Date(seconds * 1000).toISOString().slice(11, 19);
  return days ? `${counted(days, "day")}, ${clock}` : clock.replace(/^00:0?/, "");
}

function condition({ open, sounding }, { controls }) {
  if (sounding) return "sounding";
  return `not sounding: ${!open ? "closed" : controls.pause ? "paused" : "starting"}`;
}

function factsOf(show) {
  const { status, state, piece } = show;
  const { devices, today } = status;
  const { level, pitch } = state.input;
  const heard =
    pitch ?? [...show.latest.values()].findLast((call) => call.human && call.end > show.now - 1)?.pitch ?? null;
  return {
    preset: status.preset,
    section: state.section,
    about: piece.about,
    time: duration(state.time),
    recording: state.controls.record ? "● recording" : "",
    expected: state.expected.join(", ") || "nobody",
    order: percent(state.order),
    level: level === null ? "no microphone" : `${Math.round(level)} dBFS`,
    pitch: heard === null ? "none" : `${show.noteName(heard)} (${heard.toFixed(1)})`,
    today: `${counted(today.visits, "visit")}, ${counted(today.turns, "turn")}`,
    sounding: condition(status, state),
    output: status.speakerless
      ? "this page"
      : devices.output
        ? `${devices.output}, ${Math.round(status.latency * 1000)} ms`
        : "none",
    microphone: [devices.input ?? "none", ...(status.dead_microphone ? ["dead"] : [])].join(": "),
    midi: devices.midi.join(", ") || "none",
    load: `${percent(status.load)}, peak ${percent(status.peak_load)}`,
    dropouts: `${status.dropouts}`,
    restarts: `${status.restarts}`,
    uptime: duration(status.uptime),
  };
}

export function showFacts(show) {
  const facts = factsOf(show);
  for (const node of document.querySelectorAll("[data-fact]")) setText(node, facts[node.dataset.fact]);
  const { level } = show.state.input;
  Object.assign(byId("level"), { hidden: level === null, value: level ?? 0 });
  const findings = Object.entries(show.state.grounded).flatMap(([member, lines]) =>
    lines.map((text) => `${member}: ${text}`),
  );
  const item = (text) => element("li", {}, text);
  fill(byId("grounded"), findings.length ? findings : ["nothing yet"], item);
  for (const list of document.querySelectorAll(".problems")) fill(list, show.status.problems, item);
}
