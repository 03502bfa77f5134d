import { palette } from "../../state/theme";
import { Canvas, type Pen, useSize } from "../../ui/Canvas";
import { operatorColor, translucent } from "../../ui/colors";
import { Empty, Facts } from "../../ui/controls";
import { label, snap } from "../../ui/draw";
import { bytes } from "../../ui/format";
import type { Gestures, Point } from "../../ui/gestures";
import { niceStep, ticks } from "../../ui/interval";
import { showTooltip } from "../../ui/Tooltip";
import {
  isLayerSelected,
  layerName,
  layerNumber,
  type Model,
  selectLayer,
  shapeOf,
  type Tensor,
} from "./description";

const MARGIN = { left: 64, right: 10, top: 8, bottom: 22 };

/** A tensor's part of the column of one layer. */
interface Block {
  tensor: Tensor;
  layer: number;
  base: number;
  size: number;
}

/** Live tensors piled up over each layer, the oldest lowest. The runtime's own offsets differ. */
function pile({ tensors, layers }: Model): Block[] {
  const heights = layers.map(() => 0);
  const living = tensors.filter((tensor) => tensor.first_layer !== null && tensor.bytes);
  return living
    .sort((a, b) => Number(a.first_layer) - Number(b.first_layer))
    .flatMap((tensor) => {
      const [first, size] = [Number(tensor.first_layer), Number(tensor.bytes)];
      return Array.from({ length: Number(tensor.last_layer) - first + 1 }, (_, step) => {
        heights[first + step] += size;
        return { tensor, size, layer: first + step, base: heights[first + step] - size };
      });
    });
}

function Lifetimes({ model, peak }: { model: Model; peak: number }) {
  const [element, width, height] = useSize();
  const { muted, grid, danger, ink, accent, neutral } = palette.value;
  const { layers, arena } = model;
  const blocks = pile(model);
  const room = arena?.size_bytes ? arena.size_bytes - (arena.persistent_bytes ?? 0) : 0;
  const showsRoom = room > 0 && room < 4 * peak; // beyond that, the tensors would be slivers
  const top = Math.max(peak, showsRoom ? room : 0) * 1.12;
  const plotHeight = height - MARGIN.top - MARGIN.bottom;
  const column = (width - MARGIN.left - MARGIN.right) / layers.length;
  const x = (layer: number) => snap(MARGIN.left + layer * column);
  const y = (size: number) => snap(MARGIN.top + plotHeight * (1 - size / top));
  const chosen = layers.findIndex(isLayerSelected);
  const isInput = (tensor: Tensor) =>
    !layers[Number(tensor.first_layer)].outputs.some((id) => model.tensors[id ?? -1] === tensor);

  function drawAxes(pen: Pen) {
    pen.textAlign = "right";
    for (const tick of ticks(
      { from: 0, to: top },
      2 ** Math.ceil(Math.log2(Math.max(1, (top * 22) / plotHeight))),
    )) {
      pen.fillStyle = grid;
      pen.fillRect(x(0), y(tick), x(layers.length) - x(0), 1);
      pen.fillStyle = muted;
      pen.fillText(bytes(tick), x(0) - 6, y(tick));
    }
    pen.fillText("Layer", x(0) - 6, height - 9);
    pen.textAlign = "center";
    for (const index of ticks(
      { from: 0, to: layers.length - 1 },
      Math.max(1, niceStep(30 / column)),
    )) {
      pen.fillText(layerNumber(layers[index]), x(index + 0.5), height - 9);
    }
    pen.textAlign = "left";
  }

  function draw(pen: Pen) {
    if (plotHeight < 10 || column <= 0) return;
    drawAxes(pen);
    pen.fillStyle = translucent(accent, 0.14);
    if (chosen >= 0) pen.fillRect(x(chosen), 0, column, height);
    for (const { tensor, layer, base, size } of blocks) {
      const [upper, lower] = [y(base + size), y(base)];
      pen.fillStyle = isInput(tensor)
        ? neutral
        : operatorColor(layers[Number(tensor.first_layer)].op);
      pen.fillRect(
        x(layer),
        upper,
        Math.max(x(layer + 1) - x(layer) - 1, 1),
        Math.max(lower - upper - 1, 1),
      );
      pen.fillStyle = ink;
      if (lower - upper > 13)
        label(
          pen,
          `t${model.tensors.indexOf(tensor)}`,
          x(layer),
          x(layer + 1),
          (upper + lower) / 2,
          bytes(size),
        );
    }
    if (!showsRoom) return;
    pen.fillStyle = danger;
    pen.fillRect(x(0), y(room), x(layers.length) - x(0), 1);
    pen.textAlign = "right";
    pen.fillText(`Room for tensors in the arena: ${bytes(room)}`, x(layers.length), y(room) - 8);
  }

  const layerAt = (point: Point) => Math.floor((point.x - MARGIN.left) / column);
  const gestures: Gestures = {
    click: (point) => layers[layerAt(point)] && selectLayer(layers[layerAt(point)]),
    hover(point, event) {
      const index = layerAt(point);
      const layer = layers[index];
      const block = blocks.find(
        ({ layer, base, size }) =>
          layer === index && y(base + size) <= point.y && point.y <= y(base),
      );
      const about = block
        ? [block.tensor.name || "tensor", `${shapeOf(block.tensor)}, ${bytes(block.size)}`]
        : [];
      showTooltip(
        event,
        layer && [...about, `${layerName(layer)}: ${bytes(layer.live_bytes ?? 0)} live`],
      );
    },
  };
  return (
    <div class="plot" ref={element}>
      <Canvas
        label="Tensor lifetimes"
        width={width}
        height={height}
        draw={draw}
        gestures={gestures}
      />
    </div>
  );
}

export const knownBytes = (size: number | null | undefined) => (size ? bytes(size) : null);

export function Arena({ model }: { model: Model }) {
  const { arena, peak } = model;
  return (
    <>
      <Facts
        tiles
        facts={[
          ["Peak of live tensors", knownBytes(peak?.bytes)],
          ["Arena", knownBytes(arena?.size_bytes)],
          ["Persistent", knownBytes(arena?.persistent_bytes)],
          ["Scratch", knownBytes(arena?.scratch_bytes)],
          ["Smallest that fits", knownBytes(arena?.minimum_bytes)],
        ]}
      />
      {peak?.bytes ? (
        <Lifetimes model={model} peak={peak.bytes} />
      ) : (
        <Empty>
          Tensor lifetimes need the model. Give it with --model, or the firmware with --elf.
        </Empty>
      )}
    </>
  );
}
