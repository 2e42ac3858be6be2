// Colours, and the small things that every canvas needs.

export const TAU = 2 * Math.PI;
export const CLASH = "#ff7a78";
export const PERSON = "#ffffff";
export const INK = "#e9edf5";
export const FAINT = "#93a1ba";
export const SANS = getComputedStyle(document.body).fontFamily;
export const SERIF = getComputedStyle(document.body).getPropertyValue("--serif");

const CHOIRS = ["#ffd68f", "#7fe3d6", "#a9b8ff", "#bfe89a", "#e2b3ff", "#8fd0ff"];
const MOST_PIXELS = 2560 * 1440;
const HALO_PIXELS = 128;
const THIN = 1.5; // pixels
const INVISIBLE = 0.012;

export const clamp = (value, low = 0, high = 1) => Math.min(Math.max(value, low), high);
export const mix = (from, to, share) => from + (to - from) * share;

/** From -1 to 1, and always the same for the same seed. */
export const noise = (seed) => ((Math.abs(Math.sin(seed * 12.9898) * 43758.5453) % 1) - 0.5) * 2;

/** Of a member or a call. */
export function colourOf(show, { human, choir }) {
  return human ? PERSON : CHOIRS[Math.max(Object.keys(show.piece.choirs).indexOf(choir), 0) % CHOIRS.length];
}

/** A cleared context that measures in CSS pixels, with the canvas's width and height. */
export function blank(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const scale = Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / (width * height || 1)));
  const pixels = { width: Math.round(width * scale), height: Math.round(height * scale) };
  if (canvas.width !== pixels.width || canvas.height !== pixels.height) Object.assign(canvas, pixels);
  const pen = canvas.getContext("2d");
  pen.reset();
  pen.scale(scale, scale);
  Object.assign(pen, { lineCap: "round", lineJoin: "bevel", pixel: 1 / scale });
  return { pen, width, height };
}

/** A thin line is drawn one pixel wide, with the same amount of light: that is many times faster. */
export function stroke(pen, colour, alpha, width) {
  if (alpha < INVISIBLE) return;
  const lineWidth = width < THIN * pen.pixel ? 0.99 * pen.pixel : width;
  Object.assign(pen, { strokeStyle: colour, globalAlpha: clamp((alpha * width) / lineWidth), lineWidth }).stroke();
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

const halos = new Map();

export function halo(pen, colour, alpha, x, y, across, up = across) {
  if (alpha < INVISIBLE) return;
  if (!halos.has(colour)) {
    const [image, half] = [new OffscreenCanvas(HALO_PIXELS, HALO_PIXELS), HALO_PIXELS / 2];
    const brush = image.getContext("2d");
    const light = (brush.fillStyle = brush.createRadialGradient(half, half, 0, half, half, half));
    for (let stop = 0; stop <= 16; stop++) {
      const opacity = Math.round(255 * (1 - stop / 16) ** 3.2);
      light.addColorStop(stop / 16, colour + opacity.toString(16).padStart(2, "0"));
    }
    brush.fillRect(0, 0, HALO_PIXELS, HALO_PIXELS);
    halos.set(colour, image.transferToImageBitmap());
  }
  pen.globalAlpha = clamp(alpha);
  pen.drawImage(halos.get(colour), x - across, y - up, 2 * across, 2 * up);
}
