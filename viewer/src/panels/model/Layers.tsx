import type { Layer, Model } from "../../protocol";
import { jumpToWorst } from "../../state/navigate";
import { operatorColor } from "../../ui/colors";
import { bytes, count, duration, percent } from "../../ui/format";
import { Scroller } from "../../ui/Scroller";
import { type Column, Table } from "../../ui/Table";
import { metric } from "../metric";
import {
  isLayerSelected,
  layerNumber,
  mean,
  operatorOf,
  selectLayer,
  shapeOf,
} from "./description";

const perMac = (value: number) => (value < 1000 ? value.toPrecision(3) : count(value));

export function Layers({ model }: { model: Model }) {
  const time = metric.value;
  const { layers, tensors, npu } = model;
  const onCpu = new Set(npu?.cpu_layers.map((index) => layers[index]));
  const output = (layer: Layer) => tensors[layer.outputs[0] ?? -1];
  const hasCycles = layers.some((layer) => layer.cycles_per_mac !== null);
  const columns: Column<Layer>[] = [
    {
      title: "#",
      value: (layer) => layers.indexOf(layer),
      format: (place) => layerNumber(layers[place]),
    },
    { title: "Operator", value: operatorOf, color: (layer) => operatorColor(layer.op) },
    {
      title: "Runs on",
      value: (layer) => npu && (onCpu.has(layer) ? "CPU" : "NPU"),
    },
    { title: "Count", value: (layer) => layer.count, format: count },
    { title: "Total", value: (layer) => layer[`${time}_ns`], format: duration },
    { title: "Mean", value: (layer) => mean(layer[`${time}_ns`], layer.count), format: duration },
    {
      title: "Max",
      value: (layer) => layer[time]?.max_ns,
      format: duration,
      go: ({ site }) => site !== null && jumpToWorst(site, time),
    },
    {
      title: "Share",
      help: `Its self time, of that of all layers${npu ? ". On the NPU, its wall time counts." : ""}`,
      value: (layer) => layer.share,
      format: percent,
      share: (layer) => layer.share ?? 0,
    },
    {
      title: "Kernel",
      help: "The function that does its work. A question mark stands for a prediction.",
      value: ({ kernel }) => kernel && `${kernel.name}${kernel.source === "samples" ? "" : "?"}`,
      isOptional: true,
    },
    { title: "MACs", value: (layer) => layer.macs, format: count },
    hasCycles
      ? {
          title: "Cyc/MAC",
          help: "Ticks of the trace's clock for each MAC",
          value: (layer) => layer.cycles_per_mac,
          format: perMac,
        }
      : { title: "ns/MAC", value: (layer) => layer.ns_per_mac, format: perMac },
    { title: "Weights", value: (layer) => layer.weight_bytes, format: bytes },
    {
      title: "Live",
      help: "Activations that exist while it runs",
      value: (layer) => layer.live_bytes,
      format: bytes,
      isOptional: true,
    },
    {
      title: "Output",
      value: (layer) => output(layer) && shapeOf(output(layer)),
      isOptional: true,
    },
  ];
  const isKnown = (column: Column<Layer>) =>
    layers.some((layer) => (column.value(layer) ?? null) !== null);
  return (
    <Scroller name="layers">
      <Table
        label="Layers"
        rows={layers}
        columns={columns.filter(isKnown)}
        isSelected={isLayerSelected}
        onSelect={selectLayer}
      />
    </Scroller>
  );
}
