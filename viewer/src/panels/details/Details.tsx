import type { ComponentChildren } from "preact";
import { SourceLink, usePlace } from "../../editor/source";
import type { Arg, SpanDetails } from "../../protocol";
import { goTo, jumpToWorst, reveal, revealSpan, revealThread, step } from "../../state/navigate";
import { useQuery } from "../../state/query";
import { siteName, siteOf, threadName } from "../../state/trace";
import { filter, selection } from "../../state/view";
import { siteColor } from "../../ui/colors";
import {
  Bar,
  Button,
  Empty,
  type Fact,
  Facts,
  Link,
  Section,
  Spacer,
  Swatch,
} from "../../ui/controls";
import { count, decimal, duration, timestamp, UNKNOWN } from "../../ui/format";
import { Table } from "../../ui/Table";
import { Histogram } from "../Histogram";
import { MetricChoice } from "../metric";
import { LayerDetails } from "../model/LayerDetails";

const threadLink = (thread: number | null) =>
  thread !== null && <Link onClick={() => revealThread(thread)}>{threadName(thread)}</Link>;

const optionalDuration = (ns: number | null) => (ns === null ? null : duration(ns));

const argFacts = (args: Arg[]) =>
  args.map(
    ({ name, value }): Fact => [
      name,
      typeof value === "number" ? decimal(value) : (value ?? UNKNOWN),
    ],
  );

function Heading({ site, name, note }: { site?: number; name: string; note: string }) {
  return (
    <header>
      <h1>
        {site !== undefined && <Swatch color={siteColor(site)} />}
        {name}
      </h1>
      <span class="muted">{note}</span>
    </header>
  );
}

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
        note={isPreview ? `Nothing is selected. This is the longest ${kind}.` : place}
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
            { title: "Off the CPU", value: cause },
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

function State({ thread, time }: { thread: number; time: number }) {
  const state = useQuery("state", { thread, time });
  if (!state) return null;
  const extent = { from: state.start_ns, to: state.end_ns };
  return (
    <>
      <Heading name={threadName(state.thread)} note="thread state" />
      <Facts
        facts={[
          ["State", state.state],
          ["Start", <Link onClick={() => goTo(extent)}>{timestamp(extent.from)}</Link>],
          ["Length", duration(extent.to - extent.from)],
          ["CPU", state.state === "running" && state.cpu],
          ["Woken by", threadLink(state.woken_by)],
          ["Preempted by", threadLink(state.preempted_by)],
          ["Blocked at", state.blocked_at !== null && siteName(state.blocked_at)],
        ]}
      />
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
            ["Total cpu", duration(totals.cpu_ns)],
            ["Total self", duration(totals.self_ns)],
            ["Source", place && <SourceLink place={place} />],
          ]}
        />
      )}
      {spans > 0 && (
        <Section title="Single instances">
          <Histogram site={site} bins={24} />
        </Section>
      )}
      <LayerDetails site={site} />
    </>
  );
}

/** With nothing selected, the instance that is most likely to be of interest. */
function Preview() {
  const totals = useQuery("totals", filter.value);
  const rows = totals?.spans.filter((row) => row.count) ?? [];
  const heaviest = rows.find((row) => siteOf(row.site).kind === "inference") ?? rows[0];
  const hit = useQuery(
    "worst",
    heaviest ? { ...filter.value, site: heaviest.site, metric: "wall" } : null,
  )?.hit;
  if (hit) return <Span id={hit.id} isPreview />;
  if (!totals || heaviest) return null;
  return <Empty>Select a span, a state or a mark in the timeline.</Empty>;
}

export function Details() {
  const item = selection.value;
  return (
    <div class="scroller details">
      {!item && <Preview />}
      {item?.type === "span" && <Span id={item.id} />}
      {item?.type === "mark" && <Mark id={item.id} />}
      {item?.type === "state" && <State thread={item.id} time={item.time} />}
      {item?.type === "site" && <Site site={item.id} />}
    </div>
  );
}
