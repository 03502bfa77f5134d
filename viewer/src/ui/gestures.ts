import type { RefObject } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { hideTooltip } from "./Tooltip";

/** A horizontal axis. Positions and distances are fractions of its width on screen. */
export interface Axis {
  zoom(factor: number, at: number): void;
  pan(fraction: number): void;
  measure?(start: number, end: number): void;
}

/** In CSS pixels from the element's corner. */
export interface Point {
  x: number;
  y: number;
}

export interface Gestures {
  axis?: Axis;
  /** A plain drag measures, as a drag with Shift always does. */
  dragMeasures?: boolean;
  scroll?(pixels: number): void;
  hover?(point: Point, event: MouseEvent): void;
  click?(point: Point): void;
  doubleClick?(point: Point): void;
}

const DRAG_THRESHOLD_PX = 4;
const ZOOM_PER_WHEEL_PX = 0.0025;
const PX_PER_WHEEL_LINE = 30;

/** The axis under the pointer and the pointer's place on it, for the keyboard to act on. */
export let pointed: { axis?: Axis; at: number } | null = null;

export function attachGestures(element: HTMLElement, current: () => Gestures): () => void {
  const stop = new AbortController();
  const on = <Type extends keyof HTMLElementEventMap>(
    type: Type,
    handle: (event: HTMLElementEventMap[Type]) => void,
  ) => element.addEventListener(type, handle, { signal: stop.signal, passive: false });
  const pointOf = (event: MouseEvent): Point => {
    const { left, top } = element.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };
  const part = (pixels: number) => pixels / element.clientWidth;
  const leave = () => {
    pointed = null;
    hideTooltip();
  };
  let drag: { start: Point; last: Point; measures: boolean; hasMoved: boolean } | null = null;

  on("wheel", (event) => {
    const { axis, scroll } = current();
    if (!axis) return;
    event.preventDefault();
    hideTooltip();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : PX_PER_WHEEL_LINE;
    const [dx, dy] = [event.deltaX * unit, event.deltaY * unit];
    if (event.altKey) scroll?.(dy);
    else if (event.shiftKey || Math.abs(dx) > Math.abs(dy)) axis.pan(part(dx || dy));
    else axis.zoom(Math.exp(dy * ZOOM_PER_WHEEL_PX), part(pointOf(event).x));
  });
  on("pointerdown", (event) => {
    if (event.button > 1) return;
    const start = pointOf(event);
    drag = {
      start,
      last: start,
      measures: event.shiftKey || !!current().dragMeasures,
      hasMoved: false,
    };
    element.setPointerCapture(event.pointerId);
  });
  on("pointermove", (event) => {
    const { axis, hover, scroll } = current();
    const point = pointOf(event);
    pointed = { axis, at: part(point.x) };
    if (!drag || !axis) return hover?.(point, event);
    drag.hasMoved ||=
      Math.hypot(point.x - drag.start.x, point.y - drag.start.y) > DRAG_THRESHOLD_PX;
    if (!drag.hasMoved) return;
    hideTooltip();
    if (drag.measures && axis.measure) {
      axis.measure(part(drag.start.x), part(point.x));
    } else {
      axis.pan(part(drag.last.x - point.x));
      scroll?.(drag.last.y - point.y);
    }
    drag.last = point;
  });
  on("pointerup", (event) => {
    if (drag && !drag.hasMoved) current().click?.(pointOf(event));
  });
  on("lostpointercapture", () => {
    drag = null;
  });
  on("dblclick", (event) => current().doubleClick?.(pointOf(event)));
  on("pointerleave", leave);
  on("focus", () => {
    pointed ??= { axis: current().axis, at: 0.5 };
  });
  on("blur", leave);

  return () => {
    stop.abort();
    leave();
  };
}

export function useGestures(element: RefObject<HTMLElement>, gestures?: Gestures): void {
  const latest = useRef(gestures);
  latest.current = gestures;
  useLayoutEffect(() => {
    if (!element.current || !gestures) return;
    return attachGestures(element.current, () => latest.current ?? gestures);
  }, []);
}
