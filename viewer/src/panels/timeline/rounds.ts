// Flows in their own rows, their hand-overs across the threads' rows, and the selected round.
import type { Leg, RoundBox } from "../../protocol";
import { palette } from "../../state/theme";
import type { Pen } from "../../ui/Canvas";
import { fillColor, translucent } from "../../ui/colors";
import { label, outline, snap, triangle } from "../../ui/draw";
import { count, duration, timestamp } from "../../ui/format";
import type { Picked } from "./pick";
import type { Lane, Row } from "./rows";
import { edges, REACH_PX, type Scene } from "./scene";

const roundsOf = (scene: Scene, row: Row) =>
  scene.flows.find(({ task }) => task === row.id)?.rounds ?? [];

const roundsIn = (scene: Scene, row: Row, lane: Lane) =>
  roundsOf(scene, row).filter((round) => round.lane === lane.depth);

const isChosen = ({ round }: Scene, { task, at_ns }: RoundBox) =>
  round?.task === task && round.at_ns === at_ns;

const lengthOf = (round: RoundBox) => (round.ended ? duration(round.response_ns) : "no end");

export function paintRounds(pen: Pen, scene: Scene, row: Row, lane: Lane): void {
  const { danger, ink, neutral } = palette.peek();
  for (const round of roundsIn(scene, row, lane)) {
    const [left, right] = edges(scene, round.start_ns, round.end_ns);
    const isMissed = round.verdict === "missed";
    pen.fillStyle = round.ended ? fillColor(row.id) : neutral;
    pen.fillRect(left, lane.top, right - left - (right - left > 3 ? 1 : 0), lane.height - 1);
    if (isMissed) {
      const due = Math.min(round.at_ns + (round.deadline_ns ?? 0), round.end_ns);
      const [overdue] = edges(scene, due, round.end_ns);
      pen.fillStyle = danger;
      pen.fillRect(left, lane.top + lane.height - 3, right - left, 2);
      pen.fillRect(
        Math.min(overdue, right - 1),
        lane.top,
        Math.max(right - overdue, 1),
        lane.height - 1,
      );
    }
    pen.fillStyle = ink;
    if (round.count === 1 && right - left > 20)
      label(
        pen,
        `#${round.id}${isMissed ? " missed" : ""}`,
        Math.max(left, 0),
        Math.min(right, scene.width),
        lane.top + lane.height / 2,
        lengthOf(round),
      );
    if (isChosen(scene, round)) outline(pen, left, right, lane.top, lane.height - 1);
  }
}

/** A line along the top of each thread that has the flow, and an arrow where it changes hands. */
function paintLegs(pen: Pen, scene: Scene, legs: Leg[]): void {
  let previous: number | undefined;
  for (const leg of legs) {
    const row = scene.rows.find(({ type, id }) => type === "thread" && id === leg.thread);
    const y = row && row.top + 1;
    const [left, right] = edges(scene, leg.start_ns, leg.end_ns);
    if (y !== undefined) pen.fillRect(left, y, right - left, 2);
    if (y !== undefined && previous !== undefined && y !== previous) {
      pen.fillRect(left, previous, 1, y - previous);
      triangle(pen, left + 0.5, y + 1, y > previous ? 6 : -6);
    }
    previous = y;
  }
}

export function paintHandOvers(pen: Pen, scene: Scene): void {
  pen.fillStyle = palette.peek().accent;
  for (const { rounds } of scene.flows) {
    for (const round of rounds) {
      pen.globalAlpha = !scene.round || isChosen(scene, round) ? 1 : 0.3;
      paintLegs(pen, scene, round.legs);
    }
  }
  pen.globalAlpha = 1;
}

export function paintChosenRound(pen: Pen, scene: Scene): void {
  if (!scene.round) return;
  const { at_ns, response_ns, deadline_ns } = scene.round;
  const { accent, danger } = palette.peek();
  const [left, right] = edges(scene, at_ns, at_ns + response_ns);
  pen.fillStyle = translucent(accent, 0.08);
  pen.fillRect(left, 0, right - left, scene.height);
  if (deadline_ns === null) return;
  const due = snap(edges(scene, at_ns + deadline_ns, at_ns + deadline_ns)[0]);
  pen.fillStyle = danger;
  for (let top = 0; top < scene.height; top += 8) pen.fillRect(due, top, 1, 4);
}

export function pickRound(scene: Scene, row: Row, lane: Lane, x: number): Picked | undefined {
  const round = roundsIn(scene, row, lane).findLast(
    ({ start_ns, end_ns }) => scene.x(start_ns) - REACH_PX <= x && x <= scene.x(end_ns) + REACH_PX,
  );
  if (!round) return undefined;
  const tip = [
    `${row.name} #${round.id}: ${round.verdict}`,
    `${lengthOf(round)} from ${timestamp(round.at_ns)}`,
  ];
  if (round.count > 1) tip.push(`the worst of ${count(round.count)}; zoom in to tell them apart`);
  return {
    tip,
    selection: { type: "round", id: round.task, time: round.at_ns },
    extent: { from: round.start_ns, to: round.end_ns },
  };
}
