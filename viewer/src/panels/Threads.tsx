import type { Report } from "../protocol";
import { isThreadSelected, revealThread, revealWait } from "../state/navigate";
import { useQuery } from "../state/query";
import { inFilter } from "../state/reasons";
import { summary } from "../state/trace";
import { filter } from "../state/view";
import { threadColor } from "../ui/colors";
import { Empty, Section } from "../ui/controls";
import { count, duration, percent, timestamp } from "../ui/format";
import { Scroller } from "../ui/Scroller";
import { Table } from "../ui/Table";

const indexOf = ({ name, id }: Report["threads"][number]) =>
  summary.value.threads.findIndex((thread) => thread.name === name && Number(thread.id) === id);

function Scheduling({ rows }: { rows: Report["threads"] }) {
  return (
    <Table
      label="Threads"
      rows={rows}
      sortBy="Cpu"
      isSelected={(row) => isThreadSelected(indexOf(row))}
      onSelect={(row) => revealThread(indexOf(row))}
      columns={[
        {
          title: "Thread",
          value: (row) => row.name,
          color: (row) => threadColor(Math.max(0, indexOf(row))),
          go: (row) => revealThread(indexOf(row)),
        },
        { title: "Priority", value: (row) => row.priority, format: String },
        { title: "Cpu", value: (row) => row.cpu_ns, format: duration },
        {
          title: "Share",
          value: (row) => row.cpu_share,
          format: percent,
          share: (row) => row.cpu_share,
        },
        { title: "Ready", value: (row) => row.ready_ns, format: duration },
        { title: "Blocked", value: (row) => row.blocked_ns, format: duration },
        { title: "Switches", value: (row) => row.switches, format: count },
        { title: "Preempted", value: (row) => row.preemptions, format: count },
        {
          title: "Max latency",
          help: "From being woken to running",
          value: (row) => row.latency?.max_ns,
          format: duration,
          go: (row) => revealWait(row.name, "ready", row.latency?.worst_at_ns ?? 0),
        },
      ]}
    />
  );
}

function Blocking({ rows }: { rows: Report["blocking"] }) {
  return (
    <Section title="Blocking">
      <Table
        label="Blocking"
        rows={rows}
        sortBy="Blocked"
        columns={[
          { title: "Object and call", value: (row) => `${row.object} ${row.call}` },
          { title: "Waits", value: (row) => row.count, format: count },
          { title: "Blocked", value: (row) => row.blocked_ns, format: duration },
          { title: "Median", value: (row) => row.wait.median_ns, format: duration },
          {
            title: "Max",
            value: (row) => row.wait.max_ns,
            format: duration,
            go: (row) => revealWait(row.worst_thread, "blocked", row.wait.worst_at_ns),
          },
        ]}
      />
    </Section>
  );
}

function StillBlocked({ rows }: { rows: Report["still_blocked"] }) {
  return (
    <Section title="Still blocked at the end">
      <Table
        label="Still blocked"
        rows={rows}
        columns={[
          {
            title: "Thread",
            value: (row) => row.thread,
            alarm: (row) => (row.deadlocked ? "deadlock" : null),
          },
          { title: "Waits for", value: (row) => (row.summed ? "maybe asleep" : row.object) },
          { title: "Call", value: (row) => row.call, isOptional: true },
          {
            title: "Held by",
            value: (row) => row.holder,
            alarm: (row) => (row.holder_ended ? "has ended" : null),
          },
          {
            title: "Since",
            value: (row) => row.since_ns,
            format: (time) => timestamp(time),
            go: (row) => revealWait(row.thread, "blocked", row.since_ns),
          },
          { title: "For", value: (row) => row.blocked_ns, format: duration },
        ]}
      />
    </Section>
  );
}

export function Threads() {
  const report = useQuery("report", {
    ...filter.value,
    sections: ["threads", "blocking", "still_blocked"],
  });
  return (
    <Scroller name="threads">
      {report && report.threads.length > 0 && <Scheduling rows={report.threads} />}
      {report?.threads.length === 0 && <Empty>No thread ran or waited{inFilter()}.</Empty>}
      {report && report.still_blocked.length > 0 && <StillBlocked rows={report.still_blocked} />}
      {report && report.blocking.length > 0 && <Blocking rows={report.blocking} />}
    </Scroller>
  );
}
