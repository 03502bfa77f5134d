import { computed } from "@preact/signals";
import type { ComponentType } from "preact";
import type { Summary } from "../protocol";
import { counters, regions, summary } from "../state/trace";
import { Compare } from "./compare/Compare";
import { Details } from "./details/Details";
import { Flame } from "./flame/Flame";
import { Log } from "./Log";
import { Memory } from "./memory/Memory";
import { Ram } from "./memory/Ram";
import { Model } from "./model/Model";
import { Overview } from "./Overview";
import { Plots } from "./Plots";
import { Activity } from "./profile/Activity";
import { Costs } from "./profile/Costs";
import { FunctionView } from "./profile/FunctionView";
import { Recording } from "./profile/Recording";
import { SampleFlame } from "./profile/SampleFlame";
import { Threads } from "./Threads";
import { Timeline } from "./timeline/Timeline";

export interface Panel {
  /** Saved layouts and links name it. */
  id: string;
  title: string;
  component: ComponentType;
  /** Where the default layout puts it. Panels of one place become tabs, the first in front. */
  place: "main" | "side" | "summary" | "analysis";
  /** Whether the trace holds anything for it. */
  suits(trace: Summary): boolean;
}

const hasSpans = (trace: Summary) => trace.sites.some((site) => site.spans > 0);
const hasStates = (trace: Summary) => trace.threads.some((thread) => thread.states > 0);
const hasSamples = (trace: Summary) => trace.sampled_events.some((event) => event.samples > 0);
const hasItems = (trace: Summary) =>
  hasSpans(trace) || hasStates(trace) || trace.sites.some((site) => site.marks > 0);

const PANELS: Panel[] = [
  {
    id: "compare",
    title: "Compare",
    component: Compare,
    place: "main",
    suits: (trace) => trace.baseline !== null,
  },
  { id: "samples", title: "Flame graph", component: SampleFlame, place: "main", suits: hasSamples },
  { id: "costs", title: "Costs", component: Costs, place: "main", suits: hasSamples },
  { id: "function", title: "Function", component: FunctionView, place: "side", suits: hasSamples },
  { id: "recording", title: "Summary", component: Recording, place: "summary", suits: hasSamples },
  { id: "activity", title: "Activity", component: Activity, place: "analysis", suits: hasSamples },
  {
    id: "timeline",
    title: "Timeline",
    component: Timeline,
    place: "main",
    suits: (trace) => hasItems(trace) || counters.value.length > 0,
  },
  { id: "details", title: "Details", component: Details, place: "side", suits: hasItems },
  {
    id: "overview",
    title: "Overview",
    component: Overview,
    place: "summary",
    suits: (trace) => !hasSamples(trace),
  },
  {
    id: "model",
    title: "Model",
    component: Model,
    place: "analysis",
    suits: (trace) => trace.models.length > 0,
  },
  { id: "flame", title: "Flame graph", component: Flame, place: "analysis", suits: hasSpans },
  { id: "threads", title: "Threads", component: Threads, place: "analysis", suits: hasStates },
  {
    id: "memory",
    title: "Memory",
    component: Memory,
    place: "analysis",
    suits: () => regions.value.length > 0,
  },
  {
    id: "ram",
    title: "RAM",
    component: Ram,
    place: "analysis",
    suits: (trace) => trace.has_memory_map || regions.value.length > 0,
  },
  {
    id: "plots",
    title: "Plots",
    component: Plots,
    place: "analysis",
    suits: () => counters.value.length > 0,
  },
  {
    id: "log",
    title: "Log",
    component: Log,
    place: "analysis",
    suits: (trace) => trace.log_lines > 0,
  },
];

/** As text, so that it changes only when the set of panels does. */
export const suitingIds = computed(() =>
  PANELS.flatMap((panel) => (panel.suits(summary.value) ? [panel.id] : [])).join(),
);

export const panels = computed(() =>
  PANELS.filter(({ id }) => suitingIds.value.split(",").includes(id)),
);
