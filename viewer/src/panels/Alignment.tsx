import type { Report } from "../protocol";
import { goTo } from "../state/navigate";
import { count, duration, timestamp } from "../ui/format";
import { Table } from "../ui/Table";

const WAYS: Record<Report["alignment"][number]["by"], string> = {
  none: "not aligned",
  reference: "(the reference)",
  clock: "shared clock",
  counter: "shared counter",
  marks: "sync marks",
};

/** Where each boot of a merged trace's cores or boards lies, and how well that is known. */
export function Alignment({ rows }: { rows: Report["alignment"] }) {
  const hasResets = rows.some((row) => row.boot > 1);
  return (
    <Table
      label="Cores and boards"
      rows={rows}
      columns={[
        {
          title: "Cores and boards",
          value: (row) => (hasResets ? `${row.source}, boot ${row.boot}` : row.source),
          go: (row) => goTo({ from: row.start_ns, to: row.start_ns + row.duration_ns }),
        },
        { title: "Aligned by", value: (row) => WAYS[row.by], warns: (row) => row.by === "none" },
        { title: "Start", value: (row) => row.start_ns, format: timestamp },
        {
          title: "Fitted",
          help: "Sync marks or counts",
          value: (row) => row.points || null,
          format: count,
        },
        {
          title: "Drift",
          help: "By how much its clock runs fast",
          value: (row) => row.drift_ppm,
          format: (ppm) => `${ppm.toFixed(2)} ppm`,
        },
        {
          title: "Error",
          help: "Against what it was aligned with",
          value: (row) => (row.by === "reference" ? null : row.error_ns),
          format: duration,
        },
      ]}
    />
  );
}
