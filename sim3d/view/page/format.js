// Numbers as people read them.

export const spaced = (name) => name.replaceAll("_", " ");
export const capitalized = (word) => word[0].toUpperCase() + word.slice(1);
export const rgb = (color) => `rgb(${color.join(" ")})`;
export const percent = (share) => `${Math.round(100 * share)}%`;

export function fixed(value, digits) {
  const text = (value ?? NaN).toFixed(digits);
  return Number(text) === 0 ? (0).toFixed(digits) : text;
}

export function signed(value, digits) {
  const text = fixed(value, digits);
  return Number(text) > 0 ? `+${text}` : text;
}

// Three figures and an SI prefix. Lengths and speeds go no higher than kilo.
export function quantity(value, unit) {
  const prefixes = unit.startsWith("m") ? ["", "k"] : ["", "k", "M", "G", "T"];
  const power = Math.min(
    Math.floor(Math.log10(Math.max(Math.abs(value) * 1.0005, 1)) / 3),
    prefixes.length - 1,
  );
  const scaled = value / 1000 ** power;
  const digits = [99.95, 9.995].filter((edge) => Math.abs(scaled) < edge).length;
  return `${fixed(scaled, digits)} ${prefixes[power]}${unit}`;
}

// With enough decimals to tell steps of `dt` apart.
export function seconds(time, dt) {
  const digits = [1, 2, 3, 4, 5].find((count) => Math.abs(Number(dt.toFixed(count)) - dt) < 1e-3 * dt);
  return `${fixed(time, digits ?? 6)} s`;
}
