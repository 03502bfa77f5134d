import { computed } from "@preact/signals";
import { palette } from "../state/theme";
import { hasSamples, summary } from "../state/trace";

const KINDS = ["layer", "inference", "scope", "function", "interrupt", "kernel", "work", "timer"];

const cycle = (colors: string[], index: number) => colors[index % colors.length];

export const fillColor = (index: number) => cycle(palette.value.fills, index);
export const lineColor = (index: number) => cycle(palette.value.lines, index);

/** Sites take the colours in turn, so that neighbours differ. Layers of one operator share one. */
const colorIndex = computed(() => {
  const byName = new Map<string, number>();
  const { sites } = summary.value;
  for (const kind of KINDS) {
    for (const { op, name } of sites.filter(
      (site) => site.kind === kind && (site.spans || hasSamples.value),
    )) {
      if (!byName.has(op ?? name)) byName.set(op ?? name, byName.size);
    }
  }
  return { byName, bySite: sites.map(({ op, name }) => byName.get(op ?? name) ?? 0) };
});

export const siteColor = (site: number) => fillColor(colorIndex.value.bySite[site] ?? 0);

export function operatorColor(op: string): string {
  const index = colorIndex.value.byName.get(op);
  return index === undefined ? palette.value.neutral : fillColor(index);
}

export const threadColor = (thread: number) =>
  summary.value.threads[thread]?.idle ? palette.value.neutral : fillColor(thread);

/** From pale to deep orange, for a share from 0 to 1. Dark text reads on all of it. */
export const heatColor = (share: number) =>
  `hsl(${44 - 26 * share} ${70 + 20 * share}% ${90 - 30 * share}%)`;

export function translucent(color: string, opacity: number): string {
  return `color-mix(in srgb, ${color} ${Math.round(opacity * 100)}%, transparent)`;
}
