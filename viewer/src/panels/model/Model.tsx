import { useRef } from "preact/hooks";
import type { Model as Description } from "../../protocol";
import { inFilter } from "../../state/reasons";
import { urlChoice } from "../../state/url";
import { chosenModel } from "../../state/view";
import { Bar, Choice, Empty, Select } from "../../ui/controls";
import { count, plural } from "../../ui/format";
import { Histogram } from "../Histogram";
import { MetricChoice } from "../metric";
import { Arena } from "./Arena";
import { Bars, grouping } from "./Bars";
import { useModels } from "./description";
import { Graph } from "./Graph";
import { Layers } from "./Layers";
import { Npu } from "./Npu";

const HISTOGRAM_BINS = 48;

const view = urlChoice("model", ["layers", "bars", "latency", "graph", "arena", "npu"]);

function Latency({ model: { site } }: { model: Description }) {
  if (site === null)
    return <Empty>The trace has this model's layers, but marks no inference.</Empty>;
  return <Histogram site={site} bins={HISTOGRAM_BINS} tiles />;
}

const VIEWS = {
  layers: Layers,
  bars: Bars,
  latency: Latency,
  graph: Graph,
  arena: Arena,
  npu: Npu,
};
const TITLES = {
  layers: "Layers",
  bars: "Bars",
  latency: "Latency",
  graph: "Graph",
  arena: "Arena",
};

/** Until one is chosen, the one with the most time in inferences that succeeded. */
function useShownModel(models: Description[]): Description | undefined {
  const opened = useRef<string>(); // or a new range or live data would swap it under the reader
  const model =
    models.find((known) => known.model === chosenModel.value) ??
    models.find((known) => known.name === opened.current) ??
    [...models].sort((a, b) => b.wall_ns - a.wall_ns)[0];
  if (model?.wall_ns) opened.current ??= model.name;
  return model;
}

export function Model() {
  const models = useModels();
  const model = useShownModel(models ?? []);
  if (!models) return null;
  if (!model) return <Empty>No model ran{inFilter()}.</Empty>;
  const choice = {
    get value() {
      return model.model;
    },
    set value(chosen) {
      chosenModel.value = chosen;
    },
  };
  const View = VIEWS[view.value];
  const about = [
    models.length === 1 && model.name,
    plural(model.inferences, "inference"),
    model.failed && `${count(model.failed)} failed`,
    model.arena?.status && `allocation failed with status ${model.arena.status}`,
    model.macs && `${count(model.macs)} MACs`,
  ];
  return (
    <>
      <Bar>
        <Choice
          label="View"
          state={view}
          options={model.npu || view.value === "npu" ? { ...TITLES, npu: "NPU" } : TITLES}
        />
        {models.length > 1 && (
          <Select
            label="Model"
            state={choice}
            options={models.map((known) => [known.model, known.name])}
          />
        )}
        <span class="muted clip spacer">{about.filter(Boolean).join(" · ")}</span>
        {view.value === "bars" && (
          <Choice label="Group" state={grouping} options={{ layer: "By layer", type: "By type" }} />
        )}
        {view.value !== "arena" &&
          view.value !== "npu" &&
          !(view.value === "bars" && grouping.value === "type") && <MetricChoice />}
      </Bar>
      <View model={model} />
    </>
  );
}
