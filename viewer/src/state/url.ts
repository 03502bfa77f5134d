import { batch, type Signal, signal } from "@preact/signals";

/** `parse` gives undefined for text that it cannot use. */
export interface Codec<T> {
  parse(text: string): T | undefined;
  print(value: T): string;
}

const WRITE_DELAY_MS = 150; // browsers limit the rate of history changes
const fields = new Map<string, { load(text: string | null): void; save(): string | null }>();
let pendingWrite = 0;

const fragment = () => new URLSearchParams(location.hash.slice(1));

function write(): void {
  const pairs = [...fields].flatMap(([key, field]) => {
    const text = field.save();
    return text === null ? [] : [`${key}=${encodeURIComponent(text).replaceAll("%2C", ",")}`];
  });
  history.replaceState(null, "", `#${pairs.join("&")}`);
}

function loadAll(params: URLSearchParams): void {
  batch(() => {
    for (const [key, field] of fields) field.load(params.get(key));
  });
}

/** A signal that lives in the address, so that a link or a reload brings back the view. */
export function urlSignal<T>(key: string, initial: T, codec: Codec<NonNullable<T>>): Signal<T> {
  const state = signal(initial);
  const load = (text: string | null) => {
    state.value = (text === null ? undefined : codec.parse(text)) ?? initial;
  };
  const save = () =>
    state.value === initial || !hasValue(state) ? null : codec.print(state.value);
  load(fragment().get(key));
  fields.set(key, { load, save });
  state.subscribe(() => {
    clearTimeout(pendingWrite);
    pendingWrite = setTimeout(write, WRITE_DELAY_MS);
  });
  return state;
}

function hasValue<T>(state: Signal<T>): state is Signal<NonNullable<T>> {
  return state.value !== null;
}

export function urlChoice<const T extends string>(key: string, choices: readonly [T, ...T[]]) {
  return urlSignal<T>(key, choices[0], {
    parse: (text) => choices.find((choice) => choice === text),
    print: String,
  });
}

export const textCodec: Codec<string> = { parse: String, print: String };

export const indexCodec: Codec<number> = {
  parse: (text) => (/^\d{1,16}$/.test(text) ? Number(text) : undefined),
  print: String,
};

export const indicesCodec: Codec<number[]> = {
  parse: (text) => (/^\d{1,16}(,\d{1,16})*$/.test(text) ? text.split(",").map(Number) : undefined),
  print: String,
};

export const resetUrlState = () => loadAll(new URLSearchParams());

addEventListener("hashchange", () => loadAll(fragment()));
