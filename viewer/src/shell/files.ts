import type { Upload } from "../backend/backend";

type Role = "elf" | "metadata" | "model";

/** A file has a role if it starts so, or else if it is named so. Any other is a trace. */
const SIGNS: [role: Role, start: RegExp, name: RegExp][] = [
  ["elf", /^.ELF/s, /\.(elf|axf|out|exe)$/i],
  ["metadata", /^\/\* CTF/, /^(ctf_)?metadata$|\.tsdl$/i],
  ["model", /^.{4}(TFL3|ET12)|^<\?xml/s, /\.(tflite|pte|xml)$|(graph|metadata)\.json$/i],
];

/** It also shows a file that the browser cannot read, which would look like a lost connection. */
export async function startOf(file: File): Promise<string> {
  const bytes = await file
    .slice(0, 8)
    .arrayBuffer()
    .catch(() => {
      throw new Error(
        `${file.name}: the browser cannot read it. If it is a folder, take the files in it; if it has changed, choose it again.`,
      );
    });
  return String.fromCharCode(...new Uint8Array(bytes));
}

async function roleOf(file: File): Promise<Role | undefined> {
  const start = await startOf(file);
  const sign =
    SIGNS.find(([, pattern]) => pattern.test(start)) ??
    SIGNS.find(([, , pattern]) => pattern.test(file.name));
  return sign?.[0];
}

/** Tells apart the files that were dropped together. */
export async function sortOut(files: File[]): Promise<Upload> {
  const roles = await Promise.all(files.map(roleOf));
  const having = (role?: Role) => files.filter((_, index) => roles[index] === role);
  function one(role: Role | undefined, plural: string, remedy = "Drop one at a time."): File {
    const [first, second] = having(role);
    if (second)
      throw new Error(`${first.name} and ${second.name} both look like ${plural}. ${remedy}`);
    return first;
  }
  return {
    trace: one(undefined, "traces", "Drop one, or use Open to compare two."),
    elf: one("elf", "ELF files"),
    metadata: one("metadata", "metadata"),
    models: having("model"),
  };
}
