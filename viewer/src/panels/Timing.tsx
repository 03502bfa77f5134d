import type { Flow, Job, LateRound, Report, RoundBox } from "../protocol";
import { revealRound } from "../state/navigate";
import { useQuery } from "../state/query";
import { inFilter } from "../state/reasons";
import { palette } from "../state/theme";
import { filter, inWholeNs, selection, visible } from "../state/view";
import { useSize } from "../ui/Canvas";
import { lineColor } from "../ui/colors";
import { Empty, Section, Swatch } from "../ui/controls";
import { count, duration, percent, timestamp } from "../ui/format";
import { limitOf, More } from "../ui/More";
import { Scroller } from "../ui/Scroller";
import { type Column, Table } from "../ui/Table";
import { type Line, TimePlot } from "../ui/TimePlot";

const PAGE_PLOTS = 4;
const FIRST_ROUNDS = 10;

type Task = Job | Flow;

const nameOf = (task: Task) => ("thread" in task ? task.thread : task.name);
const revealWorst = (task: Task) => revealRound(task.task, task.response?.worst_at_ns ?? 0);

const RESPONSE: Column<Task>[] = [
  {
    title: "Median",
    help: "From when a round was due, or began, to its end",
    value: (task) => task.response?.median_ns,
    format: duration,
  },
  { title: "Max", value: (task) => task.response?.max_ns, format: duration, go: revealWorst },
];

const DEADLINE: Column<Task>[] = [
  { title: "Deadline", value: (task) => task.deadline_ns, format: duration },
  { title: "Missed", value: (task) => task.misses, format: count, warns: (task) => !!task.misses },
];

const timeColumns = (tasks: Task[]) =>
  tasks.some((task) => task.deadline_ns !== null) ? [...RESPONSE, ...DEADLINE] : RESPONSE;

function Jobs({ rows }: { rows: Job[] }) {
  return (
    <Table
      label="Jobs"
      rows={rows}
      columns={[
        {
          title: "Job",
          value: nameOf,
          alarm: (job) => (job.coverage < 1 ? `${percent(job.coverage)} seen` : null),
        },
        { title: "Period", value: (job) => job.period_ns, format: duration },
        { title: "Rounds", value: (job) => job.count, format: count },
        {
          title: "Jitter",
          help: "The most by which two starts were not one period apart",
          value: (job) => job.jitter_ns,
          format: duration,
          isOptional: true,
        },
        {
          title: "Cpu",
          help: "The median execution time",
          value: (job) => job.execution?.median_ns,
          format: duration,
          isOptional: true,
        },
        {
          title: "Overran",
          help: "Rounds that ended after the next was due",
          value: (job) => job.overruns,
          format: count,
          warns: (job) => job.overruns > 0,
        },
        ...timeColumns(rows),
      ]}
    />
  );
}

function Flows({ rows }: { rows: Flow[] }) {
  return (
    <Table
      label="Flows"
      rows={rows}
      columns={[
        { title: "Flow", value: nameOf },
        { title: "Rounds", value: (flow) => flow.count, format: count },
        { title: "Unfinished", value: (flow) => flow.unfinished, format: count },
        ...timeColumns(rows),
      ]}
    />
  );
}

function Causes({ rows }: { rows: Report["late_causes"] }) {
  return (
    <Section title="Why rounds were late">
      <Table
        label="Causes"
        rows={rows}
        columns={[
          {
            title: "Cause",
            help: "What took the most more than in a usual round",
            value: (row) => row.cause,
          },
          { title: "Delayed", value: (row) => row.name },
          { title: "Rounds", value: (row) => row.count, format: count },
          {
            title: "Max",
            value: (row) => row.max_ns,
            format: duration,
            go: (row) => revealRound(row.task, row.worst_at_ns),
          },
        ]}
      />
    </Section>
  );
}

function LateRounds({ rows }: { rows: LateRound[] }) {
  const chosen = selection.value;
  const show = (round: LateRound) => revealRound(round.task, round.at_ns);
  return (
    <Section title="Late rounds">
      <Table
        label="Late rounds"
        rows={rows}
        limit={FIRST_ROUNDS}
        isSelected={(round) =>
          chosen?.type === "round" && chosen.id === round.task && chosen.time === round.at_ns
        }
        onSelect={show}
        columns={[
          { title: "Cause", value: (round) => round.parts.find((part) => part.is_cause)?.name },
          { title: "Round of", value: ({ name, id }) => (id === null ? name : `${name} #${id}`) },
          {
            title: "Verdict",
            value: (round) => round.verdict,
            warns: (round) => round.verdict === "missed",
          },
          { title: "Due at", value: (round) => round.at_ns, format: timestamp, go: show },
          {
            title: "Took",
            value: (round) => (round.ended ? round.response_ns : null),
            format: duration,
          },
        ]}
      />
    </Section>
  );
}

function Plot({ task, rounds }: { task: Task; rounds: RoundBox[] }) {
  const values = rounds.map((round) => (round.ended ? round.response_ns : null));
  const lines: Line[] = [{ values, stroke: lineColor(task.task) }];
  if (task.deadline_ns !== null)
    lines.push({
      values: rounds.map((round) => round.deadline_ns),
      stroke: palette.value.danger,
      dashed: true,
    });
  const highest = Math.max(
    task.response?.max_ns ?? 0,
    task.deadline_ns ?? 0,
    ...values.map(Number),
  );
  const nearest = (time: number) =>
    rounds.toSorted((a, b) => Math.abs(a.at_ns - time) - Math.abs(b.at_ns - time))[0];
  return (
    <figure aria-label={nameOf(task)}>
      <figcaption>
        <Swatch color={lineColor(task.task)} />
        <b>{nameOf(task)}</b>
        <span class="muted">how long each round took</span>
      </figcaption>
      <TimePlot
        label={`${nameOf(task)} over time`}
        time={rounds.map((round) => round.at_ns)}
        lines={lines}
        bounds={{ from: 0, to: highest * 1.1 || 1 }}
        format={duration}
        tip={(index) => [
          `${nameOf(task)}: ${duration(rounds[index].response_ns)}, ${rounds[index].verdict}`,
        ]}
        onClick={(_, time) => rounds.length > 0 && revealRound(task.task, nearest(time).at_ns)}
      />
    </figure>
  );
}

function Plots({ tasks }: { tasks: Task[] }) {
  const [element, width] = useSize();
  const limit = limitOf("responses", PAGE_PLOTS, PAGE_PLOTS);
  const shown = tasks.slice(0, limit.shown);
  const answer = useQuery(
    "rounds",
    width > 0 ? { ...inWholeNs(visible.value), width, tasks: shown.map(({ task }) => task) } : null,
  );
  return (
    <>
      <div class="plots" ref={element}>
        {shown.map((task) => (
          <Plot
            key={task.task}
            task={task}
            rounds={answer?.tasks.find((row) => row.task === task.task)?.rounds ?? []}
          />
        ))}
      </div>
      <More of={tasks.length} limit={limit} />
    </>
  );
}

export function Timing() {
  const report = useQuery("report", { ...filter.value, sections: ["jobs", "late_rounds"] });
  const tasks = report ? [...report.flows, ...report.jobs] : [];
  const late = report?.late_rounds.filter((round) => round.verdict !== "in time") ?? [];
  return (
    <Scroller name="timing">
      {report && !tasks.length && (
        <Empty>No flow, and nothing that is released regularly{inFilter()}.</Empty>
      )}
      {report && report.flows.length > 0 && <Flows rows={report.flows} />}
      {report && report.jobs.length > 0 && <Jobs rows={report.jobs} />}
      {report && report.late_causes.length > 0 && <Causes rows={report.late_causes} />}
      {tasks.length > 0 && <Plots tasks={tasks} />}
      {late.length > 0 && <LateRounds rows={late} />}
    </Scroller>
  );
}
