// Colours, and the small things that every canvas needs.

export const TAU = 2 * Math.PI;
export const CLASH = "#ff7a78";
export const PERSON = "#ffffff";
export const GOLD = "#ffd68f";
export const INK = "#e9edf5";
export const FAINT = "#93a1ba";
export const INVISIBLE = 0.012; // an alpha
export const SANS = getComputedStyle(document.body).fontFamily;
export const SERIF = getComputedStyle(document.body).getPropertyValue("--serif");

const CHOIRS = [GOLD, "#7fe3d6", "#a9b8ff", "#bfe89a", "#e2b3ff", "#8fd0ff"];
const MOST_PIXELS = 2560 * 1440;
const THIN = 1.5; // pixels

export const clamp = (value, low = 0, high = 1) => Math.min(Math.max(value, low), high);
export const mix = (from, to, share) => from + (to - from) * share;

/** From -1 to 1, and always the same for the same seed. */
export const noise = (seed) => ((Math.abs(Math.sin(seed * 12.9898) * 43758.5453) % 1) - 0.5) * 2;

/** Of a member or a call. */
export function colourOf(show, { human, choir }) {
  return human ? PERSON : CHOIRS[Math.max(Object.keys(show.piece.choirs).indexOf(choir), 0) % CHOIRS.length];
}

export const translucent = (colour, alpha) =>
  colour +
  Math.round(255 * alpha)
    .toString(16)
    .padStart(2, "0");

/** A cleared context that measures in CSS pixels, with the canvas's width and height. */
export function blank(canvas, options) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const pixel = 1 / Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / (width * height || 1)));
  const pixels = { width: Math.round(width / pixel), height: Math.round(height / pixel) };
  if (canvas.width !== pixels.width || canvas.height !== pixels.height) Object.assign(canvas, pixels);
  return { pen: penFor(canvas, pixel, options), width, height };
}

/** The context of a new canvas that is not on the screen. `pixel` is how wide one of its pixels measures. */
export function sheet(width, height, { pixel = 1, ...options } = {}) {
  const pixels = [width, height].map((length) => Math.max(Math.round(length / pixel), 1));
  return penFor(new OffscreenCanvas(...pixels), pixel, options);
}

function penFor(canvas, pixel, options) {
  const pen = canvas.getContext("2d", options);
  pen.reset();
  pen.scale(1 / pixel, 1 / pixel);
  return Object.assign(pen, { lineCap: "round", lineJoin: "bevel", pixel });
}

/** Copies a picture pixel for pixel, which with no graphics card is several times faster than stretching it. */
export function stamp(pen, image, x, y, alpha = 1) {
  const { pixel } = pen;
  const [left, top] = [Math.round(x / pixel), Math.round(y / pixel)];
  pen.globalAlpha = clamp(alpha);
  pen.drawImage(image, left * pixel, top * pixel, image.width * pixel, image.height * pixel);
}

/** A thin line is drawn one pixel wide, with the same amount of light: that is many times faster. */
export function stroke(pen, colour, alpha, width) {
  if (alpha < INVISIBLE) return;
  const lineWidth = width < THIN * pen.pixel ? 0.99 * pen.pixel : width;
  pen.strokeStyle = colour;
  pen.globalAlpha = clamp((alpha * width) / lineWidth);
  pen.lineWidth = lineWidth;
  pen.stroke();
}

export function shade(pen, colour, alpha) {
  Object.assign(pen, { fillStyle: colour, globalAlpha: clamp(alpha) }).fill();
}

export function write(pen, text, x, y, colour, alpha = 1) {
  Object.assign(pen, { fillStyle: colour, globalAlpha: clamp(alpha) }).fillText(text, x, y);
}

export function line(pen, points) {
  pen.moveTo(...points[0]);
  for (const point of points.slice(1)) pen.lineTo(...point);
}

export function rule(pen, from, to, alpha, colour = FAINT) {
  pen.beginPath();
  line(pen, [from, to]);
  stroke(pen, colour, alpha, 1);
}

export function disc(pen, x, y, radius) {
  pen.moveTo(x + radius, y);
  pen.arc(x, y, radius, 0, TAU);
}

/** A person's shape, wherever an agent's is a disc. */
export function diamond(pen, x, y, radius) {
  line(pen, [
    [x, y - 1.5 * radius],
    [x + radius, y],
    [x, y + 1.5 * radius],
    [x - radius, y],
  ]);
  pen.closePath();
}
