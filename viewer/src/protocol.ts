// The questions that the program answers. docs/queries.md gives their meaning, and tables.ts, which
// is generated, the answers. Times are nanoseconds. `site`, `thread`, `series` and `model` index the
// summary's arrays.

import type * as Answers from "./tables";

export * from "./tables";

export type Metric = "wall" | "cpu";
export type Scale = "call" | "all" | "second" | "run";
export type WeightUnit = "ns" | "count";

/** With nothing given, the whole trace. */
export interface Range {
  from?: number;
  to?: number;
}

export interface Filter extends Range {
  threads?: number[];
}

/** Each is an index. With none, the first event, on any CPU and in any binary. */
export interface SampleFilter extends Filter {
  event?: number;
  cpu?: number;
  binary?: number;
}

export interface Screen extends Range {
  /** In columns: CSS pixels, as a rule. */
  width: number;
}

interface FlameShape {
  width: number;
  direction?: "down" | "up";
  merge?: 0 | 1;
  left?: number;
  right?: number;
}

/**
 * One item, or `count` narrow ones merged. `tag` and `id` are those of the longest.
 * `busy` is the time that they cover; for states, the time spent running.
 */
export type Box = [
  start: number,
  end: number,
  tag: number,
  id: number,
  count: number,
  busy: number,
];

/** A function is a hit only if it has no instance, being sampled or totalled. */
export type Hit = Answers.Instance | { type: "thread" | "series" | "function"; id: number };

export type Frame = Answers.Flame["frames"][number];
export type DiffFrame = Answers.FlameDiff["frames"][number];
export type Change = Pick<DiffFrame, "verdict" | "old" | "new" | "change" | "noise">;
export type Cost = Omit<Answers.FunctionCost, "site" | "name" | "binary">;

/** For each query, its parameters and its answer. A list goes into a request joined by commas. */
export interface Queries {
  summary: [Record<string, never>, Answers.Summary];
  timeline: [Screen & { cpus?: number[]; threads?: number[]; depth?: number }, Answers.Timeline];
  minimap: [Screen, Answers.Minimap];
  series: [Screen & { series: number[] }, Answers.SeriesAnswer];
  memory: [Screen, Answers.Memory];
  log: [Range & { limit?: number; mark?: number }, Answers.Log];
  totals: [Filter, Answers.Totals];
  activity: [Screen & SampleFilter, Answers.Activity];
  function: [SampleFilter & { metric?: Metric; site: number }, Answers.FunctionDetails];
  disassembly: [SampleFilter & { site: number }, Answers.Disassembly];
  flame: [
    SampleFilter & FlameShape & { metric?: Metric; site?: number; nest?: 0 | 1 },
    Answers.Flame,
  ];
  code: [SampleFilter & ({ site: number } | { thread: number }), Answers.HotCode];
  changes: [Record<string, never>, Answers.Changes];
  flame_diff: [
    FlameShape & { weight?: "samples" | "cpu"; widths?: "new" | "old"; per?: Scale },
    Answers.FlameDiff,
  ];
  search: [
    { text?: string; site?: number; direction?: "next" | "previous"; time?: number } & {
      [origin in Hit["type"]]?: number;
    },
    Answers.Search,
  ];
  span: [{ id: number }, Answers.SpanDetails];
  mark: [{ id: number }, Answers.MarkDetails];
  state: [{ thread: number; time: number }, Answers.StateDetails];
  rounds: [Screen & { tasks: number[] }, Answers.Rounds];
  round: [{ task: number; time: number }, Answers.RoundDetails];
  worst: [Filter & { site: number; metric?: Metric }, Answers.Worst];
  histogram: [Filter & { site: number; metric?: Metric; bins?: number }, Answers.Histogram];
  statistics: [Filter, Answers.Statistics];
  /** The answer has the members of each section named. */
  report: [SampleFilter & { sections?: Answers.SectionName[] }, Answers.Report];
  models: [Filter, Pick<Answers.Report, "models">];
}

export type QueryName = keyof Queries;
export type Params<Name extends QueryName> = Queries[Name][0];
export type Answer<Name extends QueryName> = Queries[Name][1];

/** The body of every answer whose HTTP status is not 200. */
export interface Failure {
  error: string;
}

/** The answer of `api/status` and `api/open`, and the data of each event of `api/events`. */
export interface Status {
  name: string;
  /** Rises when ids and indices lose their meaning, as when another trace is opened. */
  generation: number;
  /** Rises when names or finished rows change, as when an ELF is added. Ids stay valid. */
  revision: number;
  events: number;
  end_ns: number;
  live: {
    state: "waiting" | "receiving" | "ended";
    bytes: number;
    /** Where the capture is being saved. */
    files: string[];
    error: string | null;
  } | null;
  /** The name of a live source that goes on behind this trace. */
  left_live: string | null;
}
