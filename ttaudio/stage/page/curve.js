// The desk's learning curve.

import { FAINT, SANS, blank, clamp, line, mix, rule, shade, stroke, write } from "./paint.js";

const CURVE = "#7fe3d6";

export function drawCurve(canvas, show) {
  const { pen, width, height } = blank(canvas);
  const [left, right, top, bottom] = [38, width - 6, 8, height - 20];
  const now = show.state.time;
  const minutes = clamp(Math.ceil((now - (show.curve[0]?.[0] ?? now)) / 60), 2, 10);
  Object.assign(pen, { font: `11px ${SANS}`, textBaseline: "middle" });
  for (const share of [0, 0.5, 1]) {
    const y = mix(bottom, top, share);
    rule(pen, [left, y], [right, y], 0.16);
    write(pen, `${share * 100}%`, 0, y, FAINT);
  }
  write(pen, `${minutes} minutes ago`, left, height - 6, FAINT);
  pen.textAlign = "right";
  write(pen, "now", right, height - 6, FAINT);
  const points = [...show.curve, [now, show.state.order]]
    .filter(([time]) => now - time <= 60 * minutes)
    .map(([time, order]) => [mix(right, left, (now - time) / 60 / minutes), mix(bottom, top, order)]);
  pen.beginPath();
  line(pen, points);
  stroke(pen, CURVE, 1, 2);
  pen.lineTo(right, bottom);
  pen.lineTo(points[0][0], bottom);
  shade(pen, CURVE, 0.1);
}
