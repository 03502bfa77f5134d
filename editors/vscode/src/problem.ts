/** A button that goes with a problem. */
export type Remedy = "locate" | "trust" | "settings" | "output";

export interface Problem {
  message: string;
  remedy?: Remedy;
}

export class Failure extends Error {
  constructor(
    message: string,
    readonly remedy?: Remedy,
  ) {
    super(message);
  }
}

export const problemOf = (error: unknown): Problem => ({
  message: error instanceof Error ? error.message : String(error),
  remedy: error instanceof Failure ? error.remedy : undefined,
});
