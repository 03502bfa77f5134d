// How a change reads, and its colour.
import type { Change, Verdict } from "../../protocol";
import { percent } from "../../ui/format";

export const signed = (format: (size: number) => string) => (value: number) =>
  `${value > 0 ? "+" : value < 0 ? "-" : ""}${format(Math.abs(value))}`;

export const signedPercent = signed(percent);

/** The change as a part of the old value. */
export function growth(row: Change): number | null {
  return row.new && row.old?.value && row.change !== null ? row.change / row.old.value : null;
}

/** Blue against orange holds for colour-blind eyes, and dark text reads on all of these. */
export const LESS = ["#c6dff2", "#92c1e6", "#5ba0d9"];
export const MORE = ["#fbd9b5", "#f7b173", "#ee8438"];
export const STEPS = [0.1, 0.5];

/** Undefined where nothing is known to have changed. */
export function changeColor(row: Change): string | undefined {
  if (row.verdict === "added") return MORE.at(-1);
  if (row.verdict === "removed") return LESS.at(-1);
  if (row.verdict === "same" || !row.change) return undefined;
  const size = row.verdict === "unsure" ? 0 : Math.abs(growth(row) ?? 1);
  return (row.change > 0 ? MORE : LESS)[STEPS.filter((step) => size >= step).length];
}

export const VERDICTS: Record<Verdict, string> = {
  same: "no change beyond the noise",
  unsure: "too few instances to tell",
  more: "more",
  less: "less",
  added: "only in the new trace",
  removed: "only in the old trace",
};
