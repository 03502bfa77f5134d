// What the profile's panels share: the weight, and for samples the event, CPU and binary.
import { computed } from "@preact/signals";
import type { Params, SampleFilter } from "../../protocol";
import { useQuery } from "../../state/query";
import { inFilter, noWhole } from "../../state/reasons";
import { hasSamples, hasSpans, summary } from "../../state/trace";
import { indexCodec, urlChoice, urlSignal } from "../../state/url";
import { filter } from "../../state/view";
import { Choice, Select } from "../../ui/controls";
import { count, countTicks, duration, percent, timeTicks } from "../../ui/format";
import type { Column } from "../../ui/Table";
import { metric } from "../metric";

const ANY = -1;
const chosenEvent = urlSignal<number>("event", ANY, indexCodec);
const cpu = urlSignal<number>("cpu", ANY, indexCodec);
export const binary = urlSignal<number>("binary", ANY, indexCodec);

const among = (index: number, rows: unknown[]) => (index in rows ? index : undefined);

const event = computed(() => {
  const events = summary.value.sampled_events;
  return among(chosenEvent.value, events) ?? events.findIndex(({ samples }) => samples > 0);
});

export const codeFilter = computed(() => ({
  event: among(chosenEvent.value, summary.value.sampled_events),
  cpu: among(cpu.value, summary.value.cpus),
  binary: among(binary.value, summary.value.binaries),
}));

export const sampleFilter = computed<SampleFilter>(() => ({
  ...filter.value,
  ...codeFilter.value,
}));
const isTimed = computed(() => summary.value.sampled_events[event.value]?.unit === "ns");
export const amount = (weight: number) => (isTimed.value ? duration(weight) : count(weight));

function noSample(): string {
  const { cpu: onCpu, binary: inBinary } = codeFilter.value;
  const where = inFilter(
    onCpu !== undefined && summary.value.cpus[onCpu]?.name,
    inBinary !== undefined && summary.value.binaries[inBinary],
  );
  return `No sample of ${summary.value.sampled_events[event.value]?.name} was taken${where}.`;
}

/** In a trace that has both. */
export const weighed = urlChoice("weight", ["samples", "spans"]);
export const bySamples = computed(
  () => hasSamples.value && (weighed.value === "samples" || !hasSpans.value),
);

/** How to ask for the call tree by spans or by samples, and how to word its figures. */
export const weightOf = (sampled: boolean) =>
  sampled
    ? {
        params: sampleFilter.value,
        format: amount,
        ticks: isTimed.value ? timeTicks : countTicks,
        noun: "sample",
        empty: noSample(),
      }
    : {
        params: { ...filter.value, metric: metric.value },
        format: duration,
        ticks: timeTicks,
        noun: "call",
        empty: noWhole("span"),
      };

export function WeightChoice() {
  const state = {
    get value() {
      return bySamples.value ? "samples" : metric.value;
    },
    set value(chosen) {
      if (hasSamples.value) weighed.value = chosen === "samples" ? chosen : "spans";
      if (chosen !== "samples") metric.value = chosen;
    },
  };
  const options = { cpu: "Cpu", wall: "Wall", ...(hasSamples.value && { samples: "Samples" }) };
  return hasSpans.value ? <Choice label="Weight" state={state} options={options} /> : null;
}

/** By site, the heaviest first. A span's time is null where it is unknown. */
export function useCosts(sampled: boolean) {
  const asked: Params<"report"> = { ...sampleFilter.value, sections: ["profile"] };
  const profile = useQuery("report", sampled ? asked : null)?.profile;
  const isCpu = metric.value === "cpu";
  const spans = useQuery("totals", sampled ? null : filter.value)?.spans.map((row) => ({
    ...row,
    total: isCpu ? row.cpu_ns : row.wall_ns,
    self: isCpu ? row.self_ns : row.self_wall_ns,
  }));
  return { profile, spans, rows: profile?.functions ?? spans };
}

export function toggleBinary(index: number): void {
  binary.value = binary.value === index ? ANY : index;
}

export function costColumn<Row extends { self?: number | null; total: number | null }>(
  key: "self" | "total",
  all: number,
): Column<Row> {
  return {
    title: key === "self" ? "Self" : "Total",
    help: key === "self" ? "In its own code" : "With all that it calls",
    value: (row) => row[key],
    format: (weight) => (weight ? percent(weight / all) : ""),
    share: (row) => (row[key] ?? 0) / all,
  };
}

export function SampleChoices() {
  const { sampled_events, binaries, cpus, samples_have_cpu } = summary.value;
  const numbered = (names: string[]) => names.map((name, index): [number, string] => [index, name]);
  const events = numbered(sampled_events.map(({ name }) => name));
  return (
    <>
      <Select
        label="Event"
        state={chosenEvent}
        options={events.map(([index, name]) => [
          index === event.value && chosenEvent.value !== index ? chosenEvent.value : index,
          name,
        ])}
      />
      <Select
        label="Binary"
        state={binary}
        options={[[ANY, "All binaries"], ...numbered(binaries)]}
      />
      {samples_have_cpu && (
        <Select
          label="CPU"
          state={cpu}
          options={[[ANY, "All CPUs"], ...numbered(cpus.map(({ name }) => name))]}
        />
      )}
    </>
  );
}
