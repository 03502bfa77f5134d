import { useQuery } from "../../state/query";
import { palette } from "../../state/theme";
import { summary } from "../../state/trace";
import { range, show, timeAxis, visible, whole } from "../../state/view";
import { Canvas, type Pen } from "../../ui/Canvas";
import { translucent } from "../../ui/colors";
import { snap } from "../../ui/draw";
import type { Gestures } from "../../ui/gestures";
import { clamp, scale } from "../../ui/interval";
import { paintRange } from "./paint";

const HEIGHT_PX = 24;

export function Minimap({ width }: { width: number }) {
  const [all, window, marked, { boots }] = [whole.value, visible.value, range.value, summary.value];
  const busy = useQuery("minimap", width > 0 ? { ...all, width } : null)?.busy ?? [];
  const { muted, accent, danger, panel } = palette.value;
  const x = scale(all, width);
  const shown = window.to - window.from;
  const timeAt = (part: number) => clamp(part, 0, 1) * all.to;

  function draw(pen: Pen) {
    const column = width / busy.length;
    pen.fillStyle = translucent(muted, 0.5);
    busy.forEach((share, index) => {
      const height = share ? Math.max(1, share * (HEIGHT_PX - 4)) : 0;
      pen.fillRect(index * column, HEIGHT_PX - height, column, height);
    });
    pen.fillStyle = danger;
    for (const boot of boots.slice(1)) pen.fillRect(snap(x(boot.start_ns)), 0, 2, HEIGHT_PX);
    const left = Math.min(snap(x(window.from)), width - 3);
    const right = Math.max(snap(x(window.to)), left + 3);
    pen.fillStyle = translucent(panel, 0.6);
    pen.fillRect(0, 0, left, HEIGHT_PX);
    pen.fillRect(right, 0, width - right, HEIGHT_PX);
    if (marked) paintRange(pen, x, marked, HEIGHT_PX);
    pen.strokeStyle = accent;
    pen.strokeRect(left + 0.5, 0.5, right - left - 1, HEIGHT_PX - 1);
  }

  // Dragging moves the frame. With all in view there is nowhere to move it, so it draws a new one.
  const gestures: Gestures = {
    dragMeasures: shown >= all.to,
    axis: {
      zoom: (factor) => timeAxis.zoom(factor, 0.5),
      pan: (part) => timeAxis.pan((-part * all.to) / shown),
      measure: (a, b) => show({ from: timeAt(Math.min(a, b)), to: timeAt(Math.max(a, b)) }),
    },
    click: (point) => timeAxis.pan((timeAt(point.x / width) - window.from) / shown - 0.5),
    doubleClick: () => show(null),
  };
  return (
    <Canvas label="Minimap" width={width} height={HEIGHT_PX} draw={draw} gestures={gestures} />
  );
}
