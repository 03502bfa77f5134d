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
  const suspectsOptions = !problem.remedy && options.length > 0;
  return (
    <main>
      <h1>{name} cannot be shown</h1>
      <Alert problem={suspectsOptions ? { ...problem, remedy: "settings" } : problem}>
        <Button onClick={() => send({ type: "retry" })}>Try Again</Button>
      </Alert>
      {suspectsOptions && (
        <>
          <p class="help">It was opened with these options, from the settings or the workspace:</p>
          <pre>{options.join("\n")}</pre>
        </>
      )}
    </main>
  );
}
