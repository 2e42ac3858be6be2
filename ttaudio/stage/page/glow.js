// Soft light, from pictures that are each painted once.

import { INVISIBLE, clamp, sheet, stamp, translucent } from "./paint.js";

const SIZE_STEP = 1.08; // halos come in sizes this far apart, so that none has to be stretched
const REACH = 0.8; // of a halo's radius; there is no light to see beyond
const STOPS = 16;
const ORB_PIXELS = 32;
const ORB_RIM = 1.25; // of its radius

const pictures = new Map();

export const forgetGlows = () => pictures.clear();

/** `stops` are the colours from the centre outwards. */
function picture(name, across, up, stops) {
  if (!pictures.has(name)) {
    const pen = sheet(2 * across, 2 * up);
    pen.setTransform(across, 0, 0, up, across, up);
    pen.fillStyle = pen.createRadialGradient(0, 0, 0, 0, 0, 1);
    for (const stop of stops()) pen.fillStyle.addColorStop(...stop);
    pen.fillRect(-1, -1, 2, 2);
    pictures.set(name, pen.canvas.transferToImageBitmap());
  }
  return pictures.get(name);
}

/** Vary its alpha, not its radius, which moves in steps. */
export function halo(pen, colour, alpha, x, y, radius, flatness = 1) {
  if (alpha < 2 * INVISIBLE) return;
  const across = Math.ceil(SIZE_STEP ** Math.round(Math.log((REACH * radius) / pen.pixel) / Math.log(SIZE_STEP)));
  const up = Math.ceil(across * flatness);
  const image = picture(`${colour} ${across} ${up}`, across, up, () =>
    Array.from({ length: STOPS + 1 }, (_, stop) => [
      stop / STOPS,
      translucent(colour, stop < STOPS ? (1 - (REACH * stop) / STOPS) ** 3.2 : 0),
    ]),
  );
  stamp(pen, image, x - across * pen.pixel, y - up * pen.pixel, alpha);
}

/** A lamp with a white heart. It is small enough to stretch, so it moves and swells smoothly. */
export function orb(pen, colour, alpha, x, y, radius) {
  if (alpha < INVISIBLE) return;
  const image = picture(colour, ORB_PIXELS, ORB_PIXELS, () => [
    [0, "#ffffff"],
    [0.62, colour],
    [0.74, colour],
    [0.84, translucent(colour, 0.25)],
    [1, translucent(colour, 0)],
  ]);
  const half = ORB_RIM * radius;
  pen.globalAlpha = clamp(alpha);
  pen.drawImage(image, x - half, y - half, 2 * half, 2 * half);
}
