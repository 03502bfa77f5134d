// An NPU's layer has one scratch tensor, in which Vela has placed all else. The Arena view divides
// such a layer's column among its operations, and draws what each of them touches.
import type { Model, NpuOperation } from "../../protocol";
import type { Block } from "./blocks";

const MOST_OPERATIONS = 5000;
/** Among the inputs of Vela's operator. */
const [SCRATCH, FAST_SCRATCH] = [2, 3];

function operationsByLayer({ npu }: Model) {
  const byLayer = new Map<number, NpuOperation[]>();
  if (!npu || npu.count > MOST_OPERATIONS) return byLayer;
  for (const { layer, problem } of npu.streams) if (!problem) byLayer.set(layer, []);
  for (const operation of npu.operations) byLayer.get(operation.layer)?.push(operation);
  return byLayer;
}

function areaBlocks(model: Model, operations: NpuOperation[], scratch: Block): Block[] {
  const first = model.npu?.operations.indexOf(operations[0]) ?? 0;
  return operations.flatMap((operation, place) =>
    operation.areas
      .filter(({ memory, offset, bytes }) => memory === "arena" && offset + bytes <= scratch.size)
      .map((area) => ({
        first: operation.layer,
        last: operation.layer,
        from: operation.layer + place / operations.length,
        to: operation.layer + (place + 1) / operations.length,
        base: scratch.base + area.offset,
        size: area.bytes,
        isEstimate: scratch.isEstimate,
        touch: { operation, number: first + place, role: area.role },
      })),
  );
}

/** A layer's input is there only until its first operation, and its output from its last. */
function shortened(model: Model, block: Block, byLayer: Map<number, NpuOperation[]>): Block {
  const { id = -1, tensor, first, last } = block;
  const made = model.layers[first].outputs.includes(id) && byLayer.get(first)?.length;
  const used =
    !tensor?.is_output && model.layers[last].inputs.includes(id) && byLayer.get(last)?.length;
  return {
    ...block,
    from: made ? first + 1 - 1 / made : undefined,
    to: used ? last + 1 / used : undefined,
  };
}

export function withNpu(model: Model, blocks: Block[]): Block[] {
  if (!model.npu || model.format !== "tflite") return blocks;
  const inputOf = (layer: number, input: number) => model.layers[layer].inputs[input];
  const roomy = new Set<unknown>(
    model.npu.streams.flatMap(({ layer }) => [
      inputOf(layer, SCRATCH),
      inputOf(layer, FAST_SCRATCH),
    ]),
  );
  const scratches = blocks.filter(({ id }) => id !== undefined && roomy.has(id));
  const byLayer = operationsByLayer(model);
  const areas = [...byLayer].flatMap(([layer, operations]) => {
    const scratch = scratches.find(({ id }) => id === inputOf(layer, SCRATCH));
    return scratch ? areaBlocks(model, operations, scratch) : [];
  });
  return [
    ...scratches.map((block) => ({ ...block, isOfNpu: true })),
    ...blocks
      .filter((block) => !scratches.includes(block))
      .map((block) => shortened(model, block, byLayer)),
    ...areas,
  ];
}

export function npuCaption(blocks: Block[]): string {
  if (!blocks.some(({ isOfNpu }) => isOfNpu)) return "";
  const areas =
    " In it, each NPU operation in turn shows its inputs (grey), output (blue), and weights or copies (orange).";
  return ` The pale block is the NPU's scratch tensor.${blocks.some(({ touch }) => touch) ? areas : ""}`;
}
