import { signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";

const OFFSET_PX = 14;

/** A title, and the lines under it. */
export type Tip = string[];

const shown = signal<{ x: number; y: number; tip: Tip } | null>(null);

export function hideTooltip(): void {
  shown.value = null;
}

export function showTooltip(event: MouseEvent, tip: Tip | null | undefined): void {
  shown.value = tip ? { x: event.clientX, y: event.clientY, tip } : null;
}

/** Properties that give an element a tooltip. */
export const withTip = (tip: () => Tip) => ({
  onPointerMove: (event: MouseEvent) => showTooltip(event, tip()),
  onPointerLeave: hideTooltip,
  onPointerDown: hideTooltip,
});

export function Tooltip() {
  const element = useRef<HTMLDivElement>(null);
  const state = shown.value;
  useLayoutEffect(() => {
    if (!element.current || !state) return;
    const { offsetWidth, offsetHeight, style } = element.current;
    const beside = (at: number, size: number, room: number) =>
      Math.max(0, at + OFFSET_PX + size < room ? at + OFFSET_PX : at - OFFSET_PX - size);
    const [x, y] = [
      beside(state.x, offsetWidth, innerWidth),
      beside(state.y, offsetHeight, innerHeight),
    ];
    style.translate = `${x}px ${y}px`;
  });
  return (
    state && (
      <div class="tooltip" role="tooltip" ref={element}>
        {state.tip.map((line) => (
          <div>{line}</div>
        ))}
      </div>
    )
  );
}
