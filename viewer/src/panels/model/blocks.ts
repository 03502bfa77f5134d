// What the Arena view draws: the target's own layout, or else the best that the model gives.
import type { ArenaLayout, Model, NpuOperation, Tensor } from "../../protocol";
import { count } from "../../ui/format";

const MOST_BLOCKS = 2000;

/** A lifetime, in layers, and a place in the arena, in bytes. A scratch buffer has no tensor. */
export interface Block {
  id?: number;
  tensor?: Tensor;
  first: number;
  last: number;
  base: number;
  size: number;
  isEstimate: boolean;
  isOfCaller?: boolean;
  isOfNpu?: boolean;
  /** Where it starts or ends inside a layer's column. */
  from?: number;
  to?: number;
  /** Of an area that an NPU operation reads or writes. */
  touch?: { operation: NpuOperation; number: number; role: string };
}

const largest = (blocks: Block[]) => blocks.sort((a, b) => b.size - a.size).slice(0, MOST_BLOCKS);

function tensorBlock({ tensors, layers }: Model, id: number, base: number | null, size: number) {
  const tensor = tensors[id];
  const lasts = tensor.role === "variable" && base !== null;
  const [first, last] = lasts ? [0, layers.length - 1] : [tensor.first_layer, tensor.last_layer];
  return first !== null && last !== null && size
    ? [{ id, tensor, first, last, size, base: base ?? 0, isEstimate: base === null }]
    : [];
}

const measured = (model: Model, layout: ArenaLayout): Block[] => [
  ...layout.tensors.flatMap(({ tensor, offset, bytes }) =>
    tensorBlock(model, tensor, offset, bytes),
  ),
  ...layout.scratch_buffers.flatMap(({ layer, offset, bytes }) =>
    layer !== null && bytes
      ? [{ first: layer, last: layer, base: offset, size: bytes, isEstimate: false }]
      : [],
  ),
];

/** Those with no offset in the model's plan go largest first, each as low as it fits. */
function packed(model: Model): Block[] {
  const blocks = largest(
    model.tensors.flatMap(({ offset, bytes }, id) => tensorBlock(model, id, offset, bytes ?? 0)),
  );
  // At the peak, a subgraph's tensors also meet those of its callers.
  const atPeak = new Set<number | undefined>(model.peak?.tensors);
  const meet = (a: Block, b: Block) =>
    (a.first <= b.last && b.first <= a.last) || (atPeak.has(a.id) && atPeak.has(b.id));
  const placed = blocks.filter(({ isEstimate }) => !isEstimate);
  for (const block of blocks.filter(({ isEstimate }) => isEstimate)) {
    const rivals = placed.filter((other) => meet(other, block));
    for (const rival of rivals.sort((a, b) => a.base - b.base)) {
      if (rival.base < block.base + block.size)
        block.base = Math.max(block.base, rival.base + rival.size);
    }
    placed.push(block);
  }
  return placed;
}

/** While a subgraph runs, all that is live at the IF or WHILE around it keeps its place. */
function withCallers({ layers }: Model, blocks: Block[]): Block[] {
  const spans = new Map<unknown, { first: number; last: number }>();
  for (const [at, { subgraph }] of layers.entries())
    spans.set(subgraph, { first: spans.get(subgraph)?.first ?? at, last: at });
  const calls = layers.flatMap(({ options }, at) =>
    Object.entries(options).flatMap(([name, subgraph]) => {
      const span = name.endsWith("_subgraph_index") && spans.get(subgraph);
      return span ? [{ at, span }] : [];
    }),
  );
  const all = [...blocks];
  for (const block of blocks) {
    const reached = new Set<{ first: number; last: number }>([block]);
    for (const { first, last } of reached)
      for (const { at, span } of calls) if (first <= at && at <= last) reached.add(span);
    reached.delete(block);
    for (const span of reached) all.push({ ...block, ...span, isOfCaller: true });
    if (all.length > 2 * MOST_BLOCKS) break;
  }
  return all;
}

export const blocksOf = (model: Model) =>
  model.layout ? withCallers(model, largest(measured(model, model.layout))) : packed(model);

/** Says how far the drawing can be trusted. */
export function originOf(model: Model, blocks: Block[]): string {
  const { layout, layout_is_partial: isPartial } = model;
  if (layout) {
    const unlisted = layout.unlisted_scratch_buffers;
    return [
      "Offsets as the target reports them.",
      blocks.some(({ tensor }) => !tensor) && "Hatched blocks are kernels' scratch buffers.",
      blocks.some(({ isOfCaller }) => isOfCaller) && "Pale ones belong to a subgraph's callers.",
      unlisted > 0 &&
        `Scratch buffers that are not drawn: ${count(unlisted)}. Raise ANEMO_RUNTIME_SCRATCH_BUFFERS.`,
      blocks.length >= MOST_BLOCKS && `Only the ${count(MOST_BLOCKS)} largest are drawn.`,
    ]
      .filter(Boolean)
      .join(" ");
  }
  const estimates = blocks.filter(({ isEstimate }) => isEstimate).length;
  const origin =
    estimates === blocks.length
      ? "This layout is an estimate."
      : `Offsets from the model's offline plan${estimates ? `, with an estimate for ${count(estimates)} more` : ""}.`;
  if (model.format === "pte")
    return `${origin} ExecuTorch follows it, and its planned buffers are drawn end to end.`;
  const cause = isPartial
    ? "Only a part of the target's own layout has arrived: record more inferences."
    : "The trace does not have the target's own layout.";
  return `${origin} ${cause} Space that looks free may hold scratch buffers.`;
}
