import { isStandalone } from "../backend/standalone";
import { connected, generation, isLive, problem, status, summary } from "../state/trace";
import { Button, Empty } from "../ui/controls";
import { Tooltip } from "../ui/Tooltip";
import { Dock } from "./dock";
import { isSheetShown, ShortcutSheet } from "./keyboard";
import { isDraggingFiles, isOpenDialogShown, OpenDialog, opening, progress } from "./OpenDialog";
import { Start } from "./Start";
import { Toolbar } from "./Toolbar";

function Problem() {
  const lasting = connected.value
    ? status.value?.live?.error
    : "Anemo has stopped. Run `anemo view` again.";
  const text = problem.value ?? lasting;
  const dismiss = () => {
    problem.value = null;
  };
  return text ? (
    <div class="problem" role="alert">
      <span>{text}</span>
      {problem.value && (
        <Button class="plain" aria-label="Dismiss" onClick={dismiss}>
          ✕
        </Button>
      )}
    </div>
  ) : null;
}

function Content() {
  if (isStandalone && !status.value && opening.value === null) return <Start />;
  if (generation.value < 0) return null;
  if (summary.value.events) return <Dock key={generation.value} />;
  return (
    <Empty>
      {isLive.value
        ? "Waiting for the target's first events…"
        : "No events. Drop a trace here, or use Open."}
    </Empty>
  );
}

function Curtain() {
  if (opening.value !== null && !isOpenDialogShown.value)
    return <div class="curtain">{`Opening ${opening.value}…${progress()}`}</div>;
  return isDraggingFiles.value ? (
    <div class="curtain">Drop a trace, with its {isStandalone ? "models" : "ELF and models"}</div>
  ) : null;
}

export function App() {
  return (
    <>
      <Toolbar />
      <Problem />
      <Content />
      <Curtain />
      {isOpenDialogShown.value && <OpenDialog />}
      {isSheetShown.value && <ShortcutSheet />}
      <Tooltip />
    </>
  );
}
