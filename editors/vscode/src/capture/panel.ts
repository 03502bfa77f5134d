/** The Trace Capture panel. A capture goes on while the panel is hidden. */
import * as vscode from "vscode";
import { listen, loadPage, plain } from "../page";
import { problemOf } from "../problem";
import { ask } from "../program";
import { FIRMWARE_SETTINGS, onChange, Project } from "../project";
import { openTrace } from "../trace/editor";
import {
  clock,
  EMPTY_FORM,
  type Form,
  type FromPanel,
  type Listing,
  PATH_FIELDS,
  type Panel,
  type PathField,
} from "./messages";
import { Session } from "./session";

const FORM_KEY = "capture";
const FOCUS_COMMAND = "anemo.capture.focus";
const BROWSE_TITLES = { outputDir: "Output Folder", buildDir: "Build Folder", elf: "ELF File" };

export class CapturePanel implements vscode.WebviewViewProvider {
  private view?: vscode.WebviewView;
  private session?: Session;
  private choosing = 0;
  /** The settings are written one change at a time, and a capture waits for them. */
  private saved: Promise<unknown> = Promise.resolve();
  private readonly statusItem = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
  private readonly listeners = vscode.Disposable.from(
    onChange(FIRMWARE_SETTINGS, () => this.refresh()),
    ...PATH_FIELDS.map((field) =>
      onChange([field], () => this.post({ form: { [field]: new Project().text(field) } })),
    ),
  );

  constructor(private readonly memory: vscode.Memento) {
    Object.assign(this.statusItem, {
      name: "Anemo capture",
      tooltip: "Anemo is capturing",
      command: FOCUS_COMMAND,
    });
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    this.view = view;
    listen<FromPanel>(view.webview, (message) => this.take(message));
    view.onDidChangeVisibility(() => view.visible && this.refresh());
    view.onDidDispose(() => {
      this.view = undefined;
    });
    loadPage(view.webview, "capture");
  }

  async startAndShow(): Promise<void> {
    await vscode.commands.executeCommand(FOCUS_COMMAND);
    if (this.form.source) this.start(this.form);
  }

  stop(): void {
    this.session?.stop();
  }

  dispose(): void {
    this.stop();
    this.statusItem.dispose();
    this.listeners.dispose();
  }

  private get form(): Form {
    const project = new Project();
    const paths = Object.fromEntries(PATH_FIELDS.map((field) => [field, project.text(field)]));
    return { ...EMPTY_FORM, ...this.memory.get<Form>(FORM_KEY), ...paths };
  }

  private post(part: Partial<Panel>): void {
    this.view?.webview.postMessage(part);
  }

  private async take(message: FromPanel | { type: "ready" }): Promise<unknown> {
    switch (message.type) {
      case "ready":
        this.post({ form: this.form, progress: this.session?.progress ?? null });
        return this.refresh();
      case "refresh":
        return this.refresh();
      case "edit":
        return this.save(message.form);
      case "browse":
        return this.browse(message.field);
      case "start":
        await this.save(message.form);
        return this.start(message.form);
      case "stop":
        return this.stop();
      case "reconnect":
        return this.reconnect();
      case "chooseAnother":
        return this.chooseAnother();
      case "open":
        return openTrace(vscode.Uri.file(message.path));
    }
  }

  private save(form: Form): Promise<unknown> {
    const write = async () => {
      await this.memory.update(FORM_KEY, form);
      for (const field of PATH_FIELDS) await new Project().set(field, form[field].trim());
    };
    this.saved = this.saved.then(write, write);
    return this.saved;
  }

  private async browse(field: PathField): Promise<void> {
    const project = new Project();
    const path = await project.browse(BROWSE_TITLES[field], field === "elf" ? "file" : "folder");
    if (path) await project.set(field, path);
  }

  private async refresh(): Promise<void> {
    if (!this.view) return;
    const project = new Project();
    await ask<Listing>(project, ["capture", "--list", "--json"]).then(
      (listing) => this.post({ listing, problem: null }),
      (error) => this.post({ problem: problemOf(error) }),
    );
    const found = await project.findFirmware();
    const firmware = await project.firmware(found);
    const offer = (usual: string | undefined, paths: string[]) => ({
      usual: usual && project.relative(usual),
      found: paths.map(project.relative),
    });
    this.post({
      paths: {
        outputDir: offer(project.usual("outputDir"), []),
        buildDir: offer(firmware.buildDir, found.buildDirs),
        elf: offer(firmware.elf, found.elfs),
      },
    });
  }

  private async start(form: Form, earlier?: Session): Promise<void> {
    if (this.session && !this.session.isOver) return;
    const session = new Session(form, () => this.showProgress(), earlier);
    this.session = session;
    await session.record(new Project());
    if (!this.view?.visible) await this.notify(session);
  }

  private async reconnect(): Promise<void> {
    const { session } = this;
    const wasCut = session?.progress.reason === "disconnected";
    if (session) await this.start(wasCut ? session.form : this.form, wasCut ? session : undefined);
  }

  private async chooseAnother(): Promise<void> {
    this.session?.dismiss();
    await vscode.commands.executeCommand(FOCUS_COMMAND);
    await this.refresh();
    this.post({ choosing: ++this.choosing });
  }

  private showProgress(): void {
    const { session, statusItem } = this;
    if (!session) return;
    const { state, figures } = session.progress;
    this.post({ progress: session.progress });
    statusItem.text =
      state === "waiting" || state === "interrupted"
        ? "$(debug-disconnect) Waiting for the target"
        : `$(record) Capturing ${clock(figures?.elapsed_ms ?? 0)}`;
    if (session.isOver) statusItem.hide();
    else statusItem.show();
    vscode.commands.executeCommand("setContext", "anemo.capturing", !session.isOver);
  }

  private async notify(session: Session): Promise<void> {
    const { reason, problem, source } = session.progress;
    if (!problem && reason !== "disconnected") return;
    const again = reason === "disconnected" ? "Reconnect" : "Try Again";
    const another = "Choose Another Source";
    const text = plain(problem?.message ?? `The capture from ${source} was interrupted.`);
    const answer = await vscode.window.showWarningMessage(text, again, another);
    if (session !== this.session) return;
    if (answer === again) await this.reconnect();
    if (answer === another) await this.chooseAnother();
  }
}
