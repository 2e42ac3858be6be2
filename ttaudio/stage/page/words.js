// How things are written.

const KEYS = ["C", "C♯", "D", "E♭", "E", "F", "F♯", "G", "A♭", "A", "B♭", "B"];
const NUMBERS = "no one two three four five six seven eight nine ten eleven twelve".split(" ");

export const title = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
export const percent = (share) => `${Math.round(100 * share)}%`;
export const counted = (count, thing) => `${count} ${thing}${count === 1 ? "" : "s"}`;
export const spelled = (count) => NUMBERS[count] ?? count;
export const keyName = (key) => KEYS[Math.round(key) % 12];
export const noteName = (pitch) => `${keyName(pitch)}${Math.floor(Math.round(pitch) / 12) - 1}`;
export const chordName = (name) => name.replaceAll("#", "♯").replace(/([A-G\d])b/g, "$1♭");

export function duration(seconds) {
  const days = Math.floor(seconds / 86400);
  const clock = new Date(seconds * 1000).toISOString().slice(11, 19);
  return days ? `${counted(days, "day")}, ${clock}` : clock.replace(/^00:0?/, "");
}

/** A control's value. */
export function reading({ name, kind, unit, choices }, value) {
  if (kind === "switch") return value ? "on" : "off";
  if (kind === "choice") return choices[value];
  if (name === "key") return keyName(value);
  return `${Number(value.toFixed(name === "tempo" ? 0 : 1))} ${unit}`.trim();
}
