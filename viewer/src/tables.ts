// `make types` writes this file from the tables in host/. Do not edit it.
import type { Box, Hit, Scale, WeightUnit } from "./protocol";

export type SpanKind = | "scope" | "function" | "interrupt" | "inference" | "layer" | "kernel"
  | "work" | "timer";
export type SiteKind = | "scope" | "function" | "interrupt" | "inference" | "layer" | "kernel"
  | "event" | "log" | "flow" | "deadline" | "work" | "timer" | "lockout" | "allocation";
export type GapCause = | "dropped" | "functions_dropped" | "missing" | "damage" | "frozen"
  | "kernel_calls_dropped" | "values_dropped";
export type MeasureKind = | "layer" | "npu_layer" | "inference" | "flow" | "job" | "scope"
  | "function" | "caller" | "interrupt" | "work" | "timer" | "interrupts_locked"
  | "scheduler_locked" | "event" | "cost" | "caller_cost" | "samples" | "sampled_caller"
  | "thread" | "cpu" | "mark" | "stack" | "heap" | "allocation" | "arena" | "ram" | "flash";
export type MeasureUnit = | "ns" | "share" | "bytes" | "count";
export type Verdict = | "same" | "unsure" | "more" | "less" | "added" | "removed";
export type SectionName = | "crashes" | "deadlocks" | "health" | "threads" | "jobs"
  | "late_rounds" | "spans" | "long_handlers" | "function_totals" | "models" | "blocking"
  | "still_blocked" | "lockouts" | "marks" | "counters" | "memory_regions" | "allocations"
  | "code" | "profile" | "memory_map";
export type SeriesKind = keyof typeof SERIES_KINDS;

export const THREAD_STATES = [ "unknown", "running", "ready", "blocked", "asleep", "suspended",
  "exited", ] as const;
export const SITE_MEASURES: MeasureKind[] = [ "layer", "npu_layer", "inference", "scope",
  "function", "caller", "interrupt", "work", "timer", "cost", "caller_cost", "samples",
  "sampled_caller", ];
export const SERIES_KINDS = {
  counter: { unit: "", isRegion: false, isStack: false },
  cpu_load: { unit: "%", isRegion: false, isStack: false },
  temperature: { unit: "°C", isRegion: false, isStack: false },
  stack: { unit: "", isRegion: true, isStack: true },
  heap: { unit: "", isRegion: true, isStack: false },
  k_heap: { unit: "", isRegion: true, isStack: false },
  slab: { unit: "", isRegion: true, isStack: false },
};

export interface Spread {
  min_ns: number;
  median_ns: number;
  p99_ns: number;
  max_ns: number;
  worst_at_ns: number;
}

export interface CrashFrame {
  function: string | null;
  file: string | null;
  line: number | null;
}

export interface Crash {
  reason: string;
  thread: string;
  function: string | null;
  file: string | null;
  line: number | null;
  at_ns: number;
  text: string;
  reset: boolean;
  survived: boolean;
  address: number | null;
  stack_bytes: number | null;
  callers: CrashFrame[];
}

export interface Deadlock {
  threads: string[];
  objects: string[];
  waits: string[];
  at_ns: number;
  first_held_at_ns: number;
  seen_for_ns: number;
  certain: boolean;
  text: string;
}

export interface Job {
  thread: string;
  task: number;
  kind: "thread" | "interrupt" | "flow";
  period_ns: number;
  count: number;
  coverage: number;
  jitter_ns: number;
  execution: Spread | null;
  overruns: number;
  skipped: number;
  other_runs: number;
  deadline_ns: number | null;
  misses: number | null;
  response: Spread | null;
}

export interface Flow {
  name: string;
  task: number;
  kind: "thread" | "interrupt" | "flow";
  count: number;
  unfinished: number;
  deadline_ns: number | null;
  misses: number | null;
  response: Spread | null;
}

export interface RoundPart {
  name: string;
  kind: string;
  ns: number;
  usual_ns: number;
  is_cause: boolean;
}

export interface LateRound {
  name: string;
  task: number;
  kind: "thread" | "interrupt" | "flow";
  id: number | null;
  at_ns: number;
  response_ns: number;
  ended: boolean;
  deadline_ns: number | null;
  verdict: string;
  estimated: boolean;
  parts: RoundPart[];
}

export interface Span {
  name: string;
  kind: SpanKind;
  count: number;
  summed: number;
  incomplete: number;
  wall_ns: number;
  cpu_ns: number | null;
  self_ns: number | null;
  max_cpu_ns: number | null;
  wall: Spread | null;
  cpu: Spread | null;
  file: string | null;
  line: number | null;
}

export interface ArenaUse {
  size_bytes: number | null;
  persistent_bytes: number | null;
  scratch_bytes: number | null;
  minimum_bytes: number | null;
  needed_bytes: number | null;
  address: number | null;
  status: number | null;
  shared_with: string[];
}

export interface ArenaLayout {
  tensors: { tensor: number; offset: number; bytes: number; }[];
  scratch_buffers: { layer: number | null; offset: number; bytes: number; }[];
  unlisted_scratch_buffers: number;
  persistent: { kind: string; label: string; bytes: number; }[];
}

export interface HotLine {
  file: string;
  line: number;
  samples: number;
  share: number;
  source: string | null;
}

export interface HotFunction {
  site: number;
  name: string;
  samples: number;
  share: number;
  total_samples: number;
  total_share: number;
  lines: HotLine[];
}

export interface Tensor {
  subgraph: number;
  index: number;
  name: string;
  type: string;
  shape: number[];
  bytes: number | null;
  offset: number | null;
  role: string;
  is_input: boolean;
  is_output: boolean;
  quantization: { scales: number[]; zero_points: number[]; dimension: number; } | null;
  first_layer: number | null;
  last_layer: number | null;
}

export interface Peak {
  bytes: number;
  layer: number;
  tensors: number[];
}

export interface Kernel {
  name: string;
  source: "samples" | "prediction";
  cause: string | null;
  reason: string | null;
  remedy: string | null;
}

export interface Layer {
  subgraph: number;
  index: number;
  op: string;
  type: string;
  macs: number | null;
  parameters: number | null;
  weight_bytes: number | null;
  live_bytes: number | null;
  workspace_bytes: number | null;
  inputs: (number | null)[];
  outputs: (number | null)[];
  options: Record<string, string | number>;
  kernel: Kernel | null;
  site: number | null;
  count: number;
  summed: number;
  incomplete: number;
  wall_ns: number;
  cpu_ns: number | null;
  self_ns: number | null;
  max_cpu_ns: number | null;
  wall: Spread | null;
  cpu: Spread | null;
  own_ns: number | null;
  share: number | null;
  ns_per_mac: number | null;
  cycles_per_mac: number | null;
  samples: number;
  functions: HotFunction[];
}

export interface Operator {
  type: string;
  layers: number;
  macs: number | null;
  weight_bytes: number | null;
  count: number;
  self_ns: number | null;
  own_ns: number | null;
  share: number | null;
}

export interface NpuStream {
  layer: number;
  npu: string | null;
  bytes: number | null;
  problem: string | null;
  count: number;
  macs: number;
  weight_traffic_bytes: number;
  dma_bytes: number;
  constant_traffic_bytes: number;
}

export interface NpuSource {
  number: number;
  op: string;
  output: string;
  count: number;
  macs: number;
  weight_traffic_bytes: number;
  dma_bytes: number;
  constant_traffic_bytes: number;
}

export interface NpuMap {
  type: string;
  shape: number[];
}

export interface NpuArea {
  role: string;
  memory: string;
  offset: number;
  bytes: number;
}

export interface NpuOperation {
  layer: number;
  offset: number;
  source: number | null;
  kind: string;
  input: NpuMap | null;
  output: NpuMap | null;
  kernel: { size: number[]; stride: number[]; dilation: number[]; } | null;
  areas: NpuArea[];
  weight_bytes: number;
  macs: number;
  weight_traffic_bytes: number;
  dma_bytes: number;
  constant_traffic_bytes: number;
}

export interface Npu {
  cpu_layers: number[];
  cpu_share: number | null;
  is_whole: boolean;
  count: number;
  macs: number;
  weight_traffic_bytes: number;
  dma_bytes: number;
  constant_traffic_bytes: number;
  fast_memory_bytes: number;
  database: string | null;
  streams: NpuStream[];
  kinds: {
    kind: string;
    count: number;
    macs: number;
    weight_traffic_bytes: number;
    dma_bytes: number;
    constant_traffic_bytes: number;
  }[];
  sources: NpuSource[];
  operations: NpuOperation[];
}

export interface Model {
  name: string;
  model: number;
  site: number | null;
  runtime: string | null;
  inferences: number;
  failed: number;
  first_failure: { status: number; at_ns: number; } | null;
  count: number;
  summed: number;
  incomplete: number;
  wall_ns: number;
  cpu_ns: number | null;
  self_ns: number | null;
  max_cpu_ns: number | null;
  wall: Spread | null;
  cpu: Spread | null;
  cmsis_nn: boolean | null;
  latency: {
    min_ns: number;
    p50_ns: number;
    p90_ns: number;
    p95_ns: number;
    p99_ns: number;
    max_ns: number;
    histogram: number[];
  } | null;
  worst: {
    span: number;
    start_ns: number;
    wall_ns: number;
    cpu_ns: number | null;
    estimated: boolean;
    thread: string;
    delays: { kind: string; name: string; count: number | null; ns: number; }[];
  } | null;
  arenas: ArenaUse[];
  arena: ArenaUse;
  layout: ArenaLayout | null;
  layout_is_partial: boolean;
  samples: number;
  functions: HotFunction[];
  source: string | null;
  format: string | null;
  fingerprint: number | null;
  macs: number | null;
  known_macs: number | null;
  parameters: number | null;
  weight_bytes: number | null;
  variable_bytes: number | null;
  workspace_bytes: number | null;
  tensors: Tensor[];
  edges: { from: number; to: number; tensor: number; }[];
  peak: Peak | null;
  layers: Layer[];
  operators: Operator[];
  npu: Npu | null;
  findings: { kind: string; title: string; evidence: string; advice: string; layers: number[]; }[];
}

export interface Allocator {
  function: string;
  file: string | null;
  line: number | null;
  address: number;
  pool: string;
  kind: SeriesKind;
  thread: string;
  count: number;
  bytes: number;
  failures: number;
  first_failure_at_ns: number | null;
  held_bytes: number;
  held_blocks: number;
  last_held_at_ns: number | null;
  unknown_bytes: number;
  unknown_blocks: number;
  leaking: boolean;
}

export interface FunctionCost {
  site: number;
  name: string;
  binary: string | null;
  self: number;
  total: number;
  self_samples: number;
  total_samples: number;
}

export interface LineCost {
  file: string;
  line: number;
  site: number;
  function: string;
  source: string | null;
  self: number;
  total: number;
  self_samples: number;
  total_samples: number;
}

export interface Profile {
  recording: Record<string, string>;
  events: { name: string; unit: WeightUnit; samples: number; total: number; }[];
  event: number;
  samples: number;
  total: number;
  stacks: { as_recorded: number; whole: number; cut: number; broken: number; };
  threads: {
    index: number;
    name: string;
    tid: number;
    process: string;
    pid: number;
    samples: number;
    total: number;
    off_cpu_ns: number | null;
  }[];
  waits: {
    site: number;
    name: string;
    binary: string | null;
    file: string | null;
    line: number | null;
    callee: string | null;
    count: number;
    total_ns: number;
    blocked_ns: number;
    preempted_ns: number;
    longest_ns: number;
    longest_at_ns: number;
    thread: string;
    threads: number;
  }[];
  functions: FunctionCost[];
  binaries: {
    index: number;
    name: string;
    path: string;
    build_id: string | null;
    symbols: string;
    self: number;
    total: number;
    self_samples: number;
    total_samples: number;
  }[];
  files: {
    file: string;
    self: number;
    total: number;
    self_samples: number;
    total_samples: number;
  }[];
  lines: LineCost[];
}

export interface Report {
  crashes: Crash[];
  deadlocks: Deadlock[];
  format: string;
  events: number;
  start_ns: number;
  duration_ns: number;
  boots: number;
  cpus: number;
  lost_events: number;
  damaged_bytes: number;
  incomplete_spans: number;
  unmatched_ends: number;
  has_scheduler_events: boolean;
  warnings: string[];
  sources: { name: string; first_cpu: number; cpus: number; }[];
  alignment: {
    source: string;
    boot: number;
    start_ns: number;
    duration_ns: number;
    device_start_ns: number;
    clock_hz: number | null;
    cpu_hz: number | null;
    by: "none" | "reference" | "clock" | "counter" | "marks";
    points: number;
    strays: number;
    drift_ppm: number | null;
    error_ns: number | null;
  }[];
  boot_list: {
    start_ns: number;
    duration_ns: number;
    device_start_ns: number;
    first_byte: number;
    clock_hz: number | null;
    cpu_hz: number | null;
  }[];
  gaps: {
    start_ns: number;
    duration_ns: number;
    events: number | null;
    cause: GapCause;
    cpu: number;
  }[];
  summed: {
    start_ns: number;
    duration_ns: number;
    switches: boolean;
    for_link: boolean;
    for_budget: boolean;
  }[];
  interrupts_ns: number;
  recorder_ns: number | null;
  threads: {
    name: string;
    id: number;
    idle: boolean;
    role: string;
    instances: number;
    priority: number | null;
    most_urgent_priority: number | null;
    cpu_ns: number;
    cpu_share: number;
    interrupts_ns: number;
    recorder_ns: number;
    ready_ns: number;
    blocked_ns: number;
    asleep_ns: number;
    switches: number;
    summed: number;
    preemptions: number;
    wakeups: number;
    latency: Spread | null;
  }[];
  jobs: Job[];
  flows: Flow[];
  late_causes: {
    name: string;
    task: number;
    kind: "thread" | "interrupt" | "flow";
    cause: string;
    cause_kind: string;
    count: number;
    total_ns: number;
    max_ns: number;
    worst_at_ns: number;
  }[];
  late_rounds: LateRound[];
  spans: Span[];
  long_handlers: {
    name: string;
    kind: SpanKind;
    count: number;
    max_ns: number;
    worst_at_ns: number;
  }[];
  function_totals: {
    name: string;
    count: number;
    cpu_ns: number;
    self_ns: number;
    file: string | null;
    line: number | null;
  }[];
  models: Model[];
  blocking: {
    object: string;
    call: string;
    count: number;
    blocked_ns: number;
    wait: Spread;
    worst_thread: string;
  }[];
  priority_inversions: {
    kind: string;
    thread: string;
    object: string;
    call: string;
    holder: string;
    delayed_by: string | null;
    count: number;
    blocked_ns: number;
    delayed_ns: number;
    max_ns: number;
    worst_at_ns: number;
  }[];
  still_blocked: {
    thread: string;
    object: string | null;
    call: string | null;
    holder: string | null;
    since_ns: number;
    blocked_ns: number;
    has_timeout: boolean | null;
    deadlocked: boolean;
    holder_ended: boolean;
    summed: boolean;
  }[];
  lockouts: {
    function: string;
    locked: string;
    lower_bound: boolean;
    count: number;
    locked_ns: number;
    length: Spread;
    worst_thread: string;
    file: string | null;
    line: number | null;
  }[];
  marks: { name: string; kind: SiteKind; count: number; failed: number; }[];
  counters: {
    name: string;
    kind: SeriesKind;
    samples: number;
    min: number;
    mean: number;
    max: number;
    last: number;
    max_at_ns: number;
  }[];
  memory_regions: {
    name: string;
    kind: SeriesKind;
    address: number;
    samples: number;
    size_bytes: number | null;
    last_bytes: number;
    peak_bytes: number;
    headroom: number | null;
    growth_bytes_per_second: number;
  }[];
  allocations: Allocator[];
  code: {
    scopes: { site: number; name: string; samples: number; functions: HotFunction[]; }[];
    interrupts: { site: number; name: string; samples: number; functions: HotFunction[]; }[];
    threads: { thread: number; name: string; samples: number; functions: HotFunction[]; }[];
  } | null;
  profile: Profile | null;
  static_ram_bytes: number | null;
  memory_map: {
    ram_bytes: number;
    flash_bytes: number;
    folders: { name: string; ram_bytes: number; flash_bytes: number; }[];
    symbols: {
      name: string;
      file: string | null;
      address: number;
      ram_bytes: number;
      flash_bytes: number;
    }[];
  } | null;
}

export interface SampledEvent {
  name: string;
  unit: WeightUnit;
  samples: number;
}

export interface Thread {
  name: string;
  id: string;
  process: string | null;
  pid: number;
  source: number;
  interrupts: boolean;
  idle: boolean;
  depth: number;
  states: number;
  marks: number;
  drawn_samples: number;
  interrupts_locked: number;
  scheduler_locked: number;
}

export interface Site {
  name: string;
  label?: string;
  kind: SiteKind;
  spans: number;
  marks: number;
  model?: number;
  subgraph?: number;
  index?: number;
  op?: string;
}

export interface Series {
  name: string;
  kind: SeriesKind;
  points: number;
  min: number | null;
  max: number | null;
  address: string;
  size_bytes: number | null;
  thread: number | null;
}

export interface Summary {
  format: string | null;
  events: number;
  end_ns: number;
  has_scheduler_events: boolean;
  has_memory_map: boolean;
  log_lines: number;
  gaps: number;
  periods: number;
  sampled_events: SampledEvent[];
  binaries: string[];
  samples_have_waits: boolean;
  samples_have_cpu: boolean;
  baseline: string | null;
  boots: { start_ns: number; end_ns: number; }[];
  cpus: { name: string; source: number; runs: number; interrupts: number | null; }[];
  threads: Thread[];
  sites: Site[];
  flows: { name: string; task: number; kind: "thread" | "interrupt" | "flow"; }[];
  series: Series[];
  models: { name: string; described: boolean; }[];
}

export interface ThreadTrack {
  thread: number;
  spans: Box[][];
  incomplete: number[];
  states: Box[];
  interrupted: Box[];
  wakeups: Box[];
  marks: Box[];
  samples: Box[];
  interrupts_locked: Box[];
  scheduler_locked: Box[];
}

export interface SummedLoad {
  start_ns: number;
  end_ns: number;
  interrupts_ns: number;
  threads: { thread: number; cpu_ns: number; }[];
}

export interface Timeline {
  cpus: { cpu: number; runs: Box[]; }[];
  threads: ThreadTrack[];
  log: Box[];
  gaps: { start_ns: number; end_ns: number; events: number; cause: GapCause; count: number; }[];
  resets: number[];
  crashes: { at_ns: number; reason: string; }[];
  summed: SummedLoad[];
}

export interface Minimap {
  busy: number[];
}

export interface SeriesPoints {
  series: number;
  time: number[];
  min: number[];
  max: number[];
  last: number[];
}

export interface SeriesAnswer {
  series: SeriesPoints[];
}

export interface Memory {
  regions: { series: number; used: (number | null)[]; }[];
  time: number[];
  used: number[];
  dynamic_bytes: number;
  static_bytes: number | null;
}

export interface Log {
  count: number;
  skipped: number;
  lines: { id: number; time_ns: number; thread: number | null; text: string; }[];
}

export interface Totals {
  duration_ns: number;
  threads: { thread: number; cpu_ns: number; }[];
  spans: {
    site: number;
    count: number;
    wall_ns: number;
    cpu_ns: number | null;
    self_ns: number | null;
    self_wall_ns: number;
  }[];
}

export interface Activity {
  from_ns: number;
  column_ns: number;
  threads: { thread: number; weight: number[]; off_cpu_ns: number[]; }[];
}

export interface SourceLine {
  file: string;
  line: number;
  source: string;
  self: number;
  total: number;
}

export interface FunctionDetails {
  total: number;
  function: {
    site: number;
    name: string;
    binary: string | null;
    self: number;
    total: number;
    self_samples: number;
    total_samples: number;
    callers: FunctionCost[];
    callees: FunctionCost[];
    lines: LineCost[];
  };
  source: SourceLine[];
}

export interface ListedLine {
  depth: number;
  function: string;
  file: string;
  line: number;
  source: string | null;
}

export interface Instruction {
  address: string;
  text: string;
  within: string | null;
  inlined: string | null;
  file: string | null;
  line: number | null;
  self: number;
  total: number;
  self_samples: number;
  total_samples: number;
  is_hottest: boolean;
  is_folded: boolean;
  lines_above: ListedLine[];
}

export interface Disassembly {
  site: number;
  total: number;
  problem: string | null;
  objdump: string | null;
  symbols_left_out: number;
  instructions: Instruction[];
}

export interface HotCode {
  samples: number;
  functions: HotFunction[];
}

export interface Flame {
  unit: WeightUnit;
  total: number;
  frames: {
    site: number | null;
    thread: number | null;
    depth: number;
    offset: number;
    total: number;
    self: number;
    count: number;
    inlined?: boolean;
  }[];
}

export interface ChangeSide {
  name?: string;
  value: number | null;
  count: number | null;
}

export interface ChangeRow {
  kind: MeasureKind;
  name: string;
  model: string | null;
  unit: MeasureUnit;
  per: string | null;
  old: ChangeSide | null;
  new: ChangeSide | null;
  verdict: Verdict;
  change: number | null;
  noise: number | null;
  differences: { what: string; old: string | number | null; new: string | number | null; }[];
  alterations?: string;
  source?: number;
}

export interface Changes {
  changes: ChangeRow[];
  unchanged: ChangeRow[];
  warnings: string[];
  kinds: { name: MeasureKind; heading: string; meaning: string; }[];
}

export interface FlameDiff {
  unit: WeightUnit;
  sampled: boolean;
  per: Scale;
  total: number;
  frames: {
    name: string;
    site: number | null;
    thread: number | null;
    old: ChangeSide | null;
    new: ChangeSide | null;
    verdict: Verdict;
    change: number | null;
    noise: number | null;
    depth: number;
    offset: number;
    total: number;
    self: number;
    count: number;
    inlined?: boolean;
  }[];
}

export interface Search {
  sites: number[];
  count: number;
  position: number | null;
  hit: Hit | null;
}

export interface Arg {
  name: string;
  value: string | number | null;
}

export interface SpanDetails {
  type: "span" | "mark";
  id: number;
  site: number;
  thread: number | null;
  start_ns: number;
  end_ns: number;
  depth: number;
  name: string;
  status: "whole" | "incomplete" | "failed" | "open";
  wall_ns: number;
  cpu_ns: number | null;
  self_ns: number | null;
  parent: number | null;
  ordinal: number;
  previous: number | null;
  next: number | null;
  args: Arg[];
  file: string | null;
  line: number | null;
  away_is_estimate: boolean;
  away: {
    reason: string;
    thread: number | null;
    site: number | null;
    count: number;
    time_ns: number;
  }[];
}

export interface MarkDetails {
  type: "span" | "mark";
  id: number;
  site: number;
  thread: number | null;
  start_ns: number;
  end_ns: number;
  depth: number;
  name: string;
  text: string | null;
  args: Arg[];
}

export interface ThreadTime {
  thread: number;
  time_ns: number;
}

export interface StateDetails {
  thread: number;
  state: (typeof THREAD_STATES)[number];
  start_ns: number;
  end_ns: number;
  cpu: number;
  woken_by: number | null;
  preempted_by: number | null;
  blocked_at: number | null;
  holders: ThreadTime[];
  ran_instead: ThreadTime[];
}

export interface Leg {
  thread: number;
  interrupt: number | null;
  start_ns: number;
  end_ns: number;
}

export interface RoundBox {
  start_ns: number;
  end_ns: number;
  count: number;
  lane: number;
  name: string;
  task: number;
  kind: "thread" | "interrupt" | "flow";
  id: number | null;
  at_ns: number;
  response_ns: number;
  ended: boolean;
  deadline_ns: number | null;
  verdict: string;
  legs: Leg[];
}

export interface TaskRounds {
  task: number;
  rounds: RoundBox[];
}

export interface Rounds {
  tasks: TaskRounds[];
}

export interface RoundDetails {
  name: string;
  task: number;
  kind: "thread" | "interrupt" | "flow";
  id: number | null;
  at_ns: number;
  response_ns: number;
  ended: boolean;
  deadline_ns: number | null;
  verdict: string;
  estimated: boolean;
  parts: RoundPart[];
  legs: Leg[];
  previous_ns: number | null;
  next_ns: number | null;
}

export interface Instance {
  type: "span" | "mark";
  id: number;
  site: number;
  thread: number | null;
  start_ns: number;
  end_ns: number;
  depth: number;
}

export interface Worst {
  hit: Instance | null;
}

export interface Histogram {
  count: number;
  spread: Spread | null;
  bins: { from_ns: number; to_ns: number; count: number; span: number | null; }[];
}

export interface Statistics {
  spans: {
    site: number;
    count: number;
    summed: number;
    incomplete: number;
    wall_ns: number;
    cpu_ns: number | null;
    self_ns: number | null;
    max_cpu_ns: number | null;
    wall: Spread | null;
    cpu: Spread | null;
  }[];
}
