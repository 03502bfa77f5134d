import { type Box, THREAD_STATES } from "../../protocol";
import { palette } from "../../state/theme";
import { siteName, summary, threadName } from "../../state/trace";
import type { Pen } from "../../ui/Canvas";
import { lineColor, siteColor, threadColor, translucent } from "../../ui/colors";
import { hatch, label, outline, snap, triangle } from "../../ui/draw";
import { duration, shortOperator, timeTicks } from "../../ui/format";
import { clamp, type Interval } from "../../ui/interval";
import { paintChosenRound, paintHandOvers, paintRounds } from "./rounds";
import { isLockoutLane, type Lane, LOCKOUT_LANES, type Row } from "./rows";
import {
  boxesOf,
  busyShare,
  edges,
  isSelected,
  pointsOf,
  RUNNING,
  type Scene,
  summedTime,
  trackOf,
} from "./scene";

const MOST_ARROWS = 24;
const MOST_WAKEUP_SIGNS = 60;
const DIMMED = 0.22;

function fillBox(pen: Pen, scene: Scene, [start, end]: Box, top: number, height: number): void {
  const [left, right] = edges(scene, start, end);
  pen.fillRect(left, top, right - left - (right - left > 3 ? 1 : 0), height);
}

function labelBox(pen: Pen, scene: Scene, [start, end, , , count]: Box, lane: Lane, name: string) {
  const [left, right] = edges(scene, start, end);
  if (count > 1 || right - left < 20) return;
  const middle = lane.top + lane.height / 2;
  const [from, to] = [Math.max(left, 0), Math.min(right, scene.width)];
  label(pen, shortOperator(name), from, to, middle, duration(end - start));
}

const mergedOpacity = (box: Box) => (box[4] > 1 ? 0.45 + 0.55 * busyShare(box) : 1);
const emphasis = ({ matches }: Scene, site: number) => (!matches || matches.has(site) ? 1 : DIMMED);

function paintRuns(pen: Pen, scene: Scene, boxes: Box[], lane: Lane): void {
  for (const box of boxes) {
    const isIdle = summary.peek().threads[box[2]]?.idle;
    if (isIdle && !box[5]) continue;
    pen.globalAlpha = mergedOpacity(box);
    pen.fillStyle = threadColor(box[2]);
    fillBox(pen, scene, box, lane.top, lane.height - 1);
    pen.fillStyle = palette.peek().ink;
    labelBox(pen, scene, box, lane, threadName(box[2]));
  }
}

/** States differ in height as well as in colour. */
function paintStates(pen: Pen, scene: Scene, boxes: Box[], lane: Lane): void {
  const { running, ready, blocked, neutral } = palette.peek();
  const looks: Record<string, [color: string, height: number] | undefined> = {
    running: [running, 10],
    ready: [ready, 6],
    blocked: [blocked, 2],
    asleep: [neutral, 2],
    suspended: [neutral, 2],
  };
  const fill = (box: Box, [color, height]: [string, number]) => {
    const [left, right] = edges(scene, box[0], box[1]);
    pen.fillStyle = color;
    pen.fillRect(left, lane.top + (lane.height - height) / 2 - 1, right - left, height);
  };
  for (const box of boxes) {
    const look = looks[THREAD_STATES[box[2]]];
    if (look && box[2] !== RUNNING) fill(box, look);
  }
  for (const box of boxes) {
    pen.globalAlpha = mergedOpacity(box);
    if (box[2] === RUNNING || box[5] > 0) fill(box, [running, 10]);
  }
}

const isKnown = ([, , state, , count]: Box) => THREAD_STATES[state] !== "unknown" || count > 1;

/** Whether a span's label lies on a faded stretch, where dark ink may not show. */
function isAwayAtLabel(scene: Scene, row: Row, [start, end]: Box): boolean {
  const [left, right] = edges(scene, start, end);
  if (right - left < 20) return false;
  const at = Math.min(left + 30, (left + right) / 2);
  const state = trackOf(scene, row)?.states.find((box) => scene.x(box[1]) > at);
  return !!state && isKnown(state) && scene.x(state[0]) <= at && busyShare(state) < 0.5;
}

/** Fades and hatches the spans already drawn, wherever their thread was not running. */
function paintAbsences(pen: Pen, scene: Scene, row: Row, lanes: Lane[]): void {
  const track = trackOf(scene, row);
  if (!track || !lanes.length) return;
  const [top, height] = [lanes[0].top, lanes.length * lanes[0].height];
  const { panel, muted } = palette.peek();
  const fade = ([start, end]: Box, share: number) => {
    const [left, right] = edges(scene, start, end);
    const truePx = scene.x(end) - scene.x(start);
    pen.globalAlpha = 0.6 * share * Math.min(1, truePx);
    if (pen.globalAlpha < 0.02) return;
    pen.fillStyle = panel;
    pen.fillRect(left, top, right - left, height);
    if (share < 1 || truePx < 3) return;
    pen.fillStyle = hatch(pen, translucent(muted, 0.55));
    pen.fillRect(left, top, right - left, height);
  };
  pen.globalCompositeOperation = "source-atop";
  for (const box of track.states) {
    if (isKnown(box)) fade(box, clamp(1 - busyShare(box), 0, 1));
  }
  for (const box of track.interrupted) fade(box, clamp(busyShare(box), 0, 1));
  pen.globalCompositeOperation = "source-over";
}

function paintSpans(pen: Pen, scene: Scene, row: Row): void {
  const isOnScreen = ({ top, height }: Lane) =>
    top + height > scene.scrollTop && top < scene.scrollTop + scene.height;
  const lanes = row.lanes.filter((lane) => lane.kind === "spans" && isOnScreen(lane));
  const incomplete = new Set(trackOf(scene, row)?.incomplete);
  const each = (paint: (box: Box, lane: Lane) => void) => {
    for (const lane of lanes) for (const box of boxesOf(scene, row, lane)) paint(box, lane);
  };
  const fill = (box: Box, lane: Lane) => {
    pen.globalAlpha = mergedOpacity(box) * emphasis(scene, box[2]);
    pen.fillStyle = incomplete.has(box[3]) ? palette.peek().neutral : siteColor(box[2]);
    fillBox(pen, scene, box, lane.top, lane.height - 1);
  };
  // A sliver is drawn wider than it is, so hatching would fall on it by mistake.
  const isWide = ([start, end, , , count]: Box) => count === 1 && scene.x(end) - scene.x(start) > 3;
  each((box, lane) => isWide(box) && fill(box, lane));
  paintAbsences(pen, scene, row, lanes);
  each((box, lane) => isWide(box) || fill(box, lane));
  pen.globalAlpha = 1;
  each((box, lane) => {
    if (!isWide(box)) return;
    const { muted, text, ink } = palette.peek();
    const isFaded = isAwayAtLabel(scene, row, box);
    pen.fillStyle = emphasis(scene, box[2]) < 1 ? muted : isFaded ? text : ink;
    labelBox(
      pen,
      scene,
      box,
      lane,
      `${siteName(box[2])}${incomplete.has(box[3]) ? " (incomplete)" : ""}`,
    );
  });
}

function paintMarks(pen: Pen, scene: Scene, boxes: Box[], lane: Lane): void {
  const middle = lane.top + lane.height / 2;
  const { accent, muted } = palette.peek();
  pen.fillStyle = lane.kind === "log" ? accent : muted;
  for (const box of boxes) {
    pen.globalAlpha = emphasis(scene, box[2]) * 0.8;
    const [left, right] = edges(scene, box[0], box[1]);
    if (right - left > 2 || boxes.length > scene.width / 10)
      pen.fillRect(left, middle - 2, right - left, 5);
    else triangle(pen, left, middle - 3, -6);
  }
}

function paintSamples(pen: Pen, scene: Scene, boxes: Box[], lane: Lane): void {
  for (const box of boxes) {
    pen.globalAlpha = emphasis(scene, box[2]);
    pen.fillStyle = siteColor(box[2]);
    fillBox(pen, scene, box, lane.top + 1, lane.height - 3);
  }
}

function paintLockouts(pen: Pen, scene: Scene, boxes: Box[], lane: Lane, what: string): void {
  const { danger, text } = palette.peek();
  for (const box of boxes) {
    const [left, right] = edges(scene, box[0], box[1]);
    pen.globalAlpha = emphasis(scene, box[2]);
    pen.fillStyle = translucent(danger, right - left < 4 ? 1 : 0.25);
    fillBox(pen, scene, box, lane.top, lane.height - 1);
    pen.fillStyle = danger;
    fillBox(pen, scene, box, lane.top + lane.height - 3, 2);
    pen.fillStyle = text;
    labelBox(pen, scene, box, lane, `${siteName(box[2])}: ${what}`);
  }
}

function paintLogTexts(pen: Pen, scene: Scene, boxes: Box[], lane: Lane): void {
  pen.globalAlpha = 1;
  pen.fillStyle = palette.peek().muted;
  boxes.forEach(([, end, , id], index) => {
    const next = index + 1 < boxes.length ? scene.x(boxes[index + 1][0]) : scene.width;
    label(
      pen,
      scene.logTexts.get(id) ?? "",
      scene.x(end) + 3,
      Math.min(next, scene.width) - 3,
      lane.top + lane.height / 2,
    );
  });
}

function paintCounter(pen: Pen, scene: Scene, row: Row, lane: Lane): void {
  const points = pointsOf(scene, row);
  if (!points?.time.length) return;
  const { min, max } = summary.peek().series[row.id];
  const [least, extent] = [min ?? 0, (max ?? 0) - (min ?? 0) || 1];
  const y = (value: number) =>
    lane.top + 1 + (lane.height - 5) * clamp(1 - (value - least) / extent, 0, 1);
  const x = (time: number) => clamp(scene.x(time), -4, scene.width + 4);
  pen.beginPath();
  points.time.forEach((time, index) => {
    for (const values of [points.min, points.max, points.last])
      pen.lineTo(x(time), y(values[index]));
    pen.lineTo(x(points.time[index + 1] ?? summary.peek().end_ns), y(points.last[index]));
  });
  pen.strokeStyle = pen.fillStyle = lineColor(row.id);
  pen.stroke();
  pen.lineTo(x(summary.peek().end_ns), lane.top + lane.height);
  pen.lineTo(x(points.time[0]), lane.top + lane.height);
  pen.globalAlpha = 0.16;
  pen.fill();
}

/** A bar for each period, as high as the row's share of it. */
function paintLoad(pen: Pen, scene: Scene, row: Row, lane: Lane): void {
  const { muted } = palette.peek();
  const height = lane.height - 2;
  for (const load of scene.timeline.summed) {
    const [left, right] = edges(scene, load.start_ns, load.end_ns);
    const time = summedTime(load, row);
    const bar = time && clamp((height * time) / (load.end_ns - load.start_ns), 1, height);
    pen.fillStyle = translucent(muted, 0.12);
    pen.fillRect(left, lane.top + 1, right - left, height);
    pen.fillStyle = threadColor(row.id);
    pen.fillRect(left, lane.top + 1 + height - bar, right - left, bar);
  }
}

function paintLane(pen: Pen, scene: Scene, row: Row, lane: Lane): void {
  const boxes = boxesOf(scene, row, lane);
  if (lane.kind === "runs") paintRuns(pen, scene, boxes, lane);
  if (lane.kind === "states") paintStates(pen, scene, boxes, lane);
  if (lane.kind === "marks" || lane.kind === "log") paintMarks(pen, scene, boxes, lane);
  if (lane.kind === "samples") paintSamples(pen, scene, boxes, lane);
  if (isLockoutLane(lane.kind)) paintLockouts(pen, scene, boxes, lane, LOCKOUT_LANES[lane.kind]);
  if (lane.kind === "log") paintLogTexts(pen, scene, boxes, lane);
  if (lane.kind === "load") paintLoad(pen, scene, row, lane);
  if (lane.kind === "rounds") paintRounds(pen, scene, row, lane);
  if (lane.kind === "counter") paintCounter(pen, scene, row, lane);
  pen.globalAlpha = 1;
  const chosen = boxes.find((box) => isSelected(scene, row, lane, box));
  if (chosen) outline(pen, ...edges(scene, chosen[0], chosen[1]), lane.top, lane.height - 1);
}

/** An arrow from the waker to the woken, where there are few enough to tell apart. */
function paintWakeups(pen: Pen, scene: Scene, row: Row): void {
  const wakeups = trackOf(scene, row)?.wakeups ?? [];
  const [lane] = row.lanes;
  if (lane.kind !== "states" || wakeups.length > MOST_WAKEUP_SIGNS) return;
  pen.fillStyle = palette.peek().text;
  for (const [time, , waker, , count] of wakeups) {
    if (count > 1) continue;
    const x = snap(scene.x(time));
    const source = scene.rows.find(({ type, id }) => type === "thread" && id === waker)?.lanes[0];
    const down = !source || source.top < lane.top ? 1 : -1;
    const tip = lane.top + lane.height / 2 - 1 - 2 * down;
    pen.globalAlpha = 0.75;
    triangle(pen, x + 0.5, tip, 5 * down);
    if (!source || wakeups.length > MOST_ARROWS) continue;
    const start = source.top + source.height / 2;
    pen.fillRect(x - 1, start - 1.5, 3, 3);
    pen.globalAlpha = 0.4;
    pen.fillRect(x, start, 1, tip - start);
  }
  pen.globalAlpha = 1;
}

function paintLosses(pen: Pen, scene: Scene): void {
  const { danger } = palette.peek();
  for (const gap of scene.timeline.gaps) {
    const [left, right] = edges(scene, gap.start_ns, gap.end_ns);
    pen.fillStyle = translucent(danger, right - left < 3 ? 0.5 : 0.1);
    pen.fillRect(left, 0, right - left, scene.height);
    pen.fillStyle = hatch(pen, translucent(danger, 0.45));
    pen.fillRect(left, 0, right - left, scene.height);
  }
  pen.fillStyle = danger;
  for (const time of [
    ...scene.timeline.resets,
    ...scene.timeline.crashes.map(({ at_ns }) => at_ns),
  ])
    pen.fillRect(snap(scene.x(time)) - 1, 0, 2, scene.height);
}

export function paintRange(pen: Pen, x: (time: number) => number, range: Interval, height: number) {
  const { accent } = palette.peek();
  const [left, right] = [range.from, range.to].map((time) => snap(clamp(x(time), -4, 1e5)));
  pen.fillStyle = translucent(accent, 0.12);
  pen.fillRect(left, 0, right - left, height);
  pen.fillStyle = accent;
  for (const edge of [left, right]) pen.fillRect(edge, 0, 1, height);
}

function paintGrid(pen: Pen, scene: Scene): void {
  pen.globalCompositeOperation = "destination-over";
  pen.fillStyle = palette.peek().grid;
  for (const { at } of timeTicks(scene.window, scene.width))
    pen.fillRect(snap(scene.x(at)), 0, 1, scene.height);
  for (const row of scene.rows)
    pen.fillRect(0, row.top + row.height - 1 - scene.scrollTop, scene.width, 1);
}

export function paintTracks(pen: Pen, scene: Scene): void {
  pen.translate(0, -scene.scrollTop);
  for (const row of scene.rows) {
    paintSpans(pen, scene, row);
    for (const lane of row.lanes) paintLane(pen, scene, row, lane);
  }
  for (const row of scene.rows) paintWakeups(pen, scene, row);
  paintHandOvers(pen, scene);
  pen.translate(0, scene.scrollTop);
  paintChosenRound(pen, scene);
  paintLosses(pen, scene);
  if (scene.range) paintRange(pen, scene.x, scene.range, scene.height);
  paintGrid(pen, scene);
}
