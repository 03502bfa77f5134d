// Links, search matches and keys all lead here: to a selected item that is in sight.
import { batch, computed, effect, signal } from "@preact/signals";
import type { Filter, Hit, Instance, Metric, StateDetails } from "../protocol";
import type { Interval } from "../ui/interval";
import { ask } from "./query";
import { noWhole } from "./reasons";
import { latestChoice } from "./reveal";
import { counters, generation, hasInstances, indicesWhere, notice, siteOf, summary } from "./trace";
import {
  chosenModel,
  filter,
  focusedRegion,
  folded,
  range,
  type Selection,
  selectedSite,
  selection,
  show,
  shownDepth,
  threadFilter,
  toggleFold,
  visible,
} from "./view";

const INSTANT_WINDOW_NS = 2e6;

/** A request that the dock bring a panel to the front, and others too if they do not hide it. */
export const wantedPanel = signal<{ id: string; beside?: string[] } | null>(null);

/** A row of the timeline, and perhaps one lane of it. */
export interface RowPlace {
  type: "thread" | "log" | "counter" | "flow";
  id: number;
  lane?: "spans" | "marks";
  depth?: number;
}

/** A request that the timeline scroll. */
export const wantedRow = signal<RowPlace | null>(null);

/** The selected span, mark or state, once it is known. */
const selected = signal<Instance | StateDetails | null>(null);

/** What Details shows while nothing is selected. Keys and buttons then act on it. */
export const previewed = signal<Instance | null>(null);

const current = computed(() => (selection.value ? selected.value : previewed.value));
export const currentSpan = computed(() =>
  current.value && "type" in current.value && current.value.type === "span" ? current.value : null,
);
export const currentSite = computed(() =>
  selection.value ? selectedSite.value : (previewed.value?.site ?? null),
);

const extentOf = (item: { start_ns: number; end_ns: number }): Interval => ({
  from: item.start_ns,
  to: item.end_ns,
});

export const currentExtent = computed(() => current.value && extentOf(current.value));

function rowOf(item: Instance | StateDetails): RowPlace {
  if (!("type" in item)) return { type: "thread", id: item.thread };
  if (item.thread === null || siteOf(item.site).kind === "log") return { type: "log", id: 0 };
  const lane = item.type === "span" ? "spans" : "marks";
  return { type: "thread", id: item.thread, lane, depth: item.depth };
}

export const selectedRow = computed<RowPlace | null>(() => {
  const item = selection.value;
  if (item?.type === "thread") return { type: "thread", id: item.id };
  if (item?.type === "series") return { type: "counter", id: item.id };
  return selected.value && rowOf(selected.value);
});

export const selectSite = (id: number) => {
  selection.value = { type: "site", id };
};

function showRow(place: RowPlace): void {
  if (place.type === "thread" && folded.value?.includes(place.id)) toggleFold(place.id);
  shownDepth.value = Math.max(shownDepth.value, (place.depth ?? 0) + 1);
  wantedRow.value = place;
  wantedPanel.value = {
    id: "timeline",
    beside: place.type === "log" ? ["details", "log"] : ["details"],
  };
}

export function revealThread(id: number): void {
  batch(() => {
    selection.value = { type: "thread", id };
    const { states, depth, marks } = summary.value.threads[id];
    if (summary.value.sampled_events.length && !(states || depth || marks))
      wantedPanel.value = { id: "activity" };
    else showRow({ type: "thread", id });
  });
}

export function revealSeries(id: number): void {
  batch(() => {
    selection.value = { type: "series", id };
    if (counters.value.includes(id)) return showRow({ type: "counter", id });
    focusedRegion.value = id;
    wantedPanel.value = { id: "memory" };
  });
}

/** One that was sampled or totalled, and so has no instance. */
export function revealFunction(site: number): void {
  selectSite(site);
  wantedPanel.value = { id: summary.value.sampled_events.length ? "function" : "details" };
}

/** Zooms so that the interval takes the middle of the timeline. */
function zoomTo({ from, to }: Interval): void {
  const margin = (to - from) / 2 || INSTANT_WINDOW_NS / 2;
  show({ from: from - margin, to: to + margin });
}

export function goTo(interval: Interval): void {
  wantedPanel.value = { id: "timeline" };
  zoomTo(interval);
}

function suitsZoom({ from, to }: Interval): boolean {
  const part = (to - from) / (visible.value.to - visible.value.from);
  return from === to || (part > 0.01 && part < 0.9);
}

/** Keeps the zoom and the position where the item can be made out with them. */
export function reveal(item: Instance | StateDetails, alwaysZoom = false): void {
  const extent = extentOf(item);
  const { from, to } = visible.value;
  batch(() => {
    selection.value =
      "type" in item
        ? { type: item.type, id: item.id }
        : { type: "state", id: item.thread, time: item.start_ns };
    showRow(rowOf(item));
    const shift = (extent.from + extent.to - from - to) / 2;
    if (alwaysZoom || !suitsZoom(extent)) zoomTo(extent);
    else if (extent.from < from || extent.to > to) show({ from: from + shift, to: to + shift });
  });
}

function revealHit(hit: Hit): void {
  if ("site" in hit) reveal(hit);
  else ({ thread: revealThread, series: revealSeries, function: revealFunction })[hit.type](hit.id);
}

export async function revealSpan(id: number): Promise<void> {
  const span = await ask("span", { id });
  if (span) reveal(span);
}

/** The round of a job or flow that was due at `time`, with its deadline in sight. */
export async function revealRound(task: number, time: number): Promise<void> {
  const round = await ask("round", { task, time });
  if (!round) return;
  const { at_ns, response_ns, deadline_ns, legs } = round;
  batch(() => {
    selection.value = { type: "round", id: task, time: at_ns };
    showRow(
      round.kind === "flow" ? { type: "flow", id: task } : { type: "thread", id: legs[0].thread },
    );
    zoomTo({ from: at_ns, to: at_ns + Math.max(response_ns, deadline_ns ?? 0) });
  });
}

/** The report gives a thread by its name, which several may have. The latest to wait so is meant. */
export async function revealWait(name: string, state: "ready" | "blocked", time: number) {
  const namesakes = indicesWhere(summary.value.threads, (thread) => thread.name === name);
  const states = await Promise.all(namesakes.map((thread) => ask("state", { thread, time })));
  const [wait] = states
    .flatMap((found) => (found?.state === state ? found : []))
    .sort((a, b) => b.start_ns - a.start_ns);
  if (wait) reveal(wait, true);
  else goTo({ from: time, to: time });
}

/** `among` is what the figure that leads here was taken from. */
export async function jumpToWorst(
  site: number,
  metric: Metric = "wall",
  among: Filter = filter.value,
) {
  const { name, spans, marks } = siteOf(site);
  if (!spans) {
    notice.value = `${name} has no longest instance: ${marks ? "its events have no length" : "the trace does not hold its single calls"}.`;
    return;
  }
  const worst = await ask("worst", { ...among, site, metric });
  if (worst?.hit) reveal(worst.hit, true);
  else if (worst) notice.value = noWhole(`instance of ${name}`);
}

function originOfSearch(item: Selection | null) {
  if (!item || "time" in item) return null;
  if (item.type !== "site") return { [item.type]: item.id };
  return hasInstances(item.id) ? null : { function: item.id };
}

function originOfStep() {
  const item = selection.value ?? previewed.value;
  return item?.type === "span" || item?.type === "mark" ? { [item.type]: item.id } : null;
}

/** Steps through the instances of a site or a text, from the selection or else the screen's edge. */
export async function step(what: { site: number } | { text: string }, forward: boolean) {
  const origin = "text" in what ? originOfSearch(selection.value) : originOfStep();
  const found = await ask("search", {
    ...what,
    ...(origin ?? { time: Math.round(forward ? visible.value.from : visible.value.to) }),
    direction: forward ? "next" : "previous",
  });
  if (found?.hit) revealHit(found.hit);
  return found;
}

/** A thread, a counter or a function has no time, so a new search takes it first from anywhere. */
export async function beginSearch(text: string) {
  const found = await ask("search", { text });
  if (!found?.hit || "site" in found.hit) return step({ text }, true);
  revealHit(found.hit);
  return found;
}

export function zoomToSelection(): void {
  const chosen = selection.value;
  if (chosen?.type === "round") return void revealRound(chosen.id, chosen.time);
  const item = range.value && !selection.value ? null : current.value;
  if (item) reveal(item, true);
  else if (range.value) goTo(range.value);
}

export function measureSelection(): void {
  const extent = currentExtent.value;
  if (extent && extent.from < extent.to) range.value = extent;
}

export const isThreadSelected = (thread: number) =>
  selection.value?.type === "thread" && selection.value.id === thread;

export const isThreadChosen = (thread: number) => threadFilter.value?.includes(thread) ?? true;

/** Undefined if the trace has no such thing, as after a wrong link. */
async function lookUp(item: Selection): Promise<Instance | StateDetails | null | undefined> {
  if ("time" in item) {
    const { id, time } = item;
    if (item.type === "state") return ask("state", { thread: id, time });
    return (await ask("round", { task: id, time })) && null;
  }
  if (item.type === "span" || item.type === "mark") return ask(item.type, { id: item.id });
  const { sites, threads, series } = summary.peek();
  return item.id in { site: sites, thread: threads, series }[item.type] ? null : undefined;
}

const fromAddress = selection.peek();

async function resolveSelection(): Promise<void> {
  const item = selection.peek();
  const found = item && (await lookUp(item));
  if (item !== selection.peek()) return;
  batch(() => {
    if (found === undefined) selection.value = null;
    selected.value = found ?? null;
    const site =
      found === null && item?.type === "site"
        ? item.id
        : found && "site" in found
          ? found.site
          : null;
    selectedSite.value = site;
    if (!item || item === fromAddress) return;
    latestChoice.value = item;
    if (site !== null) chosenModel.value = siteOf(site).model ?? chosenModel.value;
  });
}

effect(() => {
  selection.value;
  if (generation.value >= 0) queueMicrotask(resolveSelection);
});

effect(() => {
  selection.value;
  range.value;
  threadFilter.value;
  notice.value = null;
});
