import { goToSource } from "../../editor/source";
import type { Allocator } from "../../protocol";
import { goTo } from "../../state/navigate";
import { inFilter } from "../../state/reasons";
import { Empty } from "../../ui/controls";
import { bytes, count } from "../../ui/format";
import { type Column, Table } from "../../ui/Table";

const callerOf = ({ function: name, file, line }: Allocator) =>
  file && line ? `${name} (${file.split(/[/\\]/).at(-1)}:${line})` : name;

const show = (time: number | null) => time !== null && goTo({ from: time, to: time });

const FAILED: Column<Allocator> = {
  title: "Failed",
  help: "The link leads to the first",
  value: (row) => row.failures,
  format: count,
  warns: (row) => row.failures > 0,
  go: (row) => show(row.first_failure_at_ns),
  leadsOn: (row) => row.failures > 0,
};

const UNKNOWN: Column<Allocator> = {
  title: "Unknown",
  help: "Not seen to be freed, but the trace has lost frees",
  value: (row) => row.unknown_bytes,
  format: bytes,
};

export function Allocations({ rows }: { rows: Allocator[] }) {
  if (!rows.length) return <Empty>Nothing was allocated{inFilter()}.</Empty>;
  return (
    <Table
      label="Allocations"
      rows={rows}
      columns={[
        {
          title: "Allocated by",
          value: callerOf,
          alarm: (row) => (row.leaking ? "leaking?" : null),
          go: goToSource && (({ file, line }) => file && line && goToSource?.({ file, line })),
          leadsOn: (row) => row.line !== null,
        },
        { title: "Thread", value: (row) => row.thread },
        { title: "From", value: (row) => row.pool, isOptional: true },
        { title: "Count", value: (row) => row.count, format: count },
        ...(rows.some((row) => row.failures) ? [FAILED] : []),
        {
          title: "Held",
          help: "Not freed by the end. The link leads to the latest such allocation",
          value: (row) => row.held_bytes,
          format: bytes,
          go: (row) => show(row.last_held_at_ns),
          leadsOn: (row) => row.held_blocks > 0,
        },
        ...(rows.some((row) => row.unknown_blocks) ? [UNKNOWN] : []),
      ]}
    />
  );
}
