import { useState } from "preact/hooks";
import type { Timeline } from "../../protocol";
import { goTo, isThreadChosen, type RowPlace, selectedRow, wantedRow } from "../../state/navigate";
import { useQuery } from "../../state/query";
import { scrollToStretch, useReveal } from "../../state/reveal";
import { summary } from "../../state/trace";
import {
  folded,
  inWholeNs,
  range,
  selection,
  shownDepth,
  timeAxis,
  toggleFold,
  toggleThread,
  visible,
} from "../../state/view";
import { Canvas, type Pen, useSize } from "../../ui/Canvas";
import { threadColor } from "../../ui/colors";
import { Button, Swatch } from "../../ui/controls";
import { seriesFormat } from "../../ui/format";
import type { Gestures } from "../../ui/gestures";
import { scale } from "../../ui/interval";
import { Scroller } from "../../ui/Scroller";
import { showTooltip } from "../../ui/Tooltip";
import { Minimap } from "./Minimap";
import { paintTracks } from "./paint";
import { pick } from "./pick";
import { Ruler } from "./Ruler";
import { type Row, totalHeight } from "./rows";
import { useMatchingSites } from "./Search";
import type { Scene } from "./scene";

const NAMES_PX = 150;
const NAME_PX = 36;
const NOTHING: Timeline = {
  cpus: [],
  threads: [],
  log: [],
  gaps: [],
  resets: [],
  crashes: [],
  summed: [],
};

function CounterName({ row }: { row: Row }) {
  const { kind, min, max } = summary.value.series[row.id];
  const format = seriesFormat(kind);
  return (
    <span class="two-lines">
      <span>{row.name}</span>
      <small>{[...new Set([min ?? 0, max ?? 0])].map(format).join(" to ")}</small>
    </span>
  );
}

function ThreadName({ row }: { row: Row }) {
  const isOpen = !folded.value?.includes(row.id);
  return (
    <>
      {row.canFold && (
        <Button
          class="fold"
          aria-label={`Fold ${row.name}`}
          aria-expanded={isOpen}
          onClick={() => toggleFold(row.id)}
        />
      )}
      <Button
        class={isThreadChosen(row.id) ? "thread" : "thread left-out"}
        title={`${row.name}: click to choose the threads that the figures count`}
        onClick={() => toggleThread(row.id)}
      >
        {!summary.value.threads[row.id].interrupts && <Swatch color={threadColor(row.id)} />}
        {row.name}
      </Button>
    </>
  );
}

const isAt = (row: Row, place: RowPlace | null) => row.type === place?.type && row.id === place.id;

function RowName({ row, scrollTop }: { row: Row; scrollTop: number }) {
  const isRevealed = isAt(row, selectedRow.value);
  // The name of a tall row stays in sight.
  const top = Math.max(
    row.top - scrollTop,
    Math.min(0, row.top + row.height - scrollTop - NAME_PX),
  );
  return (
    <li
      class={isRevealed ? "revealed" : ""}
      style={{ top, height: row.height + row.top - scrollTop - top }}
    >
      {row.type === "thread" && <ThreadName row={row} />}
      {row.type === "counter" && <CounterName row={row} />}
      {["cpu", "log", "flow"].includes(row.type) && (
        <span class="clip" title={row.name}>
          {row.name}
        </span>
      )}
    </li>
  );
}

function useScene(allRows: Row[], width: number, height: number, scrollTop: number): Scene {
  const window = visible.value;
  const rows = allRows.filter(
    (row) => row.top + row.height > scrollTop && row.top < scrollTop + height,
  );
  const ids = (type: Row["type"]) => rows.filter((row) => row.type === type).map((row) => row.id);
  const screen = width > 0 ? { ...inWholeNs(window), width } : null;
  const timeline = useQuery(
    "timeline",
    screen && { ...screen, cpus: ids("cpu"), threads: ids("thread"), depth: shownDepth.value },
  );
  const series = useQuery(
    "series",
    screen && ids("counter").length ? { ...screen, series: ids("counter") } : null,
  );
  const log = useQuery("log", ids("log").length ? inWholeNs(window) : null);
  const tasks = allRows.filter((row) => row.type === "flow").map((row) => row.id);
  const flows = useQuery("rounds", screen && tasks.length ? { ...screen, tasks } : null);
  const chosen = selection.value;
  const round = useQuery(
    "round",
    chosen?.type === "round" ? { task: chosen.id, time: chosen.time } : null,
  );
  return {
    width,
    height,
    scrollTop,
    window,
    x: scale(window, width),
    rows,
    timeline: timeline ?? NOTHING,
    series: series?.series ?? [],
    flows: flows?.tasks ?? [],
    round,
    logTexts: new Map(log?.lines.map(({ id, text }) => [id, text])),
    range: range.value,
    selection: chosen,
    matches: useMatchingSites() ?? (chosen?.type === "site" ? new Set([chosen.id]) : null),
  };
}

/** Rows of boxes under a minimap and a time axis. Only the rows on screen are asked for. */
export function Tracks({ label, rows }: { label: string; rows: Row[] }) {
  const [scroller, fullWidth, height] = useSize();
  const [scrollTop, setScrollTop] = useState(0);
  const width = Math.max(0, fullWidth - NAMES_PX);
  const scene = useScene(rows, width, height, scrollTop);
  const hasData = scene.timeline !== NOTHING;

  useReveal(label, height ? wantedRow.value : null, () => {
    const place = wantedRow.peek();
    const row = rows.find((known) => isAt(known, place));
    const lane = row?.lanes.find(
      ({ kind, depth }) => kind === place?.lane && depth === place.depth,
    );
    const shown = row && row.height > height ? (lane ?? row) : row;
    if (shown) scrollToStretch(scroller.current, shown.top, shown.height);
    return true;
  });

  const gestures: Gestures = {
    axis: timeAxis,
    scroll: (top) => scroller.current?.scrollBy({ top }),
    hover: (point, event) => showTooltip(event, pick(scene, point)?.tip),
    click(point) {
      selection.value = pick(scene, point)?.selection ?? null;
    },
    doubleClick(point) {
      const extent = pick(scene, point)?.extent;
      if (extent) goTo(extent);
    },
  };
  const draw = (pen: Pen) => paintTracks(pen, scene);

  return (
    <div class="tracks" style={{ "--names": `${NAMES_PX}px` }} aria-busy={!hasData}>
      <div class="axis">
        <span>{summary.value.has_scheduler_events ? "CPU busy" : "Activity"}</span>
        <Minimap width={width} />
      </div>
      <div class="axis ruler">
        <span>Time</span>
        <Ruler width={width} timeline={scene.timeline} />
      </div>
      <Scroller name={label} element={scroller} onScroll={setScrollTop}>
        <div style={{ height: Math.max(totalHeight(rows), height) }}>
          <div class="stage" style={{ height }}>
            <ul class="names">
              {scene.rows.map((row) => (
                <RowName key={`${row.type}${row.id}`} row={row} scrollTop={scrollTop} />
              ))}
            </ul>
            <Canvas label={label} width={width} height={height} draw={draw} gestures={gestures} />
          </div>
        </div>
      </Scroller>
    </div>
  );
}
