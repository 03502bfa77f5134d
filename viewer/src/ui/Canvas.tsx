import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { palette, pixelRatio } from "../state/theme";
import { type Gestures, useGestures } from "./gestures";

export type Pen = CanvasRenderingContext2D;

/** The size of an element's content, in whole CSS pixels; 0 until it is laid out. */
export function useSize<T extends HTMLElement = HTMLDivElement>(): [RefObject<T>, number, number] {
  const element = useRef<T>(null);
  const [[width, height], setSize] = useState([0, 0]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) =>
      setSize([Math.floor(contentRect.width), Math.floor(contentRect.height)]),
    );
    if (element.current) observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  return [element, width, height];
}

interface Props {
  label: string;
  width: number;
  height: number;
  /** Draws in CSS pixels, after each render. Signals that it reads must be read by the parent too. */
  draw(pen: Pen): void;
  gestures?: Gestures;
  onKeyDown?(event: KeyboardEvent): void;
}

export function Canvas({ label, width, height, draw, gestures, onKeyDown }: Props) {
  const element = useRef<HTMLCanvasElement>(null);
  const ratio = pixelRatio.value;
  const { font } = palette.value;
  useGestures(element, gestures);
  useLayoutEffect(() => {
    const pen = element.current?.getContext("2d");
    if (!pen || width <= 0 || height <= 0) return;
    pen.save();
    pen.clearRect(0, 0, pen.canvas.width, pen.canvas.height);
    pen.scale(ratio, ratio);
    pen.font = font;
    pen.textBaseline = "middle";
    draw(pen);
    pen.restore();
  });
  const [deviceWidth, deviceHeight] = [width, height].map((px) =>
    Math.max(0, Math.floor(px * ratio)),
  );
  return (
    <canvas
      ref={element}
      role="img"
      aria-label={label}
      tabIndex={onKeyDown && 0}
      onKeyDown={onKeyDown}
      width={deviceWidth}
      height={deviceHeight}
      style={{ width: deviceWidth / ratio, height: deviceHeight / ratio }}
    />
  );
}
