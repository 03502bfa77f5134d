import type { Layer, Model, Operator } from "../../protocol";
import { urlChoice } from "../../state/url";
import { operatorColor } from "../../ui/colors";
import { bytes, duration } from "../../ui/format";
import { Scroller } from "../../ui/Scroller";
import { type Column, Table } from "../../ui/Table";
import { metric } from "../metric";
import { isLayerSelected, layerName, mean, selectLayer, shortName } from "./description";

export const grouping = urlChoice("bars", ["layer", "type"]);

/** Turns each column that has values into a bar chart, scaled to its greatest. */
function charts<Row>(
  rows: Row[],
  color: (row: Row) => string,
  columns: Column<Row>[],
): Column<Row>[] {
  return columns.flatMap((column) => {
    const most = rows.reduce((top, row) => Math.max(top, Number(column.value(row) ?? 0)), 0);
    return most
      ? [{ ...column, share: (row: Row) => Number(column.value(row)) / most, barColor: color }]
      : [];
  });
}

function ByLayer({ model: { layers, format } }: { model: Model }) {
  const total = (layer: Layer) => layer[`${metric.value}_ns`];
  const bars = charts(layers, (layer) => operatorColor(layer.op), [
    { title: "Mean time", value: (layer) => mean(total(layer), layer.count), format: duration },
    { title: "Total time", value: total, format: duration },
    { title: "Weights", value: (layer) => layer.weight_bytes, format: bytes },
    { title: "Live memory", value: (layer) => layer.live_bytes, format: bytes },
  ]);
  const columns = [{ title: "Layer", value: format === "pte" ? shortName : layerName }, ...bars];
  return (
    <Table
      label="Bars by layer"
      rows={layers}
      columns={columns}
      isSelected={isLayerSelected}
      onSelect={selectLayer}
    />
  );
}

function ByType({ model: { layers, operators } }: { model: Model }) {
  const layersOf = (operator: Operator) => layers.filter(({ type }) => type === operator.type);
  const mostLive = (operator: Operator) =>
    layersOf(operator).reduce((top, layer) => Math.max(top, layer.live_bytes ?? 0), 0);
  const bars = charts(operators, (operator) => operatorColor(layersOf(operator)[0]?.op), [
    {
      title: "Mean own time",
      value: ({ own_ns, count }) => mean(own_ns, count),
      format: duration,
    },
    { title: "Total own time", value: (operator) => operator.own_ns, format: duration },
    { title: "Weights", value: (operator) => operator.weight_bytes, format: bytes },
    { title: "Most live memory", value: mostLive, format: bytes },
  ]);
  const columns = [
    { title: "Operator type", value: (operator: Operator) => operator.type },
    ...bars,
  ];
  return <Table label="Bars by operator type" rows={operators} columns={columns} />;
}

export function Bars({ model }: { model: Model }) {
  return (
    <Scroller name="bars" class="bars">
      {grouping.value === "layer" ? <ByLayer model={model} /> : <ByType model={model} />}
    </Scroller>
  );
}
