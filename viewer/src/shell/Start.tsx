import { packedIn } from "../backend/packed";
import { showProblem } from "../state/trace";
import { Button } from "../ui/controls";
import examples from "./examples.json";
import { askForFile } from "./keyboard";
import { openFiles } from "./OpenDialog";

const packed = packedIn(document, "example");

export const hasExamples = packed.length > 0;

async function openExample(names: string[]): Promise<void> {
  location.replace("#");
  await openFiles(packed.filter(({ name }) => names.includes(name)).map(({ file }) => file()));
}

function Examples() {
  return hasExamples ? (
    <section aria-label="Examples">
      <h2>Or try an example, recorded on Zephyr in an emulator</h2>
      <div class="examples">
        {examples.map(({ runtime, title, about, files }) => (
          <Button onClick={() => openExample(files).catch(showProblem)}>
            <span class="runtime">{runtime}</span>
            <b>{title}</b>
            <span class="muted">{about}</span>
          </Button>
        ))}
      </div>
    </section>
  ) : null;
}

/** What a page with no server shows until a trace is open. */
export function Start() {
  return (
    <main class="start">
      <div>
        <h1>See where the time and the memory go</h1>
        <p class="muted">
          Threads, interrupts, functions and neural network layers, from your firmware's trace.
        </p>
        <div class="target">
          <b>Drop a trace anywhere on this page</b>
          <span class="muted">
            An Anemo stream with its .tflite, Zephyr's or Zephelin's CTF, a TEF, or a report.html
          </span>
          <Button class="primary" onClick={askForFile}>
            Choose files
          </Button>
          <span class="muted">They are read here, and never leave your computer.</span>
        </div>
        <Examples />
        <p class="muted">
          For an ELF's names or a perf.data, first run{" "}
          <code>anemo convert FILE --elf ELF -o report.html</code>
        </p>
      </div>
    </main>
  );
}
