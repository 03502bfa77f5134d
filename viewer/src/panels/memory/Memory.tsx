import { type Memory as Answer, type Report, SERIES_KINDS } from "../../protocol";
import { useQuery } from "../../state/query";
import { inFilter } from "../../state/reasons";
import { palette } from "../../state/theme";
import { regions, summary } from "../../state/trace";
import { urlChoice } from "../../state/url";
import { filter, focusedRegion } from "../../state/view";
import { useSize } from "../../ui/Canvas";
import { translucent } from "../../ui/colors";
import { Bar, Button, Choice, Empty, Spacer } from "../../ui/controls";
import { bytes, percent, UNKNOWN } from "../../ui/format";
import { Scroller } from "../../ui/Scroller";
import { Table } from "../../ui/Table";
import { type Line, TimePlot } from "../../ui/TimePlot";
import { Allocations } from "./Allocations";
import { regionColor, regionName, regionSize, toggleRegion, useMemory } from "./regions";

const LOW_HEADROOM = 0.15;
const MOST_TIP_LINES = 12;

const unit = urlChoice("memory", ["share", "bytes"]);

function seriesOf(region: Report["memory_regions"][number]): number {
  const matches = (index: number) => {
    const { name, kind, address } = summary.value.series[index];
    return (
      name === region.name && kind === region.kind && Number(address) === Number(region.address)
    );
  };
  return regions.value.find(matches) ?? -1;
}

function alarmOf(region: Report["memory_regions"][number]): string | null {
  if (region.growth_bytes_per_second > 0) return "leaking?";
  const isLow = (region.headroom ?? 1) < LOW_HEADROOM;
  return SERIES_KINDS[region.kind].isStack && isLow ? "nearly full" : null;
}

function Regions({ report }: { report: Report }) {
  const rows = report.memory_regions.map((row) => ({ ...row, series: seriesOf(row) }));
  if (!rows.length) return <Empty>No stack or heap was sampled{inFilter()}.</Empty>;
  return (
    <Table
      label="Memory regions"
      rows={rows}
      isSelected={(row) => row.series === focusedRegion.value}
      onSelect={(row) => toggleRegion(row.series)}
      columns={[
        {
          title: "Region",
          value: (row) => regionName(row.series),
          color: (row) => regionColor(row.series),
          alarm: alarmOf,
        },
        { title: "Peak", value: (row) => row.peak_bytes, format: bytes },
        { title: "Size", value: (row) => row.size_bytes, format: bytes },
        {
          title: "Headroom",
          value: (row) => row.headroom,
          format: percent,
          share: (row) => row.headroom ?? 0,
          warns: (row) => (row.headroom ?? 1) < LOW_HEADROOM,
        },
      ]}
    />
  );
}

function Use({ memory }: { memory: Answer }) {
  const focused = memory.regions.find(({ series }) => series === focusedRegion.value);
  const shown = focused ? [focused] : memory.regions;
  const inBytes = unit.value === "bytes";
  const scaled = (series: number, used: number) =>
    inBytes ? used : used / (regionSize(series) || 1);
  const lines = shown.map(({ series, used }): Line => {
    const stroke = regionColor(series);
    const values = used.map((value) => (value === null ? null : scaled(series, value)));
    return { values, stroke, fill: focused && translucent(stroke, 0.15) };
  });
  const top = Math.max(
    ...shown.map(({ series }) =>
      scaled(
        series,
        focused
          ? regionSize(series)
          : inBytes
            ? (summary.value.series[series]?.max ?? 0)
            : regionSize(series),
      ),
    ),
  );
  if (focused && summary.value.series[focused.series].size_bytes !== null) {
    lines.push({ values: memory.time.map(() => top), stroke: palette.value.danger, dashed: true });
  }
  const describe = (index: number) =>
    shown.slice(0, MOST_TIP_LINES).map(({ series, used }) => {
      const value = used[index];
      return `${regionName(series)}: ${value === null ? UNKNOWN : bytes(value)} of ${bytes(regionSize(series))}`;
    });
  return (
    <TimePlot
      label="Memory in use over time"
      time={memory.time}
      lines={lines}
      bounds={{ from: 0, to: top * 1.04 || 1 }}
      stepped
      binary={inBytes}
      format={inBytes ? bytes : (share) => `${Math.round(share * 100)}%`}
      tip={(index) => ["In use", ...describe(index)]}
    />
  );
}

function RegionsAndUse({ report }: { report?: Report }) {
  const [element, width] = useSize();
  const memory = useMemory(width);
  const focused = focusedRegion.value;
  return (
    <div class="halves">
      <Scroller name="memory">{report && <Regions report={report} />}</Scroller>
      <div class="stack" ref={element}>
        <Bar>
          {focused === null ? (
            <span class="muted">In use</span>
          ) : (
            <Button onClick={() => toggleRegion(null)}>All regions</Button>
          )}
          <Spacer />
          <Choice label="Unit" state={unit} options={{ share: "% of size", bytes: "Bytes" }} />
        </Bar>
        {memory && <Use memory={memory} />}
      </div>
    </div>
  );
}

export function Memory() {
  const report = useQuery("report", {
    ...filter.value,
    sections: ["allocations", "memory_regions"],
  });
  const isSampled = regions.value.length > 0;
  return (
    <>
      {report && (report.allocations.length > 0 || !isSampled) && (
        <Scroller name="allocations" class={isSampled ? "leading" : ""}>
          <Allocations rows={report.allocations} />
        </Scroller>
      )}
      {isSampled && <RegionsAndUse report={report} />}
    </>
  );
}
