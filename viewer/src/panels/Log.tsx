import { useQuery } from "../state/query";
import { inWholeNs, range, selection, visible } from "../state/view";
import { Empty } from "../ui/controls";
import { count, timestamp } from "../ui/format";
import { Table } from "../ui/Table";

export function Log() {
  const log = useQuery("log", inWholeNs(range.value ?? visible.value));
  const chosen = selection.value;
  if (!log) return null;
  if (!log.count) return <Empty>No log line lies in this stretch of time.</Empty>;
  return (
    <div class="scroller log">
      <Table
        label="Log"
        rows={log.lines}
        isSelected={(line) => chosen?.type === "mark" && chosen.id === line.id}
        onSelect={({ id }) => {
          selection.value = { type: "mark", id };
        }}
        columns={[
          {
            title: "Time",
            value: (line) => line.time_ns,
            format: (ns) => timestamp(ns, 1000, 1e9),
          },
          { title: "Text", value: (line) => line.text },
        ]}
      />
      {log.count > log.lines.length && (
        <Empty>
          {count(log.count - log.lines.length)} more lines follow. Zoom in or pan the timeline to
          read them.
        </Empty>
      )}
    </div>
  );
}
