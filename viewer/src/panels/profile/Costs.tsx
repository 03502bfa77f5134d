import { useState } from "preact/hooks";
import { goToSource, openSource } from "../../editor/source";
import type { Cost, Profile } from "../../protocol";
import { selectSite } from "../../state/navigate";
import { urlChoice } from "../../state/url";
import { selectedSite } from "../../state/view";
import { Bar, Choice, Empty, Spacer } from "../../ui/controls";
import { count } from "../../ui/format";
import { type Column, Table } from "../../ui/Table";
import { binary, costColumn, toggleBinary, useProfile } from "./sampling";

const grouping = urlChoice("costs", ["functions", "binaries", "files", "lines"]);

const SYMBOLS = {
  no_file: "not from a file",
  missing: "not found",
  wrong_build: "wrong build",
  exported: "exported only",
  names: "names",
  lines: "names and lines",
};

export const baseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);

function Listing({ profile, text }: { profile: Profile; text: string }) {
  function table<Row extends Cost>(
    rows: Row[],
    labels: Column<NoInfer<Row>>[],
    choice?: { isSelected(row: NoInfer<Row>): boolean; onSelect(row: NoInfer<Row>): void },
  ) {
    const matches = (row: Row) =>
      labels.some((column) => String(column.value(row)).toLowerCase().includes(text));
    if (!rows.length)
      return <Empty>No sample here has this; files and lines need debug information.</Empty>;
    const samples = { title: "Samples", value: (row: Row) => row.self_samples, format: count };
    return (
      <Table
        label="Costs"
        rows={rows.filter(matches).sort((a, b) => b.total - a.total)}
        sortBy="Self"
        columns={[
          ...labels,
          costColumn("self", profile.total),
          costColumn("total", profile.total),
          { ...samples, isOptional: true },
        ]}
        {...choice}
      />
    );
  }
  const bySite = {
    isSelected: (row: { site: number }) => row.site === selectedSite.value,
    onSelect: (row: { site: number }) => selectSite(row.site),
  };
  if (grouping.value === "files")
    return table(profile.files, [{ title: "File", value: (row) => row.file, go: goToSource }]);
  if (grouping.value === "lines")
    return table(
      profile.lines,
      [
        { title: "Line", value: (row) => `${baseName(row.file)}:${row.line}`, go: goToSource },
        { title: "Source", value: (row) => row.source?.trim() ?? row.function },
      ],
      {
        ...bySite,
        onSelect(row) {
          selectSite(row.site);
          openSource(row, "selection");
        },
      },
    );
  if (grouping.value === "binaries")
    return table(
      profile.binaries,
      [
        { title: "Binary", value: (row) => row.name },
        {
          title: "Symbols",
          value: (row) => SYMBOLS[row.symbols],
          warns: (row) => row.symbols === "missing" || row.symbols === "wrong_build",
        },
      ],
      {
        isSelected: (row) => row.index === binary.value,
        onSelect: (row) => toggleBinary(row.index),
      },
    );
  return table(
    profile.functions,
    [
      { title: "Function", value: (row) => row.name },
      { title: "Binary", value: (row) => row.binary },
    ],
    bySite,
  );
}

export function Costs() {
  const profile = useProfile();
  const [text, setText] = useState("");
  return (
    <>
      <Bar>
        <Choice
          label="Cost by"
          state={grouping}
          options={{ functions: "Functions", binaries: "Binaries", files: "Files", lines: "Lines" }}
        />
        <Spacer />
        <input
          type="search"
          aria-label="Find a row"
          placeholder="Find"
          size={10}
          onInput={(event) => setText(event.currentTarget.value.toLowerCase())}
        />
      </Bar>
      <div class="scroller costs">{profile && <Listing profile={profile} text={text} />}</div>
    </>
  );
}
