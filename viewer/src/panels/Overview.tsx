import { useState } from "preact/hooks";
import type { Report, SpanKind, Totals } from "../protocol";
import { goTo, jumpToWorst, revealThread } from "../state/navigate";
import { useQuery } from "../state/query";
import { siteName, siteOf, summary, threadName } from "../state/trace";
import { filter } from "../state/view";
import { siteColor, threadColor } from "../ui/colors";
import { Button, Facts, Link } from "../ui/controls";
import { bytes, count, duration, GAP_CAUSES, percent, plural, timestamp } from "../ui/format";
import type { Interval } from "../ui/interval";
import { Table } from "../ui/Table";
import { type Model, useModels } from "./model/description";

const TOP_ROWS = 5;
const TOP_FINDINGS = 4;
const MOST_PLACES = 3;

const SPAN_TABLES: [SpanKind, string][] = [
  ["layer", "Layers"],
  ["scope", "Scopes"],
  ["function", "Functions"],
  ["interrupt", "Interrupts"],
  ["kernel", "Kernel spans"],
];

interface Finding {
  title?: string;
  text: string;
  advice?: string;
  go?(): void;
}

const at = (from: number, length = 0): Interval => ({ from, to: from + length });

function modelFindings({ findings, layers, site }: Model): Finding[] {
  return findings.map(({ title, evidence, advice, layers: [first] }) => {
    const place = layers[first]?.site ?? site;
    return {
      title,
      text: evidence,
      advice,
      go: place === null ? undefined : () => jumpToWorst(place),
    };
  });
}

function traceFindings(report: Report): Finding[] {
  return [
    ...report.warnings.map((text) => ({ text })),

    ...report.boot_list.slice(1, 1 + MOST_PLACES).map((boot) => ({
      text: `The target reset at ${timestamp(boot.start_ns)}.`,
      go: () => goTo(at(boot.start_ns)),
    })),
    ...report.gaps.slice(0, MOST_PLACES).map((gap) => ({
      text: `Gap at ${timestamp(gap.start_ns)}: ${GAP_CAUSES[gap.cause]}${gap.events ? `, ${plural(gap.events, "event")} lost` : ""}.`,
      go: () => goTo(at(gap.start_ns, gap.duration_ns)),
    })),
  ];
}

function Health({ report }: { report: Report }) {
  const loss = (amount: number, format = count) => (
    <span class={amount ? "warns" : ""}>{format(amount)}</span>
  );
  const found = [...traceFindings(report), ...(useModels() ?? []).flatMap(modelFindings)];
  const [limit, setLimit] = useState(TOP_FINDINGS);
  return (
    <>
      <Facts
        tiles
        facts={[
          ["Duration", duration(report.duration_ns)],
          ["Events", count(report.events)],
          ["Boots", count(report.boots)],
          ["Lost", loss(report.lost_events)],
          ["Damaged", loss(report.damaged_bytes, bytes)],
          ["Cut spans", count(report.incomplete_spans)],
        ]}
      />
      {found.length > 0 && (
        <ul class="findings" aria-label="Findings">
          {found.slice(0, limit).map(({ title, text, advice, go }) => (
            <li>
              {" "}
              {title && <b>{title}. </b>}
              {text} {advice && <span class="muted">{advice} </span>}
              {go && <Link onClick={go}>Show</Link>}{" "}
            </li>
          ))}
        </ul>
      )}
      {found.length > limit && (
        <Button class="link more" onClick={() => setLimit(found.length)}>
          {plural(found.length - limit, "more finding")}
        </Button>
      )}
    </>
  );
}

function Inversions({ rows }: { rows: Report["priority_inversions"] }) {
  return (
    <Table
      label="Priority inversions"
      rows={rows}
      sortBy="Longest"
      limit={MOST_PLACES}
      columns={[
        {
          title: "Priority inversions",
          value: (row) =>
            `${row.thread} behind ${row.holder}, ${row.delayed_by ? `delayed by ${row.delayed_by}` : row.kind}`,
          warns: (row) => row.kind === "unbounded",
        },
        { title: "Count", value: (row) => row.count, format: count },
        {
          title: "Longest",
          value: (row) => row.max_ns,
          format: duration,
          go: (row) => goTo(at(row.worst_at_ns, row.max_ns)),
        },
      ]}
    />
  );
}

function Heaviest({ totals }: { totals: Totals }) {
  const capacity = totals.duration_ns * Math.max(1, summary.value.cpus.length);
  const share = (row: { cpu_ns: number }) => row.cpu_ns / capacity;
  const cpuColumns = [
    { title: "Cpu", value: (row: { cpu_ns: number }) => row.cpu_ns, format: duration },
    { title: "Share", help: "Of the time of all CPUs", value: share, format: percent, share },
  ];
  const threads = totals.threads.filter(
    (row) => row.cpu_ns && !summary.value.threads[row.thread]?.interrupts,
  );
  return (
    <div class="cards">
      {threads.length > 0 && (
        <div>
          <Table
            label="Heaviest threads"
            rows={threads}
            sortBy="Cpu"
            limit={TOP_ROWS}
            columns={[
              {
                title: "Threads",
                value: (row) => threadName(row.thread),
                color: (row) => threadColor(row.thread),
                go: (row) => revealThread(row.thread),
              },
              ...cpuColumns,
            ]}
          />
        </div>
      )}
      {SPAN_TABLES.map(([kind, title]) => {
        const rows = totals.spans.filter((row) => row.count && siteOf(row.site).kind === kind);
        return rows.length ? (
          <div key={kind}>
            <Table
              label={`Heaviest ${title.toLowerCase()}`}
              rows={rows}
              sortBy="Cpu"
              limit={TOP_ROWS}
              columns={[
                {
                  title,
                  value: (row) => siteName(row.site),
                  color: (row) => siteColor(row.site),
                  go: (row) => jumpToWorst(row.site),
                },
                { title: "Count", value: (row) => row.count, format: count },
                ...cpuColumns,
              ]}
            />
          </div>
        ) : null;
      })}
    </div>
  );
}

export function Overview() {
  const report = useQuery("report", { ...filter.value, sections: ["health", "blocking"] });
  const totals = useQuery("totals", filter.value);
  return (
    <div class="scroller overview">
      {report && <Health report={report} />}
      {report && report.priority_inversions.length > 0 && (
        <Inversions rows={report.priority_inversions} />
      )}
      {totals && <Heaviest totals={totals} />}
    </div>
  );
}
