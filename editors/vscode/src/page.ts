/** The extension's side of a webview. Data reaches a page only as messages, never as markup. */
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import { problemOf, type Remedy } from "./problem";
import { output } from "./program";

export type PageName = "notice" | "capture" | "config";

/** What every page of ours can send. */
export type Common = { type: "ready" } | { type: "remedy"; remedy: Remedy };

/** The page can load nothing, and runs nothing but this script. */
export function load(webview: vscode.Webview, script: string, style: string, name = ""): void {
  const nonce = randomUUID();
  const policy = `default-src 'none'; script-src 'nonce-${nonce}'; style-src 'nonce-${nonce}'; img-src data: blob:; base-uri 'none'; form-action 'none'`;
  webview.options = { enableScripts: true, enableForms: true, localResourceRoots: [] };
  webview.html = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style nonce="${nonce}">${style}</style>
<script nonce="${nonce}" type="module">${script}</script>
</head>
<body data-page="${name}"></body>
</html>`;
}

export function loadPage(webview: vscode.Webview, name: PageName): void {
  const read = (file: string) => readFileSync(join(__dirname, file), "utf8");
  load(webview, read("pages.js"), read("pages.css"), name);
}

const REMEDIES: Record<Remedy, () => unknown> = {
  locate: () => vscode.commands.executeCommand("workbench.action.openSettings", "anemo.path"),
  settings: () =>
    vscode.commands.executeCommand("workbench.action.openSettings", "@ext:anemo.anemo"),
  trust: () => vscode.commands.executeCommand("workbench.trust.manage"),
  output: () => output.show(),
};

export function showFailure(error: unknown): void {
  vscode.window.showErrorMessage(plain(problemOf(error).message));
}

/** A notification makes a link of `[text](command:...)`, and a device or a trace can say that. */
export const plain = (text: string) => text.replaceAll("](", "] (");

export function listen<Message extends { type: string }>(
  webview: vscode.Webview,
  take: (message: Message | { type: "ready" }) => unknown,
): vscode.Disposable {
  return webview.onDidReceiveMessage(async (message) => {
    try {
      await (message.type === "remedy" ? REMEDIES[message.remedy as Remedy]() : take(message));
    } catch (error) {
      showFailure(error);
    }
  });
}
