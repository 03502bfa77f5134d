import "./editor.css";
import { batch } from "@preact/signals";
import { paletteRevision, theme } from "../state/theme";
import { editor } from "./editor";
import { followSelection } from "./source";

function takeTheme(): void {
  const name = document.body.dataset.vscodeThemeKind?.endsWith("light") ? "light" : "dark";
  document.documentElement.dataset.editorTheme = name;
  batch(() => {
    theme.value = name;
    paletteRevision.value++;
  });
}

/** In VS Code, the page wears the editor's colours and shows the source of what is selected. */
export function joinEditor(): void {
  if (!editor) return;
  takeTheme();
  new MutationObserver(takeTheme).observe(document.documentElement, { attributeFilter: ["style"] });
  followSelection();
}
