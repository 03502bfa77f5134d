import { useState } from "preact/hooks";
import type { Notice } from "../trace/messages";
import { Alert, Button } from "./controls";
import { send, useMessages } from "./editor";

export function TraceNotice() {
  const [notice, setNotice] = useState<Notice>();
  useMessages(setNotice);
  if (!notice?.name) return null;
  const { name, problem, options } = notice;
  if (!problem) return <main class="reading">Reading {name}…</main>;
  return (
    <main>
      <h1>{name} cannot be shown</h1>
      <Alert problem={{ ...problem, remedy: problem.remedy ?? "settings" }}>
        <Button class="secondary" onClick={() => send({ type: "retry" })}>
          Try Again
        </Button>
      </Alert>
      {!problem.remedy && options.length > 0 && (
        <>
          <p class="help">It was opened with these options, from the settings or the workspace:</p>
          <pre>{options.join("\n")}</pre>
        </>
      )}
    </main>
  );
}
