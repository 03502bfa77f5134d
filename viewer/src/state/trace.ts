import { batch, computed, signal } from "@preact/signals";
import type { Backend, Upload } from "../backend/backend";
import { SERIES_KINDS, type Series, type Site, type Status, type Summary } from "../protocol";
import { indexCodec, resetUrlState, urlSignal } from "./url";

const FIGURES_PERIOD_MS = 3000;

const NO_TRACE: Summary = {
  format: null,
  events: 0,
  end_ns: 0,
  has_scheduler_events: false,
  has_memory_map: false,
  log_lines: 0,
  sampled_events: [],
  binaries: [],
  samples_have_cpu: false,
  samples_have_waits: false,
  baseline: null,
  gaps: 0,
  periods: 0,
  boots: [],
  cpus: [],
  threads: [],
  sites: [],
  flows: [],
  series: [],
  models: [],
};

export let backend: Backend;
export const status = signal<Status | null>(null);
export const summary = signal(NO_TRACE);
export const generation = signal(-1);
export const connected = signal(true);
export const pendingQueries = signal(0);
export const problem = signal<string | null>(null);
/** Why something that the user asked for led nowhere. */
export const notice = signal<string | null>(null);

/** Where a live trace ended when its view was paused. */
export const pausedAt = urlSignal<number | null>("paused", null, indexCodec);
export const paused = computed(() => pausedAt.value !== null && !!status.value?.live);

/** These rise as a live trace grows: the first at each update, the second every few seconds. */
export const revision = signal(0);
export const slowRevision = signal(0);

export const isLive = computed(() => !!status.value?.live && status.value.live.state !== "ended");
export const isFollowing = computed(() => isLive.value && !paused.value);

export function showProblem(error: unknown): void {
  problem.value = error instanceof Error ? error.message : String(error);
}

let loaded: Status | null = null;
let isLoading = false;
let figuresTimer = 0;

function refreshFigures(): void {
  clearTimeout(figuresTimer);
  figuresTimer = 0;
  if (!paused.peek()) slowRevision.value++;
}

function adopt(wanted: Status, fresh: Summary): void {
  if (loaded && wanted.generation !== generation.value) resetUrlState();
  generation.value = wanted.generation;
  summary.value = fresh;
  revision.value++;
  if (isLive.value) figuresTimer ||= setTimeout(refreshFigures, FIGURES_PERIOD_MS);
  else refreshFigures();
}

async function catchUp(): Promise<void> {
  const wanted = status.peek();
  if (isLoading || !wanted || wanted === loaded) return;
  const isHeld = () => paused.peek() && wanted.generation === generation.peek();
  if (isHeld()) return;
  isLoading = true;
  pendingQueries.value = pendingQueries.peek() + 1;
  const fresh = await backend.query("summary", {}).catch(showProblem);
  if (!isHeld()) {
    if (fresh) batch(() => adopt(wanted, fresh));
    loaded = wanted;
  }
  pendingQueries.value--;
  isLoading = false;
  await catchUp();
}

export function connect(chosen: Backend): void {
  backend = chosen;
  backend.watch((update) => {
    connected.value = update !== null;
    if (update) status.value = update;
  });
  status.subscribe(catchUp);
  paused.subscribe(catchUp);
}

export async function openTrace(upload: Upload): Promise<void> {
  status.value = await backend.open(upload);
  problem.value = null;
}

export async function returnToLive(): Promise<void> {
  status.value = (await backend.returnToLive?.()) ?? status.value;
}

// While live, an answer can name a site or a thread that the summary does not have yet.
const UNKNOWN_SITE: Site = { name: "…", kind: "scope", spans: 0, marks: 0 };
export const siteOf = (site: number) => summary.value.sites[site] ?? UNKNOWN_SITE;
export const hasInstances = (site: number) => siteOf(site).spans + siteOf(site).marks > 0;
export const siteName = (site: number) => siteOf(site).name;
/** For a narrow place: a C++ function without its namespaces, result and parameters. */
export const siteLabel = (site: number) => siteOf(site).label ?? siteName(site);
export const threadName = (thread: number) => summary.value.threads[thread]?.name ?? "…";

export const hasSpans = computed(() => summary.value.sites.some((site) => site.spans > 0));
export const hasSamples = computed(() => summary.value.sampled_events.some((row) => row.samples));
export const isOnlySampled = computed(() => hasSamples.value && !hasSpans.value);

export function indicesWhere<T>(rows: T[], wanted: (row: T) => boolean): number[] {
  return rows.flatMap((row, index) => (wanted(row) ? [index] : []));
}

const kindOf = (series: Series) => SERIES_KINDS[series.kind];

/** Those with a unit come first. */
export const counters = computed(() =>
  Object.values(SERIES_KINDS)
    .filter((kind) => !kind.isRegion)
    .sort((a, b) => Number(!a.unit) - Number(!b.unit))
    .flatMap((kind) =>
      indicesWhere(summary.value.series, (series) => kindOf(series) === kind && series.points > 0),
    ),
);

export const regions = computed(() =>
  indicesWhere(summary.value.series, (series) => kindOf(series).isRegion && series.points > 0),
);
