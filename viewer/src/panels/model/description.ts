import type { Layer, Model, Tensor } from "../../protocol";
import { selectSite } from "../../state/navigate";
import { useQuery } from "../../state/query";
import { siteName, summary } from "../../state/trace";
import { filter, selectedSite } from "../../state/view";
import { shortOperator } from "../../ui/format";

export function useModels(isWanted = true): Model[] | undefined {
  const asks = isWanted && summary.value.models.length > 0;
  return useQuery("models", asks ? filter.value : null)?.models;
}

export const layerNumber = ({ subgraph, index }: Layer) =>
  subgraph ? `${subgraph}:${index}` : `${index}`;
export const layerName = (layer: Layer) =>
  layer.site === null ? `${layer.op} ${layerNumber(layer)}` : siteName(layer.site);
/** A delegate's call is known by its backend. */
export const operatorOf = ({ op, type }: Layer) => (op === "DELEGATE_CALL" ? type : op);
export const shortName = (layer: Layer) =>
  `${layerNumber(layer)} ${shortOperator(operatorOf(layer))}`;
export const shapeOf = (tensor: Tensor) => `${tensor.shape.join("×") || "scalar"} ${tensor.type}`;
export const isLayerSelected = ({ site }: Layer) => site !== null && site === selectedSite.value;
export const mean = (total: number | null, count: number) =>
  count && total !== null ? total / count : null;

export function selectLayer({ site }: Layer): void {
  if (site !== null) selectSite(site);
}
