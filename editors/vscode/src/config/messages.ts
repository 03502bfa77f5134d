import type { Problem } from "../problem";

export interface Setting {
  name: string;
  kind: "switch" | "choice" | "text";
  group: string;
  title: string;
  help: string;
  default: string | null;
  choices: { value: string; title: string }[];
  needs: { name: string; value: string | null } | null;
}

export interface Description {
  max_cores: number;
  settings: Setting[];
}

/** By the name of a setting. A core's own name is under `core`. */
export type Values = Record<string, string | boolean | undefined>;

export interface Draft {
  folder: string;
  cores: Values[];
}

export interface Plan {
  name: string | null;
  ram_bytes: number;
  parts: { name: string; ram_bytes: number }[];
  files: { name: string; text: string }[];
  build_command: string;
}

export interface Answer {
  cores?: Plan[];
  error?: string;
  setting?: string | null;
  core?: number | null;
}

/** Each message to the form has some of these. */
export interface Sheet {
  description: Description;
  draft: Partial<Draft>;
  applications: string[];
  answer: Answer;
  isWritten: boolean;
  problem: Problem | null;
}

export type FromSheet =
  | { type: "preview" | "write"; draft: Draft }
  | { type: "browse" }
  | { type: "open"; name: string }
  | { type: "copy"; text: string };

export const applies = ({ needs }: Setting, values: Values) =>
  !needs || values[needs.name] === (needs.value ?? true);
