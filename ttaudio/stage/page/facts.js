// The facts in words. Each goes to every element whose `data-fact` is its name.

import { byId, element, fill, setText } from "./dom.js";
import { chordName, counted, duration, keyName, noteName, percent, spelled } from "./words.js";

const item = (text) => element("li", {}, text);

function write(facts) {
  for (const node of document.querySelectorAll("[data-fact]")) {
    if (node.dataset.fact in facts) setText(node, facts[node.dataset.fact]);
  }
}

/** Those of the stage, which visitors are told too. */
export function showFacts({ status, state, code }) {
  const agents = state.members.filter((member) => !member.human).length;
  const who =
    agents === 1 ? "The light is a synthetic voice" : `They are ${agents ? spelled(agents) : ""} synthetic voices`;
  write({ preset: status.preset, section: state.section, who, lights: agents > 1 ? ", one for each light" : "" });
  if (state.chord) write({ chord: chordName(state.chord) });
  byId("chord").hidden = !state.chord;
  byId("code").hidden = !code;
  if (code) byId("code").firstChild.src ||= "code.svg";
  for (const list of document.querySelectorAll(".problems")) fill(list, status.problems ?? [], item);
}

export function showDeskFacts(show) {
  const { status, state, piece } = show;
  const { devices, today, recording } = status;
  const { level } = state.input;
  const output = devices.output ? `${devices.output}, ${Math.round(status.latency * 1000)} ms` : "none";
  write({
    about: piece.about,
    time: duration(state.time),
    recording: take(recording),
    playing: playing(state),
    expected: state.expected.join(", ") || "nobody",
    order: percent(state.order),
    frozen: state.learning === false ? ", frozen" : "",
    level: level === null ? "no microphone" : `${Math.round(level)} dBFS`,
    heard: heard(show),
    today: `${counted(today.visits, "visit")}, ${counted(today.turns, "turn")}`,
    port: show.port,
    sounding: condition(show),
    output: status.speakerless ? "this page" : output,
    microphone: [devices.input ?? "none", ...(status.dead_microphone ? ["dead"] : [])].join(": "),
    midi: devices.midi.join(", ") || "none",
    load: `${percent(status.load)}, peak ${percent(status.peak_load)}`,
    dropouts: `${status.dropouts}`,
    restarts: `${status.restarts}`,
    uptime: duration(status.uptime),
  });
  byId("unreachable").hidden = show.desk.reachable;
  byId("desk").classList.toggle("unwritten", Boolean(recording && !recording.writing) || Boolean(show.lost));
  Object.assign(byId("level"), { hidden: level === null, value: level ?? 0 });
  const findings = Object.entries(state.grounded).flatMap(([member, lines]) =>
    lines.map((text) => `${member}: ${text}`),
  );
  fill(byId("grounded"), findings.length ? findings : ["nothing yet"], item);
}

function take(recording) {
  if (!recording) return "";
  const { writing, seconds, file } = recording;
  return writing ? `● ${duration(seconds)} ${file ?? ""}` : "○ Record is on, but nothing is being written";
}

function playing({ sounding }) {
  return sounding ? `${Math.round(sounding.tempo)} BPM, ${keyName(sounding.key)} ${sounding.scale}` : "";
}

function heard({ state, latest, now }) {
  const pitch = state.input.pitch ?? [...latest.values()].findLast((call) => call.human && call.end > now - 1)?.pitch;
  const parts = [
    pitch != null && `${noteName(pitch)} (${pitch.toFixed(1)})`,
    state.chord && `the chord ${chordName(state.chord)}`,
  ];
  return parts.filter(Boolean).join(", ") || "nothing";
}

function condition({ status, state, lost }) {
  if (lost) return lost.over ? "over" : "out of reach";
  if (!status.open) return `closed; opens ${status.opens ?? "later"}`;
  if (status.stopping || state.ending) return "ending";
  return status.sounding ? "sounding" : `not sounding. ${status.silence ?? ""}`;
}
