import type { Problem } from "../problem";

/** What a trace's tab shows until it has the viewer. */
export interface Notice {
  name: string;
  /** With none, the trace is being read. */
  problem?: Problem;
  /** The options that the settings and the workspace gave. */
  options: string[];
}

export interface FromNotice {
  type: "retry";
}
