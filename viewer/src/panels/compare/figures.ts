// How a change reads, and its colour.
import type { Change, Verdict } from "../../protocol";
import { palette } from "../../state/theme";
import { percent } from "../../ui/format";

/** What rounds to nothing has no sign. */
export const signed = (format: (size: number) => string) => (value: number) => {
  const size = format(Math.abs(value));
  return /[1-9]/.test(size) ? `${value > 0 ? "+" : "-"}${size}` : size;
};

export const signedPercent = signed(percent);

/** The change as a part of the old value. */
export function growth(row: Change): number | null {
  return row.new && row.old?.value && row.change !== null ? row.change / row.old.value : null;
}

/** Blue against orange holds for colour-blind eyes, and dark text reads on both. */
const [LESS, MORE] = ["#3d9bff", "#ff8a1f"];
const STRENGTHS = [40, 70, 100];
export const STEPS = [0.1, 0.5];

/** From the theme's grey towards either colour, so that more change stands out more. */
export function shade(sign: number, step: number): string {
  const { neutral } = palette.value;
  if (!sign) return neutral;
  return `color-mix(in srgb, ${sign > 0 ? MORE : LESS} ${STRENGTHS[step]}%, ${neutral})`;
}

export function changeColor(row: Change): string {
  if (row.verdict === "added" || row.verdict === "removed")
    return shade(row.new ? 1 : -1, STEPS.length);
  const size = row.verdict === "unsure" ? 0 : Math.abs(growth(row) ?? 1);
  const sign = row.verdict === "same" ? 0 : (row.change ?? 0);
  return shade(sign, STEPS.filter((step) => size >= step).length);
}

export const VERDICTS: Record<Verdict, string> = {
  same: "no change beyond the noise",
  unsure: "too few instances to tell",
  more: "more",
  less: "less",
  added: "only in the new trace",
  removed: "only in the old trace",
};
