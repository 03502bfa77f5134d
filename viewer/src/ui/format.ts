import { SERIES_KINDS, type SeriesKind } from "../protocol";
import { type Interval, niceStep, ticks } from "./interval";

export const UNKNOWN = "–";
const COUNT_TICK_PX = 120;

type Units = [size: number, name: string][];
const TIME_UNITS: Units = [
  [1e9, "s"],
  [1e6, "ms"],
  [1e3, "µs"],
  [1, "ns"],
];
const BYTE_UNITS: Units = [
  [2 ** 30, "GiB"],
  [2 ** 20, "MiB"],
  [2 ** 10, "KiB"],
  [1, "B"],
];

const unitFor = (value: number, units: Units) =>
  units.find(([size]) => Math.abs(value) >= size) ?? units[units.length - 1];

function withUnit(value: number, units: Units, digits: number): string {
  const [size, name] = unitFor(value, units);
  const scaled = value / size;
  const magnitude = Math.floor(Math.log10(Math.abs(Number(scaled.toPrecision(digits)))));
  const decimals = size === 1 ? 0 : digits - 1 - magnitude;
  return `${scaled.toFixed(Math.max(0, decimals))} ${name}`;
}

export const duration = (ns: number) => withUnit(ns, TIME_UNITS, 4);
export const knownDuration = (ns: number | null) => (ns === null ? "unknown" : duration(ns));
export const bytes = (size: number) => withUnit(size, BYTE_UNITS, 3).replace(/\.0+ /, " ");
export const count = (value: number) => String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ",");
export const percent = (share: number) => `${(share * 100).toFixed(1)}%`;
export const plural = (n: number, noun: string) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
export const decimal = (value: number) =>
  Number.isInteger(value) ? count(value) : String(Number(value.toPrecision(5)));

/** A point on the timeline, to the microsecond or else to the given step. */
export function timestamp(ns: number, step = 1000, unitOf = ns): string {
  const [size, name] = unitFor(unitOf, TIME_UNITS);
  const decimals = Math.max(0, Math.ceil(Math.log10(size / step) - 1e-9));
  return `${(ns / size).toFixed(decimals)} ${name}`;
}

/** Labelled ticks for a time axis, spaced so that the labels cannot touch. */
export function timeTicks(interval: Interval, width: number): { at: number; label: string }[] {
  const perPixel = (interval.to - interval.from) / width;
  const longest = timestamp(interval.to, perPixel * 80).length;
  const step = Math.max(1, niceStep(perPixel * (longest * 7 + 30)));
  return ticks(interval, step).map((at) => ({ at, label: timestamp(at, step, interval.to) }));
}

export function countTicks(interval: Interval, width: number): { at: number; label: string }[] {
  const step = Math.max(1, niceStep(((interval.to - interval.from) / width) * COUNT_TICK_PX));
  return ticks(interval, step).map((at) => ({ at, label: count(at) }));
}

export function seriesFormat(kind: SeriesKind): (value: number) => string {
  const { unit, isRegion } = SERIES_KINDS[kind];
  const ending = unit === "%" ? unit : ` ${unit}`.trimEnd();
  return isRegion ? bytes : (value) => decimal(value) + ending;
}

export const GAP_CAUSES = {
  dropped: "the recording buffer was full",
  functions_dropped: "function events were dropped",
  kernel_calls_dropped: "kernel calls were dropped",
  values_dropped: "marks, counters and kernel calls were dropped",
  missing: "packets are missing",
  damage: "bytes were damaged",
  frozen: "recording was frozen",
};

/** "aten::add.out" as "add": where room is short, ExecuTorch's names all look alike. */
export const shortOperator = (name: string) =>
  name.replace(/^\w+::(?:quantized_)?(\w+)\.\w+$/, "$1");
