// The NPU view: what the command streams of a model from Vela do, and what stays on the CPU.
import type { Model, Npu as NpuFacts, NpuMap, NpuOperation, NpuSource } from "../../protocol";
import { Empty, Facts, Link, Section } from "../../ui/controls";
import { bytes, count, percent, plural } from "../../ui/format";
import { Scroller } from "../../ui/Scroller";
import { type Column, Table } from "../../ui/Table";
import { layerNumber, selectLayer } from "./description";

const LAYERS_NAMED = 12;

type Work = Pick<NpuSource, "macs" | "weight_traffic_bytes" | "dma_bytes">;

const pair = (numbers: number[]) => numbers.join("×");
const mapOf = (map: NpuMap) => `${pair(map.shape)} ${map.type}`;
export const sourceName = ({ number, op }: NpuSource) => `${number} ${op}`;

/** A transfer has a memory in place of a feature map. */
function endOf(operation: NpuOperation, role: "input" | "output") {
  const map = operation[role];
  return map ? mapOf(map) : operation.areas.find((area) => area.role === role)?.memory;
}

function kernelOf({ kernel }: NpuOperation): string | null {
  if (!kernel) return null;
  const notes = (["stride", "dilation"] as const)
    .filter((key) => kernel[key].some((step) => step > 1))
    .map((key) => `${key} ${pair(kernel[key])}`);
  return [pair(kernel.size), ...notes].join(", ");
}

const workColumns = (npu: NpuFacts): Column<Work>[] => [
  {
    title: "MACs",
    value: (row) => row.macs || null,
    format: count,
    share: (row) => row.macs / (npu.macs || 1),
  },
  {
    title: "Weight traffic",
    help: "Compressed weights and their scales, as often as the NPU reads them",
    value: (row) => row.weight_traffic_bytes || null,
    format: bytes,
  },
  { title: "Copied", help: "By DMA", value: (row) => row.dma_bytes || null, format: bytes },
];

/** It leaves out the columns that no row has, and is nothing with no rows. */
function Listing<Row>(props: { title: string; rows: Row[]; columns: Column<NoInfer<Row>>[] }) {
  const { title, rows, columns } = props;
  const known = columns.filter(({ value }) => rows.some((row) => (value(row) ?? null) !== null));
  return rows.length ? (
    <Section title={title}>
      <Table label={title} rows={rows} columns={known} />
    </Section>
  ) : null;
}

function Operations({ model, npu }: { model: Model; npu: NpuFacts }) {
  const rows = npu.operations.map((operation, place) => ({ ...operation, place }));
  return (
    <Listing
      title="NPU operations"
      rows={rows}
      columns={[
        { title: "#", value: (row) => row.place, format: String },
        {
          title: "Layer",
          value: (row) => (npu.streams.length > 1 ? layerNumber(model.layers[row.layer]) : null),
        },
        { title: "Operation", value: (row) => row.kind },
        {
          title: "Source",
          value: ({ source }) => (source === null ? null : sourceName(npu.sources[source])),
        },
        { title: "Input", value: (row) => endOf(row, "input"), isOptional: true },
        { title: "Output", value: (row) => endOf(row, "output") },
        { title: "Kernel", value: kernelOf, isOptional: true },
        ...workColumns(npu),
      ]}
    />
  );
}

function Fallbacks({ model: { layers }, npu }: { model: Model; npu: NpuFacts }) {
  const more = npu.cpu_layers.length - LAYERS_NAMED;
  return (
    <p class="remark">
      Left to the CPU:
      {npu.cpu_layers.slice(0, LAYERS_NAMED).map((index, place) => (
        <>
          {place ? ", " : " "}
          <Link onClick={() => selectLayer(layers[index])}>
            {`${layerNumber(layers[index])} ${layers[index].op}`}
          </Link>
        </>
      ))}
      {more > 0 && ` and ${count(more)} more`}
    </p>
  );
}

function Totals({ npu }: { npu: NpuFacts }) {
  const whole = (text: string) => npu.is_whole && text;
  return (
    <Facts
      tiles
      facts={[
        ["NPU", npu.streams[0]?.npu],
        ["Operations", whole(count(npu.count))],
        ["MACs", whole(count(npu.macs))],
        ["Weight traffic", whole(bytes(npu.weight_traffic_bytes))],
        ["Read from constants", whole(bytes(npu.constant_traffic_bytes))],
        ["On the CPU", plural(npu.cpu_layers.length, "layer")],
        ["Their share of the time", npu.cpu_share ? percent(npu.cpu_share) : null],
      ]}
    />
  );
}

export function Npu({ model }: { model: Model }) {
  const { npu, layers } = model;
  if (!npu) return <Empty>No layer of this model runs on an NPU.</Empty>;
  const counted: Column<Work & { count: number }>[] = [
    { title: "Operations", value: (row) => row.count, format: count },
    ...workColumns(npu),
  ];
  return (
    <Scroller name="npu" class="npu">
      <Totals npu={npu} />
      {npu.cpu_layers.length > 0 && <Fallbacks model={model} npu={npu} />}
      {npu.streams.map(
        ({ layer, problem }) =>
          problem && (
            <p class="remark warns">{`Layer ${layerNumber(layers[layer])} is not decoded to its end: ${problem}.`}</p>
          ),
      )}
      {!npu.streams.length && (
        <p class="remark">The NPU's work needs the model. Drop its file on this page.</p>
      )}
      {npu.count > 0 && !npu.database && (
        <p class="remark">
          For the source's layers, drop the file of vela --enable-debug-db on this page.
        </p>
      )}
      <Listing
        title="Source layers"
        rows={npu.sources}
        columns={[
          { title: "#", value: (row) => row.number, format: String },
          { title: "Operator", value: (row) => row.op },
          { title: "Output", value: (row) => row.output.replaceAll("x", "×") || null },
          ...counted,
        ]}
      />
      <Listing
        title="NPU work"
        rows={npu.kinds}
        columns={[{ title: "Operation", value: (row) => row.kind }, ...counted]}
      />
      <Operations model={model} npu={npu} />
    </Scroller>
  );
}
