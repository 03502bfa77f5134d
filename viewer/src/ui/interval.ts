export interface Interval {
  from: number;
  to: number;
}

export const clamp = (value: number, least: number, most: number) =>
  Math.max(least, Math.min(most, value));

function placed(from: number, width: number, bounds: Interval): Interval {
  const fitting = Math.min(width, bounds.to - bounds.from);
  const start = clamp(from, bounds.from, bounds.to - fitting);
  return { from: start, to: start + fitting };
}

export function panned({ from, to }: Interval, fraction: number, bounds: Interval): Interval {
  return placed(from + fraction * (to - from), to - from, bounds);
}

/** Scales the width by `factor`, holding still the point at the fraction `at` of it. */
export function zoomed(
  { from, to }: Interval,
  factor: number,
  at: number,
  bounds: Interval,
  narrowest: number,
): Interval {
  const width = Math.max((to - from) * factor, narrowest);
  return placed(from + at * (to - from - width), width, bounds);
}

/** Maps an interval onto CSS pixels from 0 to `width`. */
export function scale({ from, to }: Interval, width: number): (value: number) => number {
  return (value) => ((value - from) / (to - from)) * width;
}

/** The least of 1, 2 and 5 times a power of ten that is at least `rough`. */
export function niceStep(rough: number): number {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
}

export function ticks({ from, to }: Interval, step: number): number[] {
  const first = Math.ceil(from / step);
  const count = Math.max(0, Math.floor(to / step) - first + 1);
  return Array.from({ length: count }, (_, index) => (first + index) * step);
}
