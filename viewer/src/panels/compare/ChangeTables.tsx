import { type ChangeRow, type Changes, type MeasureKind, SITE_MEASURES } from "../../protocol";
import {
  jumpToWorst,
  revealFunction,
  revealSeries,
  revealThread,
  selectSite,
  wantedPanel,
} from "../../state/navigate";
import { siteOf, summary } from "../../state/trace";
import { chosenModel, selectedSite } from "../../state/view";
import { Facts, Section } from "../../ui/controls";
import { bytes, count, duration, percent } from "../../ui/format";
import { type Column, Table } from "../../ui/Table";
import { changeColor, growth, signed, signedPercent } from "./figures";

const USUAL_ROWS = 20;
const FORMATS = { ns: duration, bytes, share: percent, count };
const PANELS: { [kind in MeasureKind]?: string } = {
  allocation: "memory",
  arena: "model",
  ram: "ram",
  flash: "ram",
};

const siteIn = (row: ChangeRow) => (SITE_MEASURES.includes(row.kind) ? row.source : undefined);

function nameOf({ model, name, old }: ChangeRow): string {
  const was = old && old.name !== name ? ` (was ${old.name})` : "";
  return `${model === null ? "" : `${model}/`}${name}${was}`;
}

function Alterations({ rows }: { rows: ChangeRow[] }) {
  const altered = rows.filter((row) => row.alterations).slice(0, USUAL_ROWS);
  return altered.length ? (
    <Section title="Altered layers">
      <Facts facts={altered.map((row) => [nameOf(row), row.alterations])} />
    </Section>
  ) : null;
}

/** A thing that was removed is nowhere in the open trace. */
function show(row: ChangeRow): void {
  const { kind, source } = row;
  if (source === undefined) return;
  if (kind === "arena") chosenModel.value = source;
  if (kind in PANELS) wantedPanel.value = { id: PANELS[kind] ?? "" };
  else if (kind === "stack" || kind === "heap") revealSeries(source);
  else if (kind === "thread") revealThread(source);
  else if (siteIn(row) === undefined)
    wantedPanel.value = { id: summary.value.sampled_events.length ? "activity" : "timeline" };
  else if (siteOf(source).spans) jumpToWorst(source, "cpu", {});
  else revealFunction(source);
}

function columnsFor(title: string, format: (value: number) => string): Column<ChangeRow>[] {
  return [
    {
      title,
      value: nameOf,
      color: changeColor,
      go: show,
      leadsOn: (row) => row.source !== undefined,
    },
    { title: "Old", value: (row) => row.old?.value, format },
    { title: "New", value: (row) => row.new?.value, format },
    { title: "Change", value: (row) => row.change, format: signed(format) },
    { title: "By", help: "As a part of the old value", value: growth, format: signedPercent },
    {
      title: "Noise",
      help: "What the spread of the instances explains",
      value: (row) =>
        row.old && row.new && row.noise && row.verdict !== "unsure" ? row.noise : null,
      format: (noise) => `±${format(noise)}`,
    },
    { title: "Verdict", value: (row) => row.verdict },
  ];
}

export function ChangeTables({ answer, all }: { answer: Changes; all: boolean }) {
  const rows = all ? [...answer.changes, ...answer.unchanged] : answer.changes;
  // Some events are times, and some are counts.
  const units = Object.keys(FORMATS);
  const tables = answer.kinds.flatMap((kind) => units.map((unit) => ({ ...kind, unit })));
  return (
    <>
      {tables.map(({ name, heading, meaning, unit }) => {
        const own = rows.filter((row) => row.kind === name && row.unit === unit);
        return own.length ? (
          <div key={`${name} ${unit}`}>
            <Table
              label={`Changes in ${heading}`}
              rows={own}
              limit={USUAL_ROWS}
              columns={columnsFor(`${heading}: ${meaning}`, FORMATS[own[0].unit])}
              isSelected={(row) => siteIn(row) === selectedSite.value}
              onSelect={(row) =>
                siteIn(row) === undefined ? show(row) : selectSite(row.source ?? 0)
              }
            />
            <Alterations rows={own} />
          </div>
        ) : null;
      })}
    </>
  );
}
