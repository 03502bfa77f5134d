import { useQuery } from "../../state/query";
import { Bar, Spacer } from "../../ui/controls";
import { count, timeTicks } from "../../ui/format";
import { type Interval, niceStep, ticks } from "../../ui/interval";
import { ShapeChoices, shape } from "../flame/Flame";
import { FlameGraph, type FlameSource } from "../flame/FlameGraph";
import { amount, isTimed, sampleFilter } from "./sampling";

const TICK_PX = 120;

function countTicks(interval: Interval, width: number) {
  const step = Math.max(1, niceStep(((interval.to - interval.from) / width) * TICK_PX));
  return ticks(interval, step).map((at) => ({ at, label: count(at) }));
}

export function SampleFlame() {
  const asked = { ...sampleFilter.value, ...shape.value };
  const source: FlameSource = {
    key: JSON.stringify(asked),
    useFlame: (screen) => useQuery("flame", screen && { ...asked, ...screen }),
    format: amount,
    ticks: isTimed.value ? timeTicks : countTicks,
    noun: "sample",
  };
  return (
    <>
      <Bar>
        <ShapeChoices />
        <Spacer />
      </Bar>
      <FlameGraph label="Flame graph of samples" source={source} selects />
    </>
  );
}
