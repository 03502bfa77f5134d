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

export function Model() {
  const models = useModels();
  if (!models) return null;
  const model = models.find((known) => known.model === chosenModel.value) ?? models[0];
  if (!model) return <Empty>No model ran{inFilter()}.</Empty>;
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
            state={chosenModel}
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
