import type { Layer, Model } from "../../protocol";
import { latestChoice, scrollToElement, useReveal } from "../../state/reveal";
import { useSize } from "../../ui/Canvas";
import { heatColor } from "../../ui/colors";
import { duration, percent, UNKNOWN } from "../../ui/format";
import { Scroller } from "../../ui/Scroller";
import { withTip } from "../../ui/Tooltip";
import { metric } from "../metric";
import { isLayerSelected, layerName, mean, selectLayer, shapeOf, shortName } from "./description";

const NODE = { width: 168, height: 52 };
const GAP = { x: 26, y: 22 };
const MARGIN_PX = 20;
const MOST_NODES = 2000;

type Edge = [from: number, to: number];

interface Place {
  rank: number;
  left: number;
  top: number;
  /** The top of the line of ranks that it is in. */
  lineTop: number;
}

/** With no description, the order in which the layers run is all that is known. */
function edgesOf({ edges, layers, tensors }: Model): Edge[] {
  if (tensors.length) return edges.map(({ from, to }) => [from, to]);
  return layers
    .slice(1)
    .flatMap((layer, before): Edge[] =>
      layer.subgraph === layers[before].subgraph ? [[before, before + 1]] : [],
    );
}

/** Each layer goes one rank after its latest input. Ranks run left to right, and wrap like text. */
function layOut(layers: Layer[], edges: Edge[], width: number): Place[] {
  const columns = Math.max(1, Math.floor((width - 2 * MARGIN_PX + GAP.x) / (NODE.width + GAP.x)));
  const ranks: number[] = [];
  const stacked: number[] = [];
  let firstRank = 0;
  const levels = layers.map((layer, index) => {
    if (index && layer.subgraph !== layers[index - 1].subgraph)
      firstRank = Math.ceil(stacked.length / columns) * columns;
    const inputs = edges.filter(([from, to]) => to === index && from < index);
    const rank = Math.max(firstRank, ...inputs.map(([from]) => ranks[from] + 1));
    ranks.push(rank);
    stacked[rank] = (stacked[rank] ?? 0) + 1;
    return stacked[rank] - 1;
  });
  const lineTops = [GAP.y];
  for (let rank = 0; rank < stacked.length; rank += columns) {
    const tallest = stacked
      .slice(rank, rank + columns)
      .reduce((most, nodes) => Math.max(most, nodes), 1);
    lineTops.push(lineTops[lineTops.length - 1] + tallest * (NODE.height + GAP.y));
  }
  return ranks.map((rank, index) => {
    const lineTop = lineTops[Math.floor(rank / columns)];
    const left = MARGIN_PX + (rank % columns) * (NODE.width + GAP.x);
    return { rank, left, lineTop, top: lineTop + levels[index] * (NODE.height + GAP.y) };
  });
}

/** An edge that skips a rank or wraps runs through the gaps between the nodes. */
function route(from: Place, to: Place): string {
  const [x0, y0, x1, y1] = [
    from.left + NODE.width,
    from.top + NODE.height / 2,
    to.left,
    to.top + NODE.height / 2,
  ];
  const head = `m-5 -3.5l5 3.5l-5 3.5`;
  if (to.rank === from.rank + 1 && to.lineTop === from.lineTop)
    return `M${x0} ${y0}H${x1 - 13}V${y1}H${x1}${head}`;
  const lane = to.lineTop - (to.rank === from.rank + 1 ? 14 : 8);
  return `M${x0} ${y0}h8V${lane}H${x1 - 13}V${y1}H${x1}${head}`;
}

export function Graph({ model }: { model: Model }) {
  const [element, width] = useSize();
  const layers = model.layers.slice(0, MOST_NODES);
  const edges = edgesOf(model).filter((edge) => edge.every((end) => end < layers.length));
  const places = layOut(layers, edges, width);
  const height = places.reduce((most, { top }) => Math.max(most, top + NODE.height + 8), 0);
  const heaviest = layers.reduce((most, layer) => Math.max(most, layer.share ?? 0), 0) || 1;

  useReveal("graph", latestChoice.value, () =>
    scrollToElement(element.current?.querySelector("[aria-pressed=true]")),
  );

  function node(layer: Layer, index: number) {
    const time = mean(layer[`${metric.value}_ns`], layer.count);
    const cost = time === null ? UNKNOWN : `${duration(time)} · ${percent(layer.share ?? 0)}`;
    const output = model.tensors[layer.outputs[0] ?? -1];
    const { left, top } = places[index];
    return (
      <button
        type="button"
        aria-pressed={isLayerSelected(layer)}
        style={{ left, top, ...NODE, background: heatColor((layer.share ?? 0) / heaviest) }}
        onClick={() => selectLayer(layer)}
        {...withTip(() => [layerName(layer), `mean ${metric.value} time and share: ${cost}`])}
      >
        <b>{shortName(layer)}</b>
        <span>{cost}</span>
        {output && <span>{shapeOf(output)}</span>}
      </button>
    );
  }

  return (
    <Scroller name="graph" class="graph" element={element}>
      <svg width={width} height={height} aria-hidden="true">
        <path d={edges.map(([from, to]) => route(places[from], places[to])).join("")} />
      </svg>
      {width > 0 && layers.map(node)}
      {model.layers.length > MOST_NODES && (
        <p class="empty">The graph shows the first {MOST_NODES} layers.</p>
      )}
    </Scroller>
  );
}
