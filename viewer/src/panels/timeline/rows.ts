import type { Summary } from "../../protocol";
import { indicesWhere } from "../../state/trace";
import { folded, shownDepth } from "../../state/view";

export const SPAN_PX = 17;
export const STATE_PX = 14;
export const MARK_PX = 10;
const PADDING_PX = 3;
const LEAST_ROW_PX = 21;
const COUNTER_PX = 30;
const LOAD_PX = 16;

/** What each lane of lockouts shows, in words. */
export const LOCKOUT_LANES = {
  interrupts_locked: "interrupts locked",
  scheduler_locked: "scheduler locked",
};
type LockoutLane = keyof typeof LOCKOUT_LANES;
export const isLockoutLane = (kind: string): kind is LockoutLane => kind in LOCKOUT_LANES;

export type LaneKind =
  | LockoutLane
  | "runs"
  | "states"
  | "spans"
  | "samples"
  | "marks"
  | "log"
  | "counter"
  | "load"
  | "rounds";

/** A strip of one kind of item. `top` is in CSS pixels from the top of the first row. */
export interface Lane {
  kind: LaneKind;
  depth: number;
  top: number;
  height: number;
}

/** The lanes beside one name. `id` is the CPU, the thread, the series or the task. */
export interface Row {
  type: "cpu" | "thread" | "log" | "counter" | "flow";
  id: number;
  name: string;
  canFold: boolean;
  top: number;
  height: number;
  lanes: Lane[];
}

type LaneSize = [kind: LaneKind, height: number, depth?: number];

class RowList {
  rows: Row[] = [];
  private folded = new Set(folded.value);

  constructor(private summary: Summary) {}

  add(type: Row["type"], id: number, name: string, sizes: LaneSize[], canFold = false): void {
    if (!sizes.length) return;
    const top = totalHeight(this.rows);
    let bottom = top + PADDING_PX;
    const lanes = sizes.map(([kind, height, depth = 0]) => {
      bottom += height;
      return { kind, depth, height, top: bottom - height };
    });
    const height = Math.max(bottom + PADDING_PX - top, LEAST_ROW_PX);
    this.rows.push({ type, id, name, canFold, top, height, lanes });
  }

  addThread(id: number, spansOnly = false): void {
    const { name, depth, states, marks, interrupts, drawn_samples } = this.summary.threads[id];
    const length = Math.min(depth, shownDepth.value);
    const sizes = Array.from({ length }, (_, level): LaneSize => ["spans", SPAN_PX, level]);
    if (states && !interrupts && !spansOnly) sizes.unshift(["states", STATE_PX]);
    for (const kind of Object.keys(LOCKOUT_LANES).filter(isLockoutLane)) {
      if (this.summary.threads[id][kind] && !spansOnly) sizes.push([kind, SPAN_PX]);
    }
    if (drawn_samples && !spansOnly) sizes.push(["samples", MARK_PX]);
    if (this.summary.periods && !spansOnly) sizes.push(["load", LOAD_PX]);
    if (marks && !spansOnly) sizes.push(["marks", MARK_PX]);
    this.add("thread", id, name, this.folded.has(id) ? sizes.slice(0, 1) : sizes, sizes.length > 1);
  }
}

export function totalHeight(rows: Row[]): number {
  const last = rows.at(-1);
  return last ? last.top + last.height : 0;
}

/** Flows; for each core or board its CPUs with their interrupts, threads with spans, and other
 * threads; the log; and counters. */
export function timelineRows(summary: Summary, counters: number[]): Row[] {
  const list = new RowList(summary);
  for (const { task, name } of summary.flows)
    list.add("flow", task, name, [
      ["rounds", SPAN_PX, 0],
      ["rounds", SPAN_PX, 1],
    ]);
  const rank = (id: number) => (summary.threads[id].idle ? 2 : summary.threads[id].depth ? 0 : 1);
  for (const own of new Set([...summary.cpus, ...summary.threads].map(({ source }) => source))) {
    summary.cpus.forEach(({ name, source, runs, interrupts }, cpu) => {
      if (source !== own) return;
      if (runs) list.add("cpu", cpu, name, [["runs", SPAN_PX]]);
      if (interrupts !== null) list.addThread(interrupts);
    });
    const threads = indicesWhere(
      summary.threads,
      (thread) => thread.source === own && !thread.interrupts,
    );
    for (const id of threads.sort((a, b) => rank(a) - rank(b))) list.addThread(id);
  }
  if (summary.log_lines) list.add("log", 0, "Log", [["log", SPAN_PX]]);
  for (const id of counters)
    list.add("counter", id, summary.series[id].name, [["counter", COUNTER_PX]]);
  return list.rows;
}

export function spanRows(summary: Summary, threads: number[] | undefined): Row[] {
  const list = new RowList(summary);
  for (const id of threads ?? summary.threads.keys()) list.addThread(id, true);
  return list.rows;
}
