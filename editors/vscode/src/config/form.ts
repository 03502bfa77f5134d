/** The form for `anemo config`. The program says which settings there are, and judges them. */
import { basename, dirname, join } from "node:path";
import * as vscode from "vscode";
import { listen, loadPage } from "../page";
import { problemOf } from "../problem";
import { ask } from "../program";
import { onChange, Project } from "../project";
import {
  type Answer,
  applies,
  type Description,
  type Draft,
  type FromSheet,
  type Setting,
  type Sheet,
  type Values,
} from "./messages";

const DRAFT_KEY = "config";

function options(settings: Setting[], values: Values): string[] {
  return settings.flatMap((setting) => {
    const value = applies(setting, values) && values[setting.name];
    if (value === true) return `--${setting.name}`;
    return typeof value === "string" && value.trim() ? `--${setting.name}=${value.trim()}` : [];
  });
}

export class ConfigForm {
  private panel?: vscode.WebviewPanel;
  private settings: Setting[] = [];
  private draft: Draft;
  /** Only the answer to the latest question is shown. */
  private turn = 0;

  constructor(private readonly memory: vscode.Memento) {
    this.draft = memory.get<Draft>(DRAFT_KEY, { folder: "", cores: [{}] });
  }

  /** `file` is the application's prj.conf. */
  show(file?: vscode.Uri): void {
    if (file) this.chooseFolder(new Project().relative(dirname(file.fsPath)));
    if (this.panel) return void this.panel.reveal();
    const { Active } = vscode.ViewColumn;
    const panel = vscode.window.createWebviewPanel("anemo.config", "Configure Profiling", Active, {
      retainContextWhenHidden: true,
    });
    const watcher = onChange(["path"], () => this.describe());
    this.panel = panel;
    panel.onDidDispose(() => {
      watcher.dispose();
      this.panel = undefined;
    });
    listen<FromSheet>(panel.webview, (message) => this.take(message));
    loadPage(panel.webview, "config");
  }

  private post(part: Partial<Sheet>): void {
    this.panel?.webview.postMessage(part);
  }

  private chooseFolder(folder: string | undefined): void {
    if (!folder) return;
    this.draft.folder = folder;
    this.post({ draft: { folder } });
  }

  private async take(message: FromSheet | { type: "ready" }): Promise<unknown> {
    const project = new Project();
    switch (message.type) {
      case "ready":
        return this.describe();
      case "preview":
      case "write":
        return this.run(message.draft, message.type === "write");
      case "browse":
        return this.chooseFolder(await project.browse("Application Folder", "folder"));
      case "copy":
        await vscode.env.clipboard.writeText(message.text);
        return vscode.window.setStatusBarMessage("Copied", 2000);
      case "open": {
        const path = join(project.absolute(this.draft.folder), basename(message.name));
        return vscode.window.showTextDocument(vscode.Uri.file(path));
      }
    }
  }

  private async describe(): Promise<void> {
    const project = new Project();
    try {
      const description = await ask<Description>(project, ["config", "--describe"]);
      const applications = (await project.find("**/prj.conf"))
        .map((path) => project.relative(dirname(path)))
        .sort((first, second) => first.length - second.length);
      this.settings = description.settings;
      this.draft.folder ||= applications[0] ?? ".";
      this.post({ description, applications, draft: this.draft, problem: null });
    } catch (error) {
      this.post({ problem: problemOf(error) });
    }
  }

  private async run(draft: Draft, writes: boolean): Promise<void> {
    const project = new Project();
    const turn = ++this.turn;
    this.draft = draft;
    this.memory.update(DRAFT_KEY, draft);
    const chosen = draft.cores.flatMap((values) => [
      ...(draft.cores.length > 1 ? [`--core=${values.core ?? ""}`] : []),
      ...options(this.settings, values),
    ]);
    const words = ["config", project.absolute(draft.folder.trim()), "--json", ...chosen];
    const result = await ask<Answer>(project, writes ? words : [...words, "--print"]).then(
      (answer) => ({ answer, isWritten: writes && !answer.error, problem: null }),
      (error) => ({ problem: problemOf(error) }),
    );
    if (turn === this.turn) this.post(result);
  }
}
