import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { encodeQuery } from "../backend/backend";
import type { Answer, Params, QueryName } from "../protocol";
import { backend, generation, pendingQueries, revision, showProblem, slowRevision } from "./trace";

/** Their cost does not grow with the trace, so they can follow each update of a live one. */
const CHEAP: QueryName[] = ["timeline", "minimap", "series", "memory", "log", "totals", "flame"];

export async function ask<Name extends QueryName>(
  name: Name,
  params: Params<Name>,
): Promise<Answer<Name> | undefined> {
  const askedOf = generation.peek();
  pendingQueries.value++;
  try {
    const answer = await backend.query(name, params);
    return askedOf === generation.peek() ? answer : undefined;
  } catch (error) {
    if (askedOf === generation.peek()) showProblem(error);
    return undefined;
  } finally {
    pendingQueries.value--;
  }
}

/**
 * The latest answer, kept while a newer one is on its way. One request is out at a time, and
 * parameters that were replaced in the meantime are never sent. Null parameters ask nothing.
 */
export function useQuery<Name extends QueryName>(
  name: Name,
  params: Params<Name> | null,
): Answer<Name> | undefined {
  const [answer, setAnswer] = useState<Answer<Name>>();
  const queue = useRef({ next: params, isBusy: false }).current;
  const version = (CHEAP.includes(name) ? revision : slowRevision).value;

  async function drain() {
    queue.isBusy = true;
    while (queue.next) {
      const asked = queue.next;
      queue.next = null;
      setAnswer(await ask(name, asked));
    }
    queue.isBusy = false;
  }

  useLayoutEffect(() => {
    queue.next = params;
    if (!queue.isBusy) drain();
    return () => {
      queue.next = null;
    };
  }, [params && encodeQuery(name, params), version]);

  return params ? answer : undefined;
}
