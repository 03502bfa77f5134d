import type { Changes } from "../../protocol";
import { useQuery } from "../../state/query";
import { status, summary } from "../../state/trace";
import { urlChoice } from "../../state/url";
import { useSize } from "../../ui/Canvas";
import { Bar, Choice, Empty, Spacer } from "../../ui/controls";
import { Findings, warningsAsFindings } from "../../ui/Findings";
import { count, plural } from "../../ui/format";
import { Scroller } from "../../ui/Scroller";
import { ChangeTables } from "./ChangeTables";
import { DiffFlame } from "./DiffFlame";

const ROOM_FOR_BOTH_PX = 1300;
const FIRST_WARNINGS = 3; // more would push the changes out of sight

const mode = urlChoice("compare", ["table", "flame"]);
const rows = urlChoice("rows", ["changed", "all"]);

function tally({ changes, unchanged }: Changes): string {
  const unsure = changes.filter((row) => row.verdict === "unsure").length;
  // A layer that was altered is listed even if its figure stayed.
  const sure = changes.filter((row) => row.verdict !== "same").length - unsure;
  const figures = plural(changes.length + unchanged.length, "figure");
  return `${sure ? plural(sure, "change") : "No change"} in ${figures}${unsure ? `; ${count(unsure)} unsure` : ""}`;
}

function Tables({ answer }: { answer: Changes }) {
  const all = rows.value === "all";
  return (
    <Scroller name="changes" class="changes">
      <Findings
        label="Warnings"
        noun="warning"
        rows={warningsAsFindings(answer.warnings)}
        first={FIRST_WARNINGS}
      />
      <ChangeTables answer={answer} all={all} />
      {!all && !answer.changes.length && <Empty>Nothing changed by more than the noise.</Empty>}
    </Scroller>
  );
}

export function Compare() {
  const [element, width] = useSize();
  const answer = useQuery("changes", {});
  const showsBoth = width >= ROOM_FOR_BOTH_PX;
  const showsTable = showsBoth || mode.value === "table";
  const sides = `from ${summary.value.baseline} to ${status.value?.name}, each as a whole`;
  return (
    <div class="stack compare" ref={element}>
      <Bar>
        {!showsBoth && (
          <Choice label="View" state={mode} options={{ table: "Table", flame: "Flame graph" }} />
        )}
        {showsTable && (
          <Choice label="Rows" state={rows} options={{ changed: "Changed", all: "All" }} />
        )}
        <output aria-label="Outcome">{answer && tally(answer)}</output>
        <span class="muted clip" title={sides}>
          {sides}
        </span>
        <Spacer />
      </Bar>
      <div class={showsBoth ? "halves" : "beside"}>
        {showsTable && answer && <Tables answer={answer} />}
        {(showsBoth || !showsTable) && <DiffFlame />}
      </div>
    </div>
  );
}
