import { computed } from "@preact/signals";
import type { ComponentType } from "preact";
import type { Summary } from "../protocol";
import { counters, hasSamples, hasSpans, isOnlySampled, regions, summary } from "../state/trace";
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
import { Threads } from "./Threads";
import { Timing } from "./Timing";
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
  /** It always comes with another, and is no part of a saved layout's name. */
  isImplied?: boolean;
}

const spans = () => hasSpans.value;
const onlySamples = () => isOnlySampled.value;
const hasStates = (trace: Summary) => trace.threads.some((thread) => thread.states > 0);
const mayHaveRounds = (trace: Summary) =>
  trace.flows.length > 0 || trace.threads.some((thread) => thread.states > 1 || thread.interrupts);
const hasItems = (trace: Summary) =>
  spans() || hasStates(trace) || trace.sites.some((site) => site.marks > 0);

// These lead where a trace has only samples, and follow the timeline where it has spans.
const flame = { title: "Flame graph", component: Flame };
const costs = { id: "costs", title: "Costs", component: Costs };
const oneFunction = { id: "function", title: "Function", component: FunctionView };
const overview = { title: "Overview", component: Overview };
const activity = { id: "activity", title: "Activity", component: Activity };

const PANELS: Panel[] = [
  {
    id: "compare",
    title: "Compare",
    component: Compare,
    place: "main",
    suits: (trace) => trace.baseline !== null,
  },
  { ...flame, id: "samples", place: "main", suits: onlySamples },
  { ...costs, place: "main", suits: onlySamples },
  { ...oneFunction, place: "side", suits: onlySamples },
  { ...overview, id: "recording", place: "summary", suits: onlySamples },
  { ...activity, place: "analysis", suits: onlySamples },
  {
    id: "timeline",
    title: "Timeline",
    component: Timeline,
    place: "main",
    suits: (trace) => hasItems(trace) || counters.value.length > 0,
  },
  { id: "details", title: "Details", component: Details, place: "side", suits: hasItems },
  { ...overview, id: "overview", place: "summary", suits: () => !onlySamples() },
  {
    id: "model",
    title: "Model",
    component: Model,
    place: "analysis",
    suits: (trace) => trace.models.length > 0,
  },
  { ...flame, id: "flame", place: "analysis", suits: spans },
  { id: "threads", title: "Threads", component: Threads, place: "analysis", suits: hasStates },
  {
    id: "timing",
    title: "Timing",
    component: Timing,
    place: "analysis",
    suits: mayHaveRounds,
    isImplied: true,
  },
  {
    id: "memory",
    title: "Memory",
    component: Memory,
    place: "analysis",
    suits: (trace) =>
      regions.value.length > 0 || trace.sites.some((site) => site.kind === "allocation"),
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
  { ...costs, place: "analysis", suits: spans, isImplied: true },
  { ...oneFunction, place: "side", suits: spans, isImplied: true },
  { ...activity, place: "analysis", suits: () => spans() && hasSamples.value },
];

/** As text, so that it changes only when the set of panels does. */
const suiting = computed(() => PANELS.map((panel) => Number(panel.suits(summary.value))).join(""));

export const panels = computed(() => PANELS.filter((_, index) => suiting.value[index] === "1"));
