import { useMemo } from "preact/hooks";
import type { ArenaLayout, ArenaUse, Model, Peak } from "../../protocol";
import { palette } from "../../state/theme";
import { Canvas, type Pen, useSize } from "../../ui/Canvas";
import { fillColor, operatorColor, translucent } from "../../ui/colors";
import { Empty, type Fact, Facts, Link } from "../../ui/controls";
import { hatch, label, snap } from "../../ui/draw";
import { bytes, count } from "../../ui/format";
import type { Gestures, Point } from "../../ui/gestures";
import { niceStep, ticks } from "../../ui/interval";
import { showTooltip } from "../../ui/Tooltip";
import { type Block, blocksOf, originOf } from "./blocks";
import { isLayerSelected, layerName, layerNumber, selectLayer, shapeOf } from "./description";
import { sourceName } from "./Npu";
import { npuCaption, withNpu } from "./npuBlocks";

const MARGIN = { left: 64, right: 10, top: 18, bottom: 22 };

/** Only a size limits the tensors. Scratch is a use, and microTVM keeps no tensor in it. */
const roomOf = ({ arena }: Model) =>
  arena?.size_bytes ? arena.size_bytes - (arena.persistent_bytes ?? 0) : 0;

const THINNEST_PX = 3;

const startOf = (block: Block) => block.from ?? block.first;
const endOf = (block: Block) => block.to ?? block.last + 1;

function nameOf({ npu }: Model, { tensor, touch }: Block): string {
  if (!touch) return tensor ? tensor.name || "tensor" : "Scratch buffer";
  const { kind, source } = touch.operation;
  const from = npu && source !== null ? `, for ${sourceName(npu.sources[source])}` : "";
  return `NPU operation ${touch.number} (${kind}${from}): ${touch.role.replace("_", " ")}`;
}

function aboutBlock(model: Model, block: Block): string[] {
  const { tensor, base, size, isEstimate } = block;
  return [
    nameOf(model, block),
    tensor ? `${shapeOf(tensor)}, ${bytes(size)}` : bytes(size),
    ...(isEstimate ? [] : [`At offset ${count(base)}`]),
  ];
}

function Lifetimes({ model, peak, blocks }: { model: Model; peak: Peak; blocks: Block[] }) {
  const [element, width, height] = useSize();
  const { muted, grid, danger, ink, accent, neutral, text } = palette.value;
  const { layers } = model;
  const room = roomOf(model);
  const showsRoom = room > 0 && room < 4 * peak.bytes; // beyond that, the tensors would be slivers
  const top = Math.max(showsRoom ? room : 0, ...blocks.map(({ base, size }) => base + size)) * 1.02;
  const plotHeight = height - MARGIN.top - MARGIN.bottom;
  const column = (width - MARGIN.left - MARGIN.right) / layers.length;
  const x = (layer: number) => snap(MARGIN.left + layer * column);
  const y = (size: number) => snap(MARGIN.top + plotHeight * (1 - size / top));
  const chosen = layers.findIndex(isLayerSelected);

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

  // The room's caption keeps to the other side.
  const isPeakOnLeft = peak.layer < layers.length / 2;

  function drawPeak(pen: Pen) {
    const [left, right] = [x(peak.layer), x(peak.layer + 1)];
    const live = blocks.filter(({ id, first }) =>
      id === undefined ? first === peak.layer : peak.tensors.includes(id),
    );
    const upper = y(Math.max(0, ...live.map(({ base, size }) => base + size)));
    pen.strokeStyle = pen.fillStyle = accent;
    pen.lineWidth = 2;
    pen.strokeRect(left, upper, right - left - 1, y(0) - upper);
    pen.textAlign = isPeakOnLeft ? "left" : "right";
    pen.fillText("Peak", isPeakOnLeft ? left : right - 1, upper - 8);
  }

  function drawRoom(pen: Pen) {
    pen.fillStyle = danger;
    pen.fillRect(x(0), y(room), x(layers.length) - x(0), 1);
    pen.textAlign = isPeakOnLeft ? "right" : "left";
    const edge = x(isPeakOnLeft ? layers.length : 0);
    pen.fillText(`Room in the arena:  ${bytes(room)}`, edge, y(room) - 8);
  }

  /** Its upper and lower edge. A small one is still large enough to see and to point at. */
  const edges = ({ base, size }: Block) => [
    Math.min(y(base + size), y(base) - THINNEST_PX),
    y(base),
  ];

  function plainFill({ touch, isOfNpu }: Block) {
    if (!touch) return translucent(neutral, isOfNpu ? 0.2 : 0.4);
    if (touch.role.endsWith("input")) return neutral;
    return fillColor(touch.role === "weights" || touch.operation.kind === "DMA" ? 1 : 0);
  }

  function drawBlock(pen: Pen, block: Block) {
    const { id, tensor, first, size } = block;
    const [upper, lower] = edges(block);
    const [left, right] = [x(startOf(block)), x(endOf(block))];
    const across = Math.max(right - left - 1, 1);
    if (block.isOfCaller || block.isOfNpu || block.touch) {
      pen.fillStyle = plainFill(block);
      pen.fillRect(left, upper, across, lower - upper - 1);
      return;
    }
    if (id === undefined || !tensor) {
      pen.fillStyle = hatch(pen, text);
      pen.fillRect(left, upper, across, lower - upper - 1);
      pen.fillStyle = text;
      pen.fillRect(left, upper, across, 1);
      return;
    }
    pen.fillStyle = layers[first].outputs.includes(id) ? operatorColor(layers[first].op) : neutral;
    pen.fillRect(left, upper, across, lower - upper - 1);
    pen.fillStyle = ink;
    if (lower - upper > 13)
      label(
        pen,
        bytes(size),
        x(Math.ceil(startOf(block))),
        right,
        (upper + lower) / 2,
        shapeOf(tensor),
      );
  }

  function draw(pen: Pen) {
    if (plotHeight < 10 || column <= 0) return;
    drawAxes(pen);
    pen.fillStyle = translucent(accent, 0.14);
    if (chosen >= 0) pen.fillRect(x(chosen), 0, column, height);
    for (const block of blocks) drawBlock(pen, block);
    drawPeak(pen);
    if (showsRoom) drawRoom(pen);
  }

  const placeAt = (point: Point) => (point.x - MARGIN.left) / column;
  const layerAt = (point: Point) => Math.floor(placeAt(point));
  const gestures: Gestures = {
    click: (point) => layers[layerAt(point)] && selectLayer(layers[layerAt(point)]),
    hover(point, event) {
      const place = placeAt(point);
      const layer = layers[layerAt(point)];
      const block = blocks.findLast((each) => {
        const [upper, lower] = edges(each);
        return (
          startOf(each) <= place && place < endOf(each) && upper <= point.y && point.y <= lower
        );
      });
      const about = block ? aboutBlock(model, block) : [];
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

const arenaFacts = (arena: ArenaUse): Fact[] => [
  ["Arena", knownBytes(arena.size_bytes)],
  ["Persistent", knownBytes(arena.persistent_bytes)],
  ["Scratch", knownBytes(arena.scratch_bytes)],
  // For all that share it, and to the byte: a firmware given any less would not start.
  ["Smallest that fits", arena.minimum_bytes !== null && `${count(arena.needed_bytes ?? 0)} B`],
  [
    arena.address === null ? "May be shared with" : "Shared with",
    arena.shared_with.join(", ") || null,
  ],
];

function peakFacts({ peak, layers, npu }: Model): Fact[] {
  if (!peak?.bytes) return [];
  const layer = layers[peak.layer];
  return [
    ["Peak of live tensors", bytes(peak.bytes)],
    [
      "At layer",
      <Link onClick={() => selectLayer(layer)}>{`${layerNumber(layer)} ${layer.op}`}</Link>,
    ],
    ["NPU's fast memory", knownBytes(npu?.fast_memory_bytes)],
  ];
}

function Persistent({ layout }: { layout: ArenaLayout }) {
  const parts = layout.persistent.map((part) => `${bytes(part.bytes)} for ${part.label}`);
  return <p class="remark">{`This model's persistent part holds ${parts.join(", ")}.`}</p>;
}

export function Arena({ model }: { model: Model }) {
  const { arenas, peak, layout } = model;
  const blocks = useMemo(() => (peak?.bytes ? blocksOf(model) : []), [model]);
  const drawn = useMemo(() => withNpu(model, blocks), [blocks]);
  const [first = [], ...others] = arenas.map(arenaFacts);
  return (
    <>
      {[[...first, ...peakFacts(model)], ...others].map((facts) => (
        <Facts tiles facts={facts} />
      ))}
      {layout && layout.persistent.length > 0 && <Persistent layout={layout} />}
      {peak?.bytes ? (
        <>
          <p class="remark">{originOf(model, blocks) + npuCaption(drawn)}</p>
          <Lifetimes model={model} peak={peak} blocks={drawn} />
        </>
      ) : (
        <Empty>
          {model.tensors.length
            ? "The sizes of this model's tensors are not known."
            : "Tensor lifetimes need the model. Drop its file on this page, or use Open."}
        </Empty>
      )}
    </>
  );
}
