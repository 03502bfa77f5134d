/** A workspace folder's settings, and what stands in where they are silent. */
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import * as vscode from "vscode";
import { partsOf } from "./paths";

const MOST_FOUND = 200;
const NOT_OURS = "**/{node_modules,CMakeFiles,.git}/**";
const OWN_PROGRAM = join(__dirname, "../bin", process.platform === "win32" ? "anemo.exe" : "anemo");

export interface Found {
  buildDirs: string[];
  elfs: string[];
  models: string[];
}

export interface Firmware {
  buildDir?: string;
  elf?: string;
  models: string[];
}

function isInside(path: string, folder: string): boolean {
  const way = relative(folder, path);
  return way !== "" && way.split(sep)[0] !== ".." && !isAbsolute(way);
}

/** A guess among several could put wrong names on a trace. */
const sole = (paths: string[]) => (paths.length === 1 ? paths[0] : undefined);

export class Project {
  readonly root: string;
  private readonly folder?: vscode.WorkspaceFolder;

  /** That of the file, or else the first. */
  constructor(file?: vscode.Uri) {
    const { getWorkspaceFolder, workspaceFolders } = vscode.workspace;
    this.folder = (file && getWorkspaceFolder(file)) ?? workspaceFolders?.[0];
    this.root = this.folder?.uri.fsPath ?? homedir();
  }

  private get settings() {
    return vscode.workspace.getConfiguration("anemo", this.folder?.uri);
  }

  text = (name: string) => this.settings.get<string>(name, "").trim();
  list = (name: string) => this.settings.get<string[]>(name, []);
  isOn = (name: string) => this.settings.get<boolean>(name, false);
  usual = (name: string) => this.settings.inspect<string>(name)?.defaultValue ?? "";

  async set(name: string, value: string): Promise<void> {
    const { WorkspaceFolder, Global } = vscode.ConfigurationTarget;
    if (value !== this.text(name))
      await this.settings.update(name, value, this.folder ? WorkspaceFolder : Global);
  }

  expand = (text: string) =>
    text.replace(/\$\{workspaceFolder\}/g, () => this.root).replace(/^~(?=[\\/]|$)/, homedir);

  absolute = (path: string) => resolve(this.root, this.expand(path));

  /** With forward slashes, so that a setting serves colleagues on other systems. */
  relative = (path: string): string => {
    const way = relative(this.root, path).replaceAll(sep, "/");
    return way && !isInside(path, this.root) ? path : way || ".";
  };

  get program(): string {
    const name = this.text("path") || (existsSync(OWN_PROGRAM) ? OWN_PROGRAM : "anemo");
    return partsOf(name).length > 1 ? this.absolute(name) : name;
  }

  async find(pattern: string): Promise<string[]> {
    if (!this.folder) return [];
    const within = new vscode.RelativePattern(this.folder, pattern);
    const files = await vscode.workspace.findFiles(within, NOT_OURS, MOST_FOUND);
    return files.map((file) => file.fsPath).sort();
  }

  async findFirmware(): Promise<Found> {
    const [marks, elfs, models] = await Promise.all([
      this.find("**/{domains.yaml,zephyr/zephyr.elf,zephyr/zephyr.exe}"),
      this.find("**/*.{elf,axf}"),
      this.find("**/*.{tflite,pte}"),
    ]);
    const folders = marks.map((mark) =>
      basename(mark) === "domains.yaml" ? dirname(mark) : dirname(dirname(mark)),
    );
    const isOutside = (path: string) => !folders.some((folder) => isInside(path, folder));
    return {
      buildDirs: [...new Set(folders.filter(isOutside))],
      elfs: elfs.filter(isOutside),
      models,
    };
  }

  /** The settings, or else what the workspace has only one of. An ELF brings its own models. */
  async firmware(known?: Found): Promise<Firmware> {
    const [buildDir, elf] = ["buildDir", "elf"].map((name) =>
      this.text(name) ? this.absolute(this.text(name)) : undefined,
    );
    const models = this.list("models").map(this.absolute);
    if (buildDir || elf || !this.isOn("findFirmware")) return { buildDir, elf, models };
    const found = known ?? (await this.findFirmware());
    if (found.buildDirs.length) return { buildDir: sole(found.buildDirs), models };
    if (sole(found.elfs)) return { elf: sole(found.elfs), models };
    return { models: !models.length && sole(found.models) ? found.models : models };
  }

  async firmwareOptions(): Promise<string[]> {
    const { buildDir, elf, models } = await this.firmware();
    return [
      ...(buildDir ? [`--build-dir=${buildDir}`] : []),
      ...(elf ? [`--elf=${elf}`] : []),
      ...models.map((model) => `--model=${model}`),
    ];
  }

  /** Asks for a file or a folder, and gives its path as a setting would have it. */
  async browse(title: string, kind: "file" | "folder"): Promise<string | undefined> {
    const chosen = await vscode.window.showOpenDialog({
      title,
      openLabel: "Choose",
      defaultUri: vscode.Uri.file(this.root + sep),
      canSelectFiles: kind === "file",
      canSelectFolders: kind === "folder",
    });
    return chosen && this.relative(chosen[0].fsPath);
  }
}

/** Calls back when one of the settings changes, or the workspace gains trust. */
export const onChange = (names: string[], listener: () => void) =>
  vscode.Disposable.from(
    vscode.workspace.onDidGrantWorkspaceTrust(listener),
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (names.some((name) => event.affectsConfiguration(`anemo.${name}`))) listener();
    }),
  );

export const FIRMWARE_SETTINGS = ["path", "buildDir", "elf", "models", "findFirmware"];
