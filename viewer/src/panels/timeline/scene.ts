import {
  type Box,
  type RoundDetails,
  type SeriesPoints,
  type SummedLoad,
  type TaskRounds,
  THREAD_STATES,
  type Timeline,
} from "../../protocol";
import { summary } from "../../state/trace";
import type { Selection } from "../../state/view";
import { snap } from "../../ui/draw";
import { clamp, type Interval } from "../../ui/interval";
import type { Lane, Row } from "./rows";

/** All that one picture of the tracks is made from. */
export interface Scene {
  width: number;
  height: number;
  scrollTop: number;
  window: Interval;
  /** From nanoseconds to CSS pixels. */
  x(time: number): number;
  /** Those on screen. */
  rows: Row[];
  timeline: Timeline;
  series: SeriesPoints[];
  flows: TaskRounds[];
  /** The selected one. */
  round: RoundDetails | undefined;
  /** By mark, for the first lines on screen. */
  logTexts: Map<number, string>;
  range: Interval | null;
  selection: Selection | null;
  /** While searching, the sites that match. */
  matches: Set<number> | null;
}

export const RUNNING = THREAD_STATES.indexOf("running");

export const REACH_PX = 4;

/** At least a pixel wide, and cut just outside the screen, as huge coordinates draw wrongly. */
export function edges(
  { x, width }: Scene,
  start: number,
  end: number,
): [left: number, right: number] {
  const left = snap(clamp(x(start), -4, width + 4));
  return [left, Math.max(snap(clamp(x(end), -4, width + 4)), left + 1)];
}

export const trackOf = (scene: Scene, row: Row) =>
  row.type === "thread"
    ? scene.timeline.threads.find(({ thread }) => thread === row.id)
    : undefined;

export const pointsOf = (scene: Scene, row: Row) =>
  scene.series.find(({ series }) => series === row.id);

export function boxesOf(scene: Scene, row: Row, lane: Lane): Box[] {
  switch (lane.kind) {
    case "runs":
      return scene.timeline.cpus.find(({ cpu }) => cpu === row.id)?.runs ?? [];
    case "log":
      return scene.timeline.log;
    case "spans":
      return trackOf(scene, row)?.spans[lane.depth] ?? [];
    case "counter":
    case "load":
    case "rounds":
      return [];
    default:
      return trackOf(scene, row)?.[lane.kind] ?? [];
  }
}

/** A row's part of summed time. The first CPU's interrupts stand for those of all. */
export function summedTime(load: SummedLoad, row: Row): number {
  if (summary.peek().cpus[0]?.interrupts === row.id) return load.interrupts_ns;
  return load.threads.find(({ thread }) => thread === row.id)?.cpu_ns ?? 0;
}

/** The part of a box that its items cover; for states, the part spent running. */
export const busyShare = ([start, end, , , , busy]: Box) =>
  end > start ? busy / (end - start) : 1;

export function isSelected({ selection }: Scene, row: Row, lane: Lane, box: Box): boolean {
  const [start, end, tag, id, count] = box;
  switch (selection?.type) {
    case "span":
      return lane.kind === "spans" && id === selection.id;
    case "mark":
      return (lane.kind === "marks" || lane.kind === "log") && id === selection.id;
    case "state": {
      const thread = lane.kind === "runs" ? tag : lane.kind === "states" ? row.id : null;
      return (
        count === 1 && thread === selection.id && start <= selection.time && selection.time < end
      );
    }
    default:
      return false;
  }
}
