import { signal } from "@preact/signals";
import { useState } from "preact/hooks";
import type { Upload } from "../backend/backend";
import { isStandalone } from "../backend/standalone";
import { openTrace, pendingQueries, problem, showProblem, status } from "../state/trace";
import { Dialog } from "../ui/controls";
import { inPageTerms } from "../ui/terms";
import { sortOut, startOf } from "./files";

export const isOpenDialogShown = signal(false);
export const opening = signal<string | null>(null);
export const openedPercent = signal(0);
export const progress = () => (openedPercent.value ? ` ${openedPercent.value}%` : "");
export const isDraggingFiles = signal(false);

export async function whileOpening(name: string, work: () => Promise<unknown>): Promise<void> {
  opening.value = name;
  openedPercent.value = 0;
  pendingQueries.value++;
  try {
    await work();
  } finally {
    opening.value = null;
    pendingQueries.value--;
  }
}

/** The side files serve the trace and the baseline, whichever are there. */
async function open(upload: Upload): Promise<void> {
  const { trace, baseline, elf, models, metadata } = upload;
  const files = [trace, baseline, elf, ...models, metadata].flatMap((file) => file ?? []);
  if (!files.length) throw new Error("Choose a file first.");
  await whileOpening(files[0].name, async () => {
    await Promise.all(files.map(startOf));
    await openTrace(upload);
  });
}

export const openFiles = (files: File[]) =>
  whileOpening(files[0]?.name ?? "", async () => open(await sortOut(files)));

export function acceptDrops(): void {
  const hasFiles = (event: DragEvent) =>
    event.dataTransfer?.types.includes("Files") && !isOpenDialogShown.value;
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    isDraggingFiles.value = true;
  });
  addEventListener("dragleave", (event) => {
    if (!event.relatedTarget) isDraggingFiles.value = false;
  });
  addEventListener("drop", async (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    isDraggingFiles.value = false;
    await openFiles([...(event.dataTransfer?.files ?? [])]).catch(showProblem);
  });
}

const FIELDS = [
  ["trace", "Trace", "Leave it empty to keep the open trace"],
  ["baseline", "Baseline", "Optional: an old trace to compare with; the files below serve it too"],
  ["elf", "ELF", "Optional: names, source lines and the memory map"],
  ["model", "Models", "Optional: .tflite or .pte files, TVM graphs, or Vela's databases"],
  ["metadata", "Metadata", "Optional: TSDL, for CTF that Anemo did not record"],
].filter(([name]) => name !== "elf" || !isStandalone);

export function OpenDialog() {
  const [error, setError] = useState<string | null>(null);
  const close = () => {
    isOpenDialogShown.value = false;
  };

  function onSubmit(event: SubmitEvent) {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const files = (name: string) => (form.getAll(name) as File[]).filter((file) => file.name);
    const [[trace], [baseline]] = ["trace", "baseline"].map(files);
    const [[elf], [metadata]] = ["elf", "metadata"].map(files);
    problem.value = null;
    open({ trace, baseline, elf, metadata, models: files("model") }).then(close, (failure) =>
      setError(failure.message),
    );
  }

  return (
    <Dialog title="Open a trace" onClose={close}>
      <form onSubmit={onSubmit}>
        {FIELDS.map(([name, title, help]) => (
          <label>
            <b>{title}</b>
            <input type="file" name={name} multiple={name === "model"} />
            <span class="muted">{(name !== "trace" || status.value) && help}</span>
          </label>
        ))}
        {error && (
          <p class="problem" role="alert">
            {inPageTerms(error)}
          </p>
        )}
        <button type="submit" class="primary" disabled={opening.value !== null}>
          {opening.value === null ? "Open" : `Opening…${progress()}`}
        </button>
      </form>
    </Dialog>
  );
}
