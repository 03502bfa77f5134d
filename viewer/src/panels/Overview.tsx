import type { Model, Report, SpanKind, Totals } from "../protocol";
import {
  goTo,
  jumpToWorst,
  revealFunction,
  revealRound,
  revealThread,
  revealWait,
} from "../state/navigate";
import { useQuery } from "../state/query";
import { isOnlySampled, siteName, siteOf, summary, threadName } from "../state/trace";
import { filter } from "../state/view";
import { siteColor, threadColor } from "../ui/colors";
import { Facts } from "../ui/controls";
import { type Finding, Findings, warningsAsFindings } from "../ui/Findings";
import { bytes, count, duration, GAP_CAUSES, percent, plural, timestamp } from "../ui/format";
import type { Interval } from "../ui/interval";
import { Scroller } from "../ui/Scroller";
import { type Column, Table } from "../ui/Table";
import { Alignment } from "./Alignment";
import { Crashes } from "./Crashes";
import { Deadlocks } from "./Deadlocks";
import { Lockouts } from "./Lockouts";
import { useModels } from "./model/description";
import { Recording, sampleFacts } from "./profile/Recording";
import { costColumn, sampleFilter } from "./profile/sampling";

const TOP_ROWS = 5;
const WAS_LATE = " was late: ";
const TOP_FINDINGS = 4;
const MOST_PLACES = 3;

const SPAN_TABLES: [SpanKind, string][] = [
  ["layer", "Layers"],
  ["scope", "Scopes"],
  ["function", "Functions"],
  ["interrupt", "Interrupts"],
  ["work", "Work items"],
  ["timer", "Timer callbacks"],
  ["kernel", "Kernel spans"],
];

const at = (from: number, length = 0): Interval => ({ from, to: from + length });

function modelFindings({ name, findings, layers, site }: Model): Finding[] {
  return findings.map(({ title, evidence, advice, layers: [first] }) => {
    const place = layers[first]?.site ?? site;
    return {
      title: summary.value.models.length > 1 ? `${name}: ${title}` : title,
      text: evidence,
      advice,
      go: place === null ? undefined : () => jumpToWorst(place),
    };
  });
}

const resetFinding = (who: string, time: number): Finding => ({
  text: `${who} reset at ${timestamp(time)}.`,
  go: () => goTo(at(time)),
});

const resetFindings = ({ boot_list, alignment }: Report): Finding[] =>
  alignment.length
    ? alignment
        .filter((_, index) => alignment[index + 1]?.boot > 1)
        .map((boot) => resetFinding(boot.source, boot.start_ns + boot.duration_ns))
    : boot_list.slice(1).map((boot) => resetFinding("The target", boot.start_ns));

const gapFindings = ({ gaps, sources }: Report): Finding[] =>
  gaps.map((gap) => ({
    text: `Gap${sources.length ? ` on ${summary.value.cpus[gap.cpu]?.name}` : ""} at ${timestamp(gap.start_ns)}: ${GAP_CAUSES[gap.cause]}${gap.events ? `, ${plural(gap.events, "event")} lost` : ""}.`,
    go: () => goTo(at(gap.start_ns, gap.duration_ns)),
  }));

const summedFindings = ({ summed }: Report): Finding[] =>
  summed.map(({ start_ns, duration_ns, switches, for_link, for_budget }) => {
    const short = [for_link && "the link", for_budget && "the CPU budget"].filter(Boolean);
    const cause = short.length ? `as ${short.join(" and ")} ran short` : "as they were muted";
    return {
      text: `${switches ? "Interrupts and switches" : "Interrupts"} were summed for ${duration(duration_ns)} from ${timestamp(start_ns)}, ${cause}. That is no loss.`,
      go: () => goTo(at(start_ns, duration_ns)),
    };
  });

/** A warning of missed deadlines leads to the worst of those rounds. */
function useWarnings(warnings: string[]): Finding[] {
  const isWanted = warnings.some((text) => text.includes(WAS_LATE));
  const late = useQuery("report", isWanted ? { ...filter.value, sections: ["late_rounds"] } : null);
  return warningsAsFindings(warnings).map((finding, index) => {
    const worst = late?.late_rounds.find(({ name }) => warnings[index].startsWith(name + WAS_LATE));
    return { ...finding, go: worst && (() => revealRound(worst.task, worst.at_ns)) };
  });
}

function Health({ report }: { report: Report }) {
  const loss = (amount: number, format = count) => (
    <span class={amount ? "warns" : ""}>{format(amount)}</span>
  );
  const headlines = [...report.crashes, ...report.deadlocks];
  const found = [
    ...useWarnings(report.warnings.filter((text) => !headlines.some((row) => row.text === text))),
    ...(useModels() ?? []).flatMap(modelFindings),
  ];
  return (
    <>
      <Facts
        tiles
        facts={[
          ["Duration", duration(report.duration_ns)],
          ["Events", !isOnlySampled.value && count(report.events)],
          ...(report.profile ? sampleFacts(report.profile) : []),
          ["Boots", report.boots > 1 && !report.sources.length && count(report.boots)],
          ["Lost", loss(report.lost_events)],
          ["Damaged", !isOnlySampled.value && loss(report.damaged_bytes, bytes)],
          ["Cut spans", !isOnlySampled.value && count(report.incomplete_spans)],
        ]}
      />
      <Findings label="Findings" noun="finding" rows={found} first={TOP_FINDINGS} />
      <Findings
        label="Summed stretches"
        noun="summed part"
        rows={summedFindings(report)}
        first={MOST_PLACES}
      />
      <Findings label="Resets" noun="reset" rows={resetFindings(report)} first={MOST_PLACES} />
      <Findings label="Gaps" noun="gap" rows={gapFindings(report)} first={MOST_PLACES} />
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
          go: (row) => revealWait(row.thread, "blocked", row.worst_at_ns),
        },
      ]}
    />
  );
}

function FunctionTotals({ rows }: { rows: Report["function_totals"] }) {
  const siteCalled = (name: string) =>
    summary.value.sites.findIndex((site) => site.kind === "function" && site.name === name);
  return (
    <Table
      label="Function totals"
      rows={rows}
      sortBy="Self"
      limit={TOP_ROWS}
      columns={[
        {
          title: "Function totals",
          help: "Kept on the target since it started, for all threads and whatever the range",
          value: (row) => row.name,
          go: (row) => revealFunction(siteCalled(row.name)),
        },
        { title: "Count", value: (row) => row.count, format: count },
        { title: "Cpu", value: (row) => row.cpu_ns, format: duration },
        { title: "Self", value: (row) => row.self_ns, format: duration },
      ]}
    />
  );
}

/** One of the small tables of what weighs most. Its first column's title names it. */
function Card<Row>({ rows, columns }: { rows: Row[]; columns: Column<NoInfer<Row>>[] }) {
  const label = `Heaviest ${columns[0].title.toLowerCase()}`;
  const sortBy = columns.at(-2)?.title;
  return rows.length ? (
    <div>
      <Table label={label} rows={rows} columns={columns} sortBy={sortBy} limit={TOP_ROWS} />
    </div>
  ) : null;
}

type Timed = { cpu_ns: number | null };

function Heaviest({ totals, profile }: { totals: Totals; profile?: Report["profile"] }) {
  const capacity = totals.duration_ns * Math.max(1, summary.value.cpus.length);
  const share = (row: Timed) => (row.cpu_ns === null ? null : row.cpu_ns / capacity);
  const cpuColumns = [
    { title: "Cpu", value: (row: Timed) => row.cpu_ns, format: duration },
    {
      title: "Share",
      help: "Of the time of all CPUs",
      value: share,
      format: percent,
      share: (row: Timed) => share(row) ?? 0,
    },
  ];
  return (
    <div class="cards">
      <Card
        rows={totals.threads}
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
      {SPAN_TABLES.map(([kind, title]) => (
        <Card
          key={kind}
          rows={totals.spans.filter((row) => siteOf(row.site).kind === kind)}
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
      ))}
      {profile && (
        <Card
          rows={profile.functions}
          columns={[
            { title: "Sampled", value: (row) => row.name, go: (row) => revealFunction(row.site) },
            costColumn("self", profile.total),
            costColumn("total", profile.total),
          ]}
        />
      )}
    </div>
  );
}

export function Overview() {
  const report = useQuery("report", {
    ...sampleFilter.value,
    sections: [
      "crashes",
      "deadlocks",
      "health",
      "blocking",
      "lockouts",
      "long_handlers",
      "function_totals",
      "profile",
    ],
  });
  const totals = useQuery("totals", isOnlySampled.value ? null : filter.value);
  return (
    <Scroller name="overview" class="overview">
      {report && <Crashes rows={report.crashes} />}
      {report && <Deadlocks rows={report.deadlocks} />}
      {report && <Health report={report} />}
      {report && report.alignment.length > 0 && <Alignment rows={report.alignment} />}
      {report && report.priority_inversions.length > 0 && (
        <Inversions rows={report.priority_inversions} />
      )}
      {report && <Lockouts report={report} />}
      {report && report.function_totals.length > 0 && (
        <FunctionTotals rows={report.function_totals} />
      )}
      {totals && <Heaviest totals={totals} profile={report?.profile} />}
      {report?.profile && <Recording profile={report.profile} />}
    </Scroller>
  );
}
