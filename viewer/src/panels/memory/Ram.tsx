import { useQuery } from "../../state/query";
import { regions, summary } from "../../state/trace";
import { urlChoice } from "../../state/url";
import { Bar, Choice, Spacer } from "../../ui/controls";
import { bytes } from "../../ui/format";
import { RamOverview } from "./RamOverview";
import { Treemap } from "./Treemap";

const view = urlChoice("ram", ["overview", "symbols", "flash"]);

export function Ram() {
  const hasMap = summary.value.has_memory_map;
  const hasRegions = regions.value.length > 0;
  const showsMap = hasMap && (view.value !== "overview" || !hasRegions);
  const map = useQuery("report", showsMap ? { sections: ["memory_map"] } : null)?.memory_map;
  const space = view.value === "flash" ? "flash_bytes" : "ram_bytes";
  const options = {
    overview: hasRegions ? "Static and dynamic" : "RAM by symbol",
    ...(hasRegions && { symbols: "RAM by symbol" }),
    flash: "Flash by symbol",
  };
  return (
    <>
      <Bar>
        {hasMap && <Choice label="View" state={view} options={options} />}
        {hasMap && <Spacer />}
        <span class="muted">
          {showsMap
            ? map && `${bytes(map[space])} in all`
            : "Solid is in use, pale is free. Click a region to zoom."}
        </span>
      </Bar>
      {showsMap ? map && <Treemap map={map} space={space} /> : <RamOverview />}
    </>
  );
}
