import type { Report } from "../protocol";
import { goTo } from "../state/navigate";
import { count, duration } from "../ui/format";
import { Table } from "../ui/Table";

const TOP_ROWS = 3;

interface Holdup {
  what: string;
  count: number;
  max_ns: number;
  worst_at_ns: number | null;
}

function Holdups({ title, help, rows }: { title: string; help: string; rows: Holdup[] }) {
  if (!rows.length) return null;
  return (
    <Table
      label={title}
      rows={rows}
      sortBy="Longest"
      limit={TOP_ROWS}
      columns={[
        { title, value: (row) => row.what },
        { title: "Seen", value: (row) => row.count, format: count },
        {
          title: "Longest",
          help,
          value: (row) => row.max_ns,
          format: duration,
          go: (row) =>
            goTo({ from: row.worst_at_ns ?? 0, to: (row.worst_at_ns ?? 0) + row.max_ns }),
        },
      ]}
    />
  );
}

/** What held up everything less urgent the longest, and has no span. */
export function Lockouts({ report }: { report: Report }) {
  return (
    <>
      <Holdups
        title="Lockouts"
        help="For interrupts, a lower bound: how long the timer's interrupt was held off"
        rows={report.lockouts.map((row) => ({
          ...row.length,
          what: `${row.function}: ${row.locked} locked`,
          count: row.count,
        }))}
      />
      <Holdups
        title="Long handlers while summed"
        help="Wall time"
        rows={report.long_handlers.map((row) => ({ ...row, what: `${row.name} (${row.kind})` }))}
      />
    </>
  );
}
