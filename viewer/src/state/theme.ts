import { computed, signal } from "@preact/signals";
import { editor } from "../editor/editor";
import { storage } from "./storage";

const STORAGE_KEY = "anemo.theme";
const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const preferred = () => storage.getItem(STORAGE_KEY) ?? (systemIsDark.matches ? "dark" : "light");

export const theme = signal(preferred());
/** Rises when the colours change under one theme's name, as an editor's can. */
export const paletteRevision = signal(0);
export const pixelRatio = signal(devicePixelRatio);

export function toggleTheme(): void {
  theme.value = theme.value === "dark" ? "light" : "dark";
  storage.setItem(STORAGE_KEY, theme.value);
}

systemIsDark.addEventListener("change", () => {
  if (!editor) theme.value = preferred();
});

theme.subscribe((name) => {
  document.documentElement.dataset.theme = name;
});

pixelRatio.subscribe((ratio) => {
  const update = () => {
    pixelRatio.value = devicePixelRatio;
  };
  matchMedia(`(resolution: ${ratio}dppx)`).addEventListener("change", update, { once: true });
});

/** The style sheet's colours, for canvases. */
export const palette = computed(() => {
  paletteRevision.value;
  document.documentElement.dataset.theme = theme.value;
  const style = getComputedStyle(document.documentElement);
  const read = (name: string) => style.getPropertyValue(`--${name}`).trim();
  return {
    panel: read("panel"),
    text: read("text"),
    muted: read("muted"),
    grid: read("grid"),
    border: read("border"),
    accent: read("accent"),
    danger: read("danger"),
    ink: read("ink"),
    neutral: read("neutral"),
    running: read("running"),
    ready: read("ready"),
    blocked: read("blocked"),
    fills: read("fills").split(/\s+/),
    lines: read("lines").split(/\s+/),
    font: `11px ${read("font")}`,
  };
});
