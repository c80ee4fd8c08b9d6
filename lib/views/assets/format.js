/** @typedef {"ratio" | "seconds" | "count" | "per_second" | "bytes" | "bytes_per_second"} Unit */

/** @param {number} value */
const digits = (value) => String(Number(value.toPrecision(value < 0.1 ? 2 : 3)));

/** @type {(value: number, units: string[]) => string} */
function scaled(value, units) {
  let step = 0;
  while (value / 1000 ** step >= 999.5 && step < units.length - 1) {
    step++;
  }
  return digits(value / 1000 ** step) + units[step];
}

/** @type {Record<Unit, (value: number) => string>} */
const formats = {
  ratio: (value) => `${digits(Math.round(value * 1e5) / 1e3)}%`,
  seconds: (value) => (value === 0 ? "0" : scaled(value * 1e6, [" µs", " ms", " s"])),
  count: (value) => scaled(value, ["", "k", "M", "G"]),
  per_second: (value) => `${formats.count(value)}/s`,
  bytes: (value) => scaled(value, [" B", " kB", " MB", " GB", " TB"]),
  bytes_per_second: (value) => `${formats.bytes(value)}/s`,
};

/** @type {(value: number | null | undefined, unit: Unit) => string} */
export const format = (value, unit) => (typeof value === "number" ? formats[unit](value) : "–");

/** @param {number} milliseconds Since 1970. */
export const clockTime = (milliseconds) => new Date(milliseconds).toTimeString().slice(0, 8);
