// The far shore: wooded hills, lowest where the dawn comes, and their reflection.

import { line, mix, noise, shade } from "./paint.js";

const RIDGES = [
  { rise: 74, hill: 330, trees: 0, alpha: 0.22 },
  { rise: 46, hill: 210, trees: 2.5, alpha: 0.36 },
  { rise: 20, hill: 150, trees: 8, alpha: 0.66 },
];
const DARK = "#02050b";

/** Smooth, from -1 to 1, with about one hill between whole numbers. */
function rolling(position) {
  const [whole, part] = [Math.floor(position), position % 1];
  return mix(noise(whole), noise(whole + 1), part * part * (3 - 2 * part));
}

export function drawShore(pen, width, water, unit) {
  RIDGES.forEach(({ rise, hill, trees, alpha }, ridge) => {
    const skyline = Array.from({ length: Math.ceil(width / (2.5 * unit)) + 1 }, (_, point) => {
      const x = point * 2.5 * unit;
      const along = x / unit / hill + 40 * ridge + 3;
      const valley = Math.min(Math.abs((2 * x) / width - 1.04) * 1.35, 1) ** 1.5;
      const land = rise * (0.72 + 0.3 * rolling(along) + 0.1 * rolling(3.1 * along));
      const tree = point % 2 ? trees * Math.abs(noise(point + ridge)) * (1 + 0.8 * rolling(4 * along)) : 0;
      return [x, (land + tree) * mix(0.16 - 0.08 * ridge, 1, valley) * unit];
    });
    const reflection = pen.createLinearGradient(0, water, 0, water + 1.1 * (rise + trees) * unit);
    reflection.addColorStop(0, `${DARK}c0`);
    reflection.addColorStop(1, `${DARK}00`);
    for (const [side, colour] of [
      [-1, DARK],
      [1, reflection],
    ]) {
      pen.beginPath();
      line(pen, [[0, water], ...skyline.map(([x, up]) => [x, water + side * up]), [width, water]]);
      shade(pen, colour, alpha);
    }
  });
}
