import { batch, effect, signal } from "@preact/signals";
import type { Instance, Metric } from "../protocol";
import type { Interval } from "../ui/interval";
import { ask } from "./query";
import { generation, summary } from "./trace";
import {
  filter,
  range,
  revealedThread,
  selectedSite,
  selection,
  show,
  threadFilter,
  visible,
} from "./view";

const INSTANT_WINDOW_NS = 2e6;

/** A request that the dock bring a panel to the front. */
export const wantedPanel = signal<{ id: string } | null>(null);

/** The selected span, mark or state on the timeline. */
export const selectedExtent = signal<Interval | null>(null);

export const selectSite = (id: number) => {
  selection.value = { type: "site", id };
};

export function revealThread(thread: number): void {
  wantedPanel.value = { id: "timeline" };
  revealedThread.value = { thread };
}

/** Zooms so that the interval takes the middle of the timeline. */
export function goTo({ from, to }: Interval): void {
  const margin = (to - from) / 2 || INSTANT_WINDOW_NS / 2;
  wantedPanel.value = { id: "timeline" };
  show({ from: from - margin, to: to + margin });
}

function suitsZoom({ from, to }: Interval): boolean {
  const part = (to - from) / (visible.value.to - visible.value.from);
  return from === to || (part > 0.01 && part < 0.9);
}

/** Keeps the zoom and the position where the instance can be made out with them. */
export function reveal(hit: Instance, alwaysZoom = false): void {
  const extent = { from: hit.start_ns, to: hit.end_ns };
  const { from, to } = visible.value;
  batch(() => {
    selection.value = { type: hit.type, id: hit.id };
    wantedPanel.value = { id: "timeline" };
    if (hit.thread !== null) revealThread(hit.thread);
    const shift = (extent.from + extent.to - from - to) / 2;
    if (alwaysZoom || !suitsZoom(extent)) goTo(extent);
    else if (extent.from < from || extent.to > to) show({ from: from + shift, to: to + shift });
  });
}

export async function revealSpan(id: number): Promise<void> {
  const span = await ask("span", { id });
  if (span) reveal(span);
}

export async function jumpToWorst(site: number, metric: Metric = "wall"): Promise<void> {
  const worst = await ask("worst", { ...filter.value, site, metric });
  const hit = worst?.hit ?? (await ask("search", { site }))?.hit;
  if (hit) reveal(hit, true);
}

/** Steps through the instances of a site or a text, from the selection or else the screen's edge. */
export async function step(what: { site: number } | { text: string }, forward: boolean) {
  const item = selection.value;
  const origin =
    item?.type === "span" || item?.type === "mark"
      ? { [item.type]: item.id }
      : { time: Math.round(forward ? visible.value.from : visible.value.to) };
  const found = await ask("search", {
    ...what,
    ...origin,
    direction: forward ? "next" : "previous",
  });
  if (found?.hit) reveal(found.hit);
  return found;
}

export function zoomToSelection(): void {
  const target = selectedExtent.value ?? range.value;
  if (target) goTo(target);
}

export function measureSelection(): void {
  const extent = selectedExtent.value;
  if (extent && extent.from < extent.to) range.value = extent;
}

export const isThreadChosen = (thread: number) => threadFilter.value?.includes(thread) ?? true;

async function resolveSelection(): Promise<void> {
  const item = selection.peek();
  selectedExtent.value = null;
  selectedSite.value =
    item?.type === "site" && item.id < summary.peek().sites.length ? item.id : null;
  if (!item || item.type === "site") return;
  const found = await (item.type === "state"
    ? ask("state", { thread: item.id, time: item.time })
    : ask(item.type, { id: item.id }));
  if (item !== selection.peek()) return;
  batch(() => {
    if (!found) selection.value = null;
    selectedExtent.value = found ? { from: found.start_ns, to: found.end_ns } : null;
    selectedSite.value = found && "site" in found ? found.site : null;
  });
}

effect(() => {
  selection.value;
  if (generation.value >= 0) queueMicrotask(resolveSelection);
});
