import { toBlob } from "html-to-image";
import type { ExportFormat } from "../backend/backend";
import { palette } from "../state/theme";
import { backend, showProblem, status } from "../state/trace";

function download(href: string, ending: string): void {
  const stem = status.value?.name.replace(/.*\//, "").replace(/\.\w+$/, "") || "trace";
  Object.assign(document.createElement("a"), { href, download: `${stem}.${ending}` }).click();
}

export async function exportTrace(format: ExportFormat): Promise<void> {
  await backend.exportUrl(format).then((href) => download(href, format), showProblem);
}

export async function exportPicture(element: HTMLElement | null | undefined): Promise<void> {
  if (!element) return;
  const options = { skipFonts: true, backgroundColor: palette.value.panel };
  const blob = await toBlob(element, options).catch(showProblem);
  if (!blob) return;
  const href = URL.createObjectURL(blob);
  download(href, "png");
  URL.revokeObjectURL(href);
}
