import { useLayoutEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import { palette, pixelRatio } from "../state/theme";
import { range, timeAt, timeAxis, visible } from "../state/view";
import { useSize } from "./Canvas";
import { translucent } from "./colors";
import { timestamp, timeTicks } from "./format";
import { attachGestures, type Gestures, type Point } from "./gestures";
import { clamp, type Interval } from "./interval";
import { showTooltip, type Tip } from "./Tooltip";

export interface Line {
  values: (number | null)[];
  stroke?: string;
  /** Down to the axis. Later lines are drawn over earlier ones. */
  fill?: string;
  dashed?: boolean;
}

interface Props {
  label: string;
  time: number[];
  lines: Line[];
  bounds: Interval;
  stepped?: boolean;
  /** Ticks fall on powers of two. */
  binary?: boolean;
  format(value: number): string;
  /** For the sample at or before the pointer, and the pointer's height as a value. */
  tip(index: number, value: number): Tip;
  onClick?(value: number, time: number): void;
}

const POWERS_OF_TWO = Array.from({ length: 40 }, (_, exponent) => 2 ** exponent);

function drawRange(plot: uPlot): void {
  const marked = range.peek();
  if (!marked) return;
  const { left, top, width, height } = plot.bbox;
  const x = (time: number) => clamp(plot.valToPos(time, "x", true), left, left + width);
  plot.ctx.fillStyle = translucent(palette.peek().accent, 0.14);
  plot.ctx.fillRect(x(marked.from), top, x(marked.to) - x(marked.from), height);
}

function options(latest: () => Props): Omit<uPlot.Options, "width" | "height"> {
  const { muted, grid, font } = palette.peek();
  const axis = { stroke: muted, font, grid: { stroke: grid, width: 1 }, ticks: { show: false } };
  const marks = (plot: uPlot) => timeTicks(visible.peek(), Math.max(plot.width - 90, 40));
  const { lines, stepped, binary } = latest();
  return {
    legend: { show: false },
    cursor: {
      y: false,
      points: { show: false },
      drag: { x: false },
      bind: { dblclick: () => null },
    },
    padding: [8, 26, 0, 0],
    scales: {
      x: { time: false, range: () => [visible.peek().from, visible.peek().to] },
      y: { range: () => [latest().bounds.from, latest().bounds.to] },
    },
    axes: [
      {
        ...axis,
        size: 22,
        splits: (plot) => marks(plot).map((tick) => tick.at),
        values: (plot) => marks(plot).map((tick) => tick.label),
      },
      {
        ...axis,
        size: 68,
        space: 22,
        ...(binary && { incrs: POWERS_OF_TWO }),
        values: (_, splits) => splits.map((value) => latest().format(value)),
      },
    ],
    series: [
      {},
      ...lines.map(({ stroke, fill, dashed }) => ({
        stroke,
        fill,
        width: stroke ? 1.5 : 0,
        dash: dashed ? [5, 4] : [],
        points: { show: latest().time.length === 1 },
        ...(stepped && { paths: uPlot.paths.stepped?.({ align: 1 }) }),
      })),
    ],
    hooks: { draw: [drawRange] },
  };
}

function gestures(plot: uPlot, props: Props): Gestures {
  const valueAt = ({ y }: Point) => plot.posToVal(y, "y");
  return {
    axis: timeAxis,
    click: (point) => props.onClick?.(valueAt(point), timeAt(point.x / plot.over.clientWidth)),
    hover(point, event) {
      const time = timeAt(point.x / plot.over.clientWidth);
      const index = props.time.findLastIndex((sampled) => sampled <= time);
      const tip =
        index < 0
          ? null
          : [...props.tip(index, valueAt(point)), `at ${timestamp(props.time[index])}`];
      showTooltip(event, tip);
    },
  };
}

/** Lines over the stretch of time that all panels show. */
export function TimePlot(props: Props) {
  const [element, width, height] = useSize();
  const plot = useRef<uPlot>();
  const latest = useRef(props);
  latest.current = props;
  const data: uPlot.AlignedData = [props.time, ...props.lines.map((line) => line.values)];
  const look = props.lines.map(({ stroke, fill }) => `${stroke}${fill}`).join();
  const hasRoom = width > 100 && height > 40;

  useLayoutEffect(() => {
    if (!element.current || !hasRoom) return;
    const made = new uPlot(
      { width, height, ...options(() => latest.current) },
      data,
      element.current,
    );
    const detach = attachGestures(made.over, () => gestures(made, latest.current));
    plot.current = made;
    return () => {
      plot.current = undefined;
      detach();
      made.destroy();
    };
  }, [hasRoom, look, props.binary, props.time.length === 1, palette.value, pixelRatio.value]);

  useLayoutEffect(() => plot.current?.setSize({ width, height }), [width, height]);
  useLayoutEffect(() => plot.current?.setData(data), [props, visible.value, range.value]);

  return <div class="plot" role="img" aria-label={props.label} ref={element} />;
}
