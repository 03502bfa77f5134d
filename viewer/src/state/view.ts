// What all panels share: the stretch of time on screen, the selected range, threads and item.
import { batch, computed, type Signal, signal } from "@preact/signals";
import type { Filter } from "../protocol";
import type { Axis } from "../ui/gestures";
import { clamp, type Interval, panned, zoomed } from "../ui/interval";
import { indicesWhere, isFollowing, paused, pausedAt, summary } from "./trace";
import {
  type Codec,
  indexCodec,
  indicesCodec,
  intervalCodec,
  textCodec,
  urlChoice,
  urlSignal,
} from "./url";

const NARROWEST_NS = 20;
const LIVE_WINDOW_NS = 10e9;
const USUAL_DEPTH = 64;

export type Selection =
  | { type: "span" | "mark" | "site" | "thread" | "series"; id: number }
  | { type: "state" | "round"; id: number; time: number }; // the id is the thread, or the task

const selectionCodec: Codec<Selection> = {
  parse(text) {
    const [, type, id, time] =
      /^(span|mark|site|thread|series|state|round),(\d{1,9})(?:,(\d{1,16}))?$/.exec(text) ?? [];
    if (type === "state" || type === "round")
      return { type, id: Number(id), time: Number(time ?? 0) };
    return type ? ({ type, id: Number(id) } as Selection) : undefined;
  },
  print: (item) => `${item.type},${item.id}${"time" in item ? `,${item.time}` : ""}`,
};

const zoom = urlSignal<Interval | null>("view", null, intervalCodec);
export const range = urlSignal<Interval | null>("range", null, intervalCodec);
export const selection = urlSignal<Selection | null>("select", null, selectionCodec);
export const activePanel = urlSignal<string>("panel", "", textCodec);
export const scope = urlChoice("figures", ["all", "visible"]);
export const chosenThreads = urlSignal<number[] | null>("threads", null, indicesCodec);
/** Its threads count while no thread is chosen. */
export const chosenProcess = urlSignal<number | null>("process", null, indexCodec);
export const chosenModel = urlSignal<number | null>("network", null, indexCodec);
/** The series of the region that the memory plots zoom into. */
export const focusedRegion = urlSignal<number | null>("region", null, indexCodec);
export const folded = urlSignal<number[] | null>("folded", null, indicesCodec);
/** The most rows of spans for a thread. A link to a deeper span raises it. */
export const shownDepth = urlSignal<number>("depth", USUAL_DEPTH, indexCodec);

/** The site of the selected item, once it is known. */
export const selectedSite = signal<number | null>(null);

export const whole = computed(() => ({
  from: 0,
  to: Math.max((paused.value && pausedAt.value) || summary.value.end_ns, NARROWEST_NS),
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
  const { threads } = summary.value;
  const known =
    chosenThreads.value?.filter((thread) => thread < threads.length) ??
    indicesWhere(threads, ({ pid }) => pid === chosenProcess.value);
  return known.length ? known : undefined;
});

function toggle(list: Signal<number[] | null>, item: number): void {
  const now = list.value ?? [];
  const next = now.includes(item) ? now.filter((other) => other !== item) : [...now, item];
  list.value = next.length ? next : null;
}

export const toggleThread = (thread: number) => toggle(chosenThreads, thread);
export const toggleFold = (thread: number) => toggle(folded, thread);

/** With null, all threads. */
export function chooseProcess(pid: number | null): void {
  batch(() => {
    chosenProcess.value = pid;
    chosenThreads.value = null;
  });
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
    if (isFollowing.value) pausedAt.value = summary.value.end_ns;
    zoom.value = interval && zoomed(interval, 1, 0.5, whole.value, NARROWEST_NS);
  });
}

export function togglePause(): void {
  if (isFollowing.value) show(visible.value);
  else pausedAt.value = null;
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
