// What all panels share: the stretch of time on screen, the selected range, threads and item.
import { batch, computed, signal } from "@preact/signals";
import type { Filter } from "../protocol";
import type { Axis } from "../ui/gestures";
import { clamp, type Interval, panned, zoomed } from "../ui/interval";
import { isFollowing, isLive, paused, summary } from "./trace";
import { type Codec, indicesCodec, textCodec, urlChoice, urlSignal } from "./url";

const NARROWEST_NS = 20;
const LIVE_WINDOW_NS = 10e9;

export type Selection =
  { type: "span" | "mark" | "site"; id: number } | { type: "state"; id: number; time: number }; // the id is the thread

const intervalCodec: Codec<Interval> = {
  parse(text) {
    const [from, to] = indicesCodec.parse(text) ?? [];
    return from < to ? { from, to } : undefined;
  },
  print: ({ from, to }) => `${Math.round(from)},${Math.round(to)}`,
};

const selectionCodec: Codec<Selection> = {
  parse(text) {
    const [, type, id, time] =
      /^(span|mark|site|state),(\d{1,9})(?:,(\d{1,16}))?$/.exec(text) ?? [];
    return type ? ({ type, id: Number(id), time: Number(time ?? 0) } as Selection) : undefined;
  },
  print: (item) => `${item.type},${item.id}${item.type === "state" ? `,${item.time}` : ""}`,
};

const zoom = urlSignal<Interval | null>("view", null, intervalCodec);
export const range = urlSignal<Interval | null>("range", null, intervalCodec);
export const selection = urlSignal<Selection | null>("select", null, selectionCodec);
export const activePanel = urlSignal<string>("panel", "", textCodec);
export const scope = urlChoice("figures", ["all", "visible"]);
const chosenThreads = urlSignal<number[] | null>("threads", null, indicesCodec);

/** The site of the selected item, once it is known. */
export const selectedSite = signal<number | null>(null);

/** A request that the timeline scroll to a thread. */
export const revealedThread = signal<{ thread: number } | null>(null);

export const whole = computed(() => ({
  from: 0,
  to: Math.max(summary.value.end_ns, NARROWEST_NS),
}));

export const visible = computed<Interval>(() => {
  const end = whole.value.to;
  if (isFollowing.value) {
    const width = zoom.value ? zoom.value.to - zoom.value.from : LIVE_WINDOW_NS;
    return { from: Math.max(0, end - width), to: end };
  }
  return zoom.value ? panned(zoom.value, 0, whole.value) : whole.value;
});

export const threadFilter = computed(() => {
  const known = chosenThreads.value?.filter((thread) => thread < summary.value.threads.length);
  return known?.length ? known : undefined;
});

export function toggleThread(thread: number): void {
  const chosen = threadFilter.value ?? [];
  const next = chosen.includes(thread) ? chosen.filter((t) => t !== thread) : [...chosen, thread];
  chosenThreads.value = next.length ? next : null;
}

export function chooseAllThreads(): void {
  chosenThreads.value = null;
}

export function inWholeNs({ from, to }: Interval): Interval {
  return { from: Math.floor(from), to: Math.ceil(to) };
}

/** What tables and flame graphs add up. */
export const filter = computed<Filter>(() => {
  const frozen = paused.value ? whole.value : null;
  const interval = range.value ?? (scope.value === "visible" ? visible.value : frozen);
  return { ...(interval && inWholeNs(interval)), threads: threadFilter.value };
});

/** Moving away from the newest events pauses a live view. */
export function show(interval: Interval | null): void {
  batch(() => {
    if (isLive.value) paused.value = true;
    zoom.value = interval && zoomed(interval, 1, 0.5, whole.value, NARROWEST_NS);
  });
}

export function togglePause(): void {
  if (isFollowing.value) show(visible.value);
  else paused.value = false;
}

export function timeAt(fraction: number): number {
  const { from, to } = visible.value;
  return Math.round(from + clamp(fraction, 0, 1) * (to - from));
}

export const timeAxis: Axis = {
  zoom(factor, at) {
    zoom.value = zoomed(visible.value, factor, at, whole.value, NARROWEST_NS);
  },
  pan: (fraction) => show(panned(visible.value, fraction, whole.value)),
  measure(start, end) {
    if (isFollowing.value) show(visible.value);
    const [from, to] = [timeAt(Math.min(start, end)), timeAt(Math.max(start, end))];
    range.value = from < to ? { from, to } : null;
  },
};
