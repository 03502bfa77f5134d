import { type Box, THREAD_STATES } from "../../protocol";
import { siteName, siteOf, summary, threadName } from "../../state/trace";
import type { Selection } from "../../state/view";
import {
  count,
  duration,
  GAP_CAUSES,
  percent,
  plural,
  seriesFormat,
  timestamp,
} from "../../ui/format";
import type { Point } from "../../ui/gestures";
import { clamp, type Interval } from "../../ui/interval";
import type { Tip } from "../../ui/Tooltip";
import { pickRound } from "./rounds";
import { type Lane, LOCKOUT_LANES, type Row } from "./rows";
import { boxesOf, pointsOf, REACH_PX, type Scene, summedTime, trackOf } from "./scene";

export interface Picked {
  tip: Tip;
  selection?: Selection;
  extent?: Interval;
}

function nearest(scene: Scene, boxes: Box[], x: number): Box | undefined {
  const distance = ([start, end]: Box) => Math.max(scene.x(start) - x, x - scene.x(end), 0);
  return boxes
    .filter((box) => distance(box) <= REACH_PX)
    .sort((a, b) => distance(a) - distance(b))[0];
}

function describe(scene: Scene, row: Row, lane: Lane, box: Box, pointedTime: number): Picked {
  const [start, end, tag, id, merged] = box;
  const extent = { from: start, to: end };
  const time = Math.round(clamp(pointedTime, start, Math.max(start, end - 1)));
  const length =
    end > start ? `${duration(end - start)} from ${timestamp(start)}` : `at ${timestamp(start)}`;
  const lines =
    merged > 1 ? [`and ${count(merged - 1)} more; zoom in to tell them apart`] : [length];
  switch (lane.kind) {
    case "runs":
      return {
        tip: [threadName(tag), ...lines],
        selection: { type: "state", id: tag, time },
        extent,
      };
    case "states": {
      const wakeup = trackOf(scene, row)?.wakeups.find(([at]) => at === start);
      if (wakeup) lines.push(`woken by ${threadName(wakeup[2])}`);
      const tip = [`${row.name}: ${THREAD_STATES[tag]}`, ...lines];
      return { tip, selection: { type: "state", id: row.id, time }, extent };
    }
    case "spans":
      return {
        tip: [siteName(tag), ...lines, siteOf(tag).kind],
        selection: { type: "span", id },
        extent,
      };
    case "interrupts_locked":
    case "scheduler_locked":
      if (lane.kind === "interrupts_locked") lines.push("a lower bound: it may have begun earlier");
      return {
        tip: [`${siteName(tag)}: ${LOCKOUT_LANES[lane.kind]}`, ...lines],
        selection: { type: "state", id: row.id, time },
        extent,
      };
    case "samples":
      return { tip: [siteName(tag), ...lines, "sample"], selection: { type: "site", id: tag } };
    default:
      return {
        tip: [
          lane.kind === "log" ? (scene.logTexts.get(id) ?? "Log line") : siteName(tag),
          ...lines,
        ],
        selection: { type: "mark", id },
        extent,
      };
  }
}

function pickCounter(scene: Scene, row: Row, time: number): Picked | undefined {
  const points = pointsOf(scene, row);
  const index = points?.time.findLastIndex((sampled) => sampled <= time) ?? -1;
  if (!points || index < 0) return undefined;
  const format = seriesFormat(summary.value.series[row.id].kind);
  return {
    tip: [`${row.name}: ${format(points.last[index])}`, `at ${timestamp(points.time[index])}`],
  };
}

function pickLoad({ timeline }: Scene, row: Row, time: number): Picked | undefined {
  const load = timeline.summed.find(({ start_ns, end_ns }) => start_ns <= time && time <= end_ns);
  if (!load) return undefined;
  const [length, own] = [load.end_ns - load.start_ns, summedTime(load, row)];
  return {
    tip: [
      `${row.name}: ${percent(own / (length || 1))} summed`,
      `${duration(own)} of ${duration(length)} from ${timestamp(load.start_ns)}`,
      "the target sent a total, and no single events",
    ],
    extent: { from: load.start_ns, to: load.end_ns },
  };
}

function pickLoss({ timeline, x: toPx }: Scene, x: number): Picked | undefined {
  const isNear = (from: number, to: number) =>
    toPx(from) - REACH_PX <= x && x <= toPx(to) + REACH_PX;
  const crash = timeline.crashes.find(({ at_ns }) => isNear(at_ns, at_ns));
  if (crash) return { tip: [crash.reason, `at ${timestamp(crash.at_ns)}`] };
  const reset = timeline.resets.find((time) => isNear(time, time));
  if (reset !== undefined) return { tip: ["Reset", `at ${timestamp(reset)}`] };
  const gap = timeline.gaps.find(({ start_ns, end_ns }) => isNear(start_ns, end_ns));
  if (!gap) return undefined;
  const lost = gap.events ? `, ${plural(gap.events, "event")} lost` : "";
  return {
    tip: [
      `${plural(gap.count, "gap")}: ${GAP_CAUSES[gap.cause]}`,
      `${duration(gap.end_ns - gap.start_ns)}${lost}`,
    ],
    extent: { from: gap.start_ns, to: gap.end_ns },
  };
}

/** What lies under a point of the tracks' canvas. */
export function pick(scene: Scene, point: Point): Picked | undefined {
  const y = point.y + scene.scrollTop;
  const covers = ({ top, height }: Row | Lane) => top <= y && y < top + height;
  const time = scene.window.from + (point.x / scene.width) * (scene.window.to - scene.window.from);
  const row = scene.rows.find(covers);
  const lane = row?.lanes.find(covers);
  if (row && lane?.kind === "counter") return pickCounter(scene, row, time);
  if (row && lane?.kind === "rounds") return pickRound(scene, row, lane, point.x);
  if (row && lane?.kind === "load") return pickLoad(scene, row, time) ?? pickLoss(scene, point.x);
  const box = row && lane && nearest(scene, boxesOf(scene, row, lane), point.x);
  if (!box) return pickLoss(scene, point.x);
  const isUnknown = lane.kind === "states" && THREAD_STATES[box[2]] === "unknown";
  return (isUnknown && pickLoss(scene, point.x)) || describe(scene, row, lane, box, time);
}
