import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { SourceLink, usePlace } from "../../editor/source";
import type { Arg, SiteKind, SpanDetails } from "../../protocol";
import { jumpToWorst, previewed, reveal, revealSpan, step } from "../../state/navigate";
import { useQuery } from "../../state/query";
import { inFilter } from "../../state/reasons";
import { hasInstances, hasSamples, siteName, siteOf, threadName } from "../../state/trace";
import { filter, selection } from "../../state/view";
import { Bar, Button, Empty, type Fact, Facts, Section, Spacer } from "../../ui/controls";
import { count, decimal, duration, knownDuration, timestamp, UNKNOWN } from "../../ui/format";
import { Scroller } from "../../ui/Scroller";
import { Table } from "../../ui/Table";
import { Histogram } from "../Histogram";
import { MetricChoice } from "../metric";
import { LayerDetails } from "../model/LayerDetails";
import { SiteCosts } from "../profile/FunctionView";
import { Code } from "./Code";
import { Heading, threadLink } from "./parts";
import { Round } from "./Round";
import { Series, State, Thread } from "./Rows";

/** Those that a user looks at first. */
const PREVIEWED_KINDS: SiteKind[] = [
  "inference",
  "scope",
  "function",
  "layer",
  "work",
  "timer",
  "kernel",
  "interrupt",
];
const KIND_NOUNS: { [kind in SiteKind]?: string } = {
  function: "call",
  kernel: "kernel span",
  work: "work item",
  timer: "timer callback",
};

const optionalDuration = (ns: number | null) => (ns === null ? null : duration(ns));

const argFacts = (args: Arg[]) =>
  args.map(
    ({ name, value }): Fact => [
      name,
      typeof value === "number" ? decimal(value) : (value ?? UNKNOWN),
    ],
  );

function Steps({ site, children }: { site: number; children?: ComponentChildren }) {
  return (
    <Bar>
      <Button
        aria-label="Previous instance"
        title="Previous instance ([)"
        onClick={() => step({ site }, false)}
      >
        ‹
      </Button>
      <Button
        aria-label="Next instance"
        title="Next instance (])"
        onClick={() => step({ site }, true)}
      >
        ›
      </Button>
      {siteOf(site).spans > 0 && (
        <Button title="Jump to the longest instance (J)" onClick={() => jumpToWorst(site)}>
          Worst
        </Button>
      )}
      {children}
    </Bar>
  );
}

function cause({ reason, thread, site }: SpanDetails["away"][number]): string {
  if (reason === "preempted" && thread !== null) return `preempted by ${threadName(thread)}`;
  if (reason === "interrupt" && site !== null) return `interrupt ${siteName(site)}`;
  return site === null ? reason : `${reason} at ${siteName(site)}`;
}

function Span({ id, isPreview }: { id: number; isPreview?: boolean }) {
  const span = useQuery("span", { id });
  if (!span) return null;
  const { site, parent, away, status } = span;
  const { kind, spans } = siteOf(site);
  const place = `${kind}, instance ${count(span.ordinal)} of ${count(spans)}`;
  return (
    <>
      <Heading
        site={site}
        name={span.name}
        note={
          isPreview
            ? `Nothing is selected. This is the longest ${KIND_NOUNS[kind] ?? kind}${inFilter()}.`
            : place
        }
      />
      <Steps site={site}>
        <Button title="Zoom to it (F)" onClick={() => reveal(span, true)}>
          Zoom
        </Button>
        {parent !== null && <Button onClick={() => revealSpan(parent)}>Parent</Button>}
      </Steps>
      <Facts
        facts={[
          [
            "Status",
            status !== "whole" && <span class="warns">{status}; no figure counts it</span>,
          ],
          ["Start", timestamp(span.start_ns)],
          ["Wall", duration(span.wall_ns)],
          ["Cpu", optionalDuration(span.cpu_ns)],
          ["Self", optionalDuration(span.self_ns)],
          ["Thread", threadLink(span.thread)],
          ["Source", span.file && <SourceLink place={{ file: span.file, line: span.line }} />],
          ...argFacts(span.args),
        ]}
      />
      {away.length > 0 && (
        <Table
          label="Off the CPU"
          rows={away}
          limit={8}
          columns={[
            {
              title: span.away_is_estimate ? "Off the CPU, estimated" : "Off the CPU",
              ...(span.away_is_estimate && { help: "Shared out from totals" }),
              value: cause,
            },
            { title: "×", help: "How often", value: (row) => row.count || null, format: count },
            {
              title: "Time",
              value: (row) => row.time_ns,
              format: duration,
              share: (row) => row.time_ns / span.wall_ns,
            },
          ]}
        />
      )}
      <Code of={{ site }} />
      <LayerDetails site={site} />
    </>
  );
}

function Mark({ id }: { id: number }) {
  const mark = useQuery("mark", { id });
  if (!mark) return null;
  return (
    <>
      <Heading name={mark.text === null ? mark.name : "Log line"} note={siteOf(mark.site).kind} />
      <Steps site={mark.site} />
      <Facts
        facts={[
          ["Time", timestamp(mark.start_ns)],
          ["Thread", threadLink(mark.thread)],
          ...argFacts(mark.args),
        ]}
      />
      {mark.text !== null && <pre>{mark.text}</pre>}
    </>
  );
}

/** A function that the target totalled itself, or that was sampled. */
function Totalled({ site }: { site: number }) {
  const { name, kind } = siteOf(site);
  const report = useQuery("report", { sections: ["function_totals"] });
  const totals = report?.function_totals.find((row) => row.name === name);
  if (report && !totals && hasSamples.value) return <SiteCosts chosen={site} />;
  return (
    <>
      <Heading name={name} note={totals ? `${kind}, totalled on the target` : kind} />
      {totals && (
        <Facts
          facts={[
            ["Count", count(totals.count)],
            ["Total cpu", knownDuration(totals.cpu_ns)],
            ["Total self", knownDuration(totals.self_ns)],
            ["Mean cpu", duration(totals.cpu_ns / totals.count)],
            [
              "Source",
              totals.file && <SourceLink place={{ file: totals.file, line: totals.line }} />,
            ],
          ]}
        />
      )}
      {report && <Empty>The trace does not hold its single calls.</Empty>}
    </>
  );
}

function Site({ site }: { site: number }) {
  const totals = useQuery("totals", filter.value)?.spans.find((row) => row.site === site);
  const { name, kind, spans } = siteOf(site);
  const place = usePlace(site);
  return (
    <>
      <Heading site={site} name={name} note={`${kind}, all instances`} />
      <Steps site={site}>
        <Spacer />
        <MetricChoice />
      </Steps>
      {totals && (
        <Facts
          facts={[
            ["Total wall", duration(totals.wall_ns)],
            ["Total cpu", knownDuration(totals.cpu_ns)],
            ["Total self", knownDuration(totals.self_ns)],
            ["Source", place && <SourceLink place={place} />],
          ]}
        />
      )}
      <Code of={{ site }} />
      {spans > 0 && (
        <Section title="Single instances">
          <Histogram site={site} bins={24} />
        </Section>
      )}
      <LayerDetails site={site} />
    </>
  );
}

/** With nothing selected, the longest span of the kind that is most likely to be of interest. */
function Preview() {
  const rows = useQuery("statistics", filter.value)?.spans.filter((row) => row.wall);
  const rank = (site: number) => PREVIEWED_KINDS.indexOf(siteOf(site).kind);
  const longest = rows?.sort(
    (a, b) => rank(a.site) - rank(b.site) || (b.wall?.max_ns ?? 0) - (a.wall?.max_ns ?? 0),
  )[0];
  const hit = useQuery(
    "worst",
    longest ? { ...filter.value, site: longest.site, metric: "wall" } : null,
  )?.hit;
  useLayoutEffect(() => {
    previewed.value = hit ?? null;
    return () => {
      previewed.value = null;
    };
  }, [hit]);
  if (hit) return <Span id={hit.id} isPreview />;
  if (!rows || longest) return null;
  return <Empty>Select a span, a state or a mark in the timeline.</Empty>;
}

export function Details() {
  const item = selection.value;
  return (
    <Scroller name="details" class="details">
      {!item && <Preview />}
      {item?.type === "span" && <Span id={item.id} />}
      {item?.type === "mark" && <Mark id={item.id} />}
      {item?.type === "state" && <State thread={item.id} time={item.time} />}
      {item?.type === "site" &&
        (hasInstances(item.id) ? <Site site={item.id} /> : <Totalled site={item.id} />)}
      {item?.type === "round" && <Round task={item.id} time={item.time} />}
      {item?.type === "thread" && <Thread thread={item.id} />}
      {item?.type === "series" && <Series series={item.id} />}
    </Scroller>
  );
}
