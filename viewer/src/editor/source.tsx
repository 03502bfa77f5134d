import { useEffect, useState } from "preact/hooks";
import { ask } from "../state/query";
import { siteOf, summary } from "../state/trace";
import { selectedSite, selection } from "../state/view";
import { Link } from "../ui/controls";
import { editor } from "./editor";
import type { SourcePlace } from "./messages";

/** The source opens beside the page, which must not move between the clicks of a double click. */
const DOUBLE_CLICK_MS = 400;
let following = 0;

export function openSource({ file, line }: SourcePlace, cause: "link" | "selection" = "link") {
  clearTimeout(following);
  editor?.postMessage({ type: "source", place: { file, line }, cause });
}

/** For a table's column: a link in an editor, and none elsewhere. */
export const goToSource = editor ? (place: SourcePlace) => openSource(place) : undefined;

export const heaviestLine = <Line extends { total: number }>(lines: Line[]): Line | undefined =>
  [...lines].sort((first, second) => second.total - first.total)[0];

/** Where a traced function begins, or the line of a sampled one that costs most. */
async function placeOf(site: number): Promise<SourcePlace | undefined> {
  const { kind, spans } = siteOf(site);
  if (kind !== "function") return undefined;
  if (!spans && summary.peek().sampled_events.length)
    return heaviestLine((await ask("function", { site }))?.function.lines ?? []);
  const hit = (await ask("search", { site }))?.hit;
  const span = hit?.type === "span" ? await ask("span", { id: hit.id }) : undefined;
  return span?.file ? { file: span.file, line: span.line } : undefined;
}

export function usePlace(site: number): SourcePlace | undefined {
  const [found, setFound] = useState<{ site: number; place?: SourcePlace }>();
  useEffect(() => {
    placeOf(site).then((place) => setFound({ site, place }));
  }, [site, summary.value]);
  return found?.site === site ? found.place : undefined;
}

/** A link in an editor, and plain text elsewhere. */
export function SourceLink({ place }: { place: SourcePlace }) {
  const { file, line } = place;
  const whole = line ? `${file}:${line}` : file;
  if (!editor) return <>{whole}</>;
  return (
    <Link title={whole} onClick={() => openSource(place)}>
      {whole.slice(file.lastIndexOf("/") + 1)}
    </Link>
  );
}

export function followSelection(): void {
  async function show() {
    const site = selectedSite.peek();
    const place = site === null ? undefined : await placeOf(site);
    if (place && site === selectedSite.peek()) openSource(place, "selection");
  }
  selection.subscribe((item) => {
    clearTimeout(following);
    if (item) following = setTimeout(show, DOUBLE_CLICK_MS);
  });
  addEventListener("dblclick", () => clearTimeout(following));
}
