import type { Kernel, Model, NpuStream, Tensor } from "../../protocol";
import { siteOf } from "../../state/trace";
import { type Fact, Facts, Section } from "../../ui/controls";
import { count, decimal } from "../../ui/format";
import { knownBytes } from "./Arena";
import { shapeOf, useModels } from "./description";

function quantisation({ quantization }: Tensor): string | null {
  if (!quantization?.scales.length) return null;
  const { scales, zero_points, dimension } = quantization;
  if (scales.length > 1) return `${count(scales.length)} scales along dimension ${dimension}`;
  return `scale ${decimal(scales[0])}, zero point ${zero_points[0] ?? 0}`;
}

function tensorFacts(model: Model, title: string, ids: (number | null)[]): Fact[] {
  return ids.flatMap((id): Fact[] => {
    const tensor = model.tensors[id ?? -1];
    if (!tensor) return [];
    const value = (
      <div title={tensor.name}>
        {[shapeOf(tensor), knownBytes(tensor.bytes)].filter(Boolean).join(", ")}
        <div class="muted">{quantisation(tensor)}</div>
      </div>
    );
    return [
      [
        tensor.role === "activation" ? title : tensor.role === "constant" ? "Constant" : "Variable",
        value,
      ],
    ];
  });
}

function KernelFacts({ kernel }: { kernel: Kernel }) {
  return (
    <Section title="Kernel">
      <Facts
        facts={[
          ["Function", kernel.name],
          ["Known by", kernel.source === "samples" ? "samples" : "prediction from the ELF"],
          ["Slow because", kernel.reason],
          ["Remedy", kernel.remedy],
        ]}
      />
    </Section>
  );
}

function StreamFacts({ stream }: { stream: NpuStream }) {
  const { npu, problem } = stream;
  return (
    <Section title="Command stream">
      <Facts
        facts={[
          ["NPU", npu],
          ["Size", knownBytes(stream.bytes)],
          ["Not decoded", problem],
          ["Operations", !problem && count(stream.count)],
          ["Weight traffic", !problem && knownBytes(stream.weight_traffic_bytes)],
        ]}
      />
    </Section>
  );
}

/** What the model says of a layer; nothing for any other site. */
export function LayerDetails({ site }: { site: number }) {
  const isLayer = siteOf(site).kind === "layer";
  const model = useModels(isLayer)?.find((known) => known.model === siteOf(site).model);
  const layer = model?.layers.find((known) => known.site === site);
  if (!model?.tensors.length || !layer) return null;
  const stream = model.npu?.streams.find((known) => model.layers[known.layer] === layer);
  const options = Object.entries(layer.options ?? {}).map(
    ([name, value]): Fact => [name, String(value)],
  );
  return (
    <>
      {layer.kernel && <KernelFacts kernel={layer.kernel} />}
      <Section title="Layer">
        <Facts
          facts={[
            ["MACs", layer.macs === null ? "unknown" : count(layer.macs)],
            ["Parameters", layer.parameters !== null && count(layer.parameters)],
            ["Weights", knownBytes(layer.weight_bytes)],
            ["Live in arena", knownBytes(layer.live_bytes)],
            ["Arena", knownBytes(model.arena?.size_bytes)],
            ["Workspace", knownBytes(layer.workspace_bytes)],
          ]}
        />
      </Section>
      {stream && <StreamFacts stream={stream} />}
      <Section title="Tensors">
        <Facts
          facts={[
            ...tensorFacts(model, "Input", layer.inputs),
            ...tensorFacts(model, "Output", layer.outputs),
          ]}
        />
      </Section>
      {options.length > 0 && (
        <Section title="Options">
          <Facts facts={options} />
        </Section>
      )}
    </>
  );
}
