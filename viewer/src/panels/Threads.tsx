import type { Report } from "../protocol";
import { goTo, revealThread } from "../state/navigate";
import { useQuery } from "../state/query";
import { summary } from "../state/trace";
import { filter } from "../state/view";
import { threadColor } from "../ui/colors";
import { Section } from "../ui/controls";
import { count, duration, percent } from "../ui/format";
import { Table } from "../ui/Table";

const indexOf = ({ name, id }: Report["threads"][number]) =>
  summary.value.threads.findIndex((thread) => thread.name === name && Number(thread.id) === id);

function goToWorst(worst: { worst_at_ns: number; max_ns: number } | null): void {
  if (worst) goTo({ from: worst.worst_at_ns, to: worst.worst_at_ns + worst.max_ns });
}

function Scheduling({ rows }: { rows: Report["threads"] }) {
  return (
    <Table
      label="Threads"
      rows={rows}
      sortBy="Cpu"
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
          go: (row) => goToWorst(row.latency),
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
            go: (row) => goToWorst(row.wait),
          },
        ]}
      />
    </Section>
  );
}

export function Threads() {
  const report = useQuery("report", { ...filter.value, sections: ["threads", "blocking"] });
  return (
    <div class="scroller">
      {report && <Scheduling rows={report.threads} />}
      {report && report.blocking.length > 0 && <Blocking rows={report.blocking} />}
    </div>
  );
}
