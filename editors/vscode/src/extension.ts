import * as vscode from "vscode";
import { CapturePanel } from "./capture/panel";
import { ConfigForm } from "./config/form";
import { output } from "./program";
import { chooseTrace, TRACE_EDITOR, TraceEditor } from "./trace/editor";

export function activate({ subscriptions, workspaceState }: vscode.ExtensionContext): void {
  const { commands, window } = vscode;
  const editor = new TraceEditor();
  const capture = new CapturePanel(workspaceState);
  const form = new ConfigForm(workspaceState);
  const kept = { webviewOptions: { retainContextWhenHidden: true } };
  subscriptions.push(
    output,
    editor,
    capture,
    window.registerCustomEditorProvider(TRACE_EDITOR, editor, kept),
    window.registerWebviewViewProvider("anemo.capture", capture, kept),
    commands.registerCommand("anemo.openTrace", chooseTrace),
    commands.registerCommand("anemo.reloadTrace", () => editor.reloadActive()),
    commands.registerCommand("anemo.startCapture", () => capture.startAndShow()),
    commands.registerCommand("anemo.stopCapture", () => capture.stop()),
    commands.registerCommand("anemo.configure", (file?: unknown) =>
      form.show(file instanceof vscode.Uri ? file : undefined),
    ),
    commands.registerCommand("anemo.showOutput", () => output.show()),
  );
}
