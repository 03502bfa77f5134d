import type { Deadlock } from "../protocol";
import { goTo } from "../state/navigate";
import { Link } from "../ui/controls";
import { duration, plural, timestamp } from "../ui/format";
import { limitOf, More } from "../ui/More";

const FIRST_DEADLOCKS = 3;
const MOST_WAITS = 8;

export function Deadlocks({ rows }: { rows: Deadlock[] }) {
  const limit = limitOf("Deadlocks", FIRST_DEADLOCKS);
  if (!rows.length) return null;
  return (
    <>
      <ul class="findings crashes" aria-label="Deadlocks">
        {rows.slice(0, limit.shown).map((row) => (
          <li>
            <b>
              Deadlock of {plural(row.threads.length, "thread")} at {timestamp(row.at_ns)}.
            </b>{" "}
            <Link onClick={() => goTo({ from: row.first_held_at_ns, to: row.at_ns })}>Show</Link>
            {row.waits.slice(0, MOST_WAITS).map((wait) => (
              <div>{wait}</div>
            ))}
            {!row.certain && (
              <div class="muted">
                Unless a wait has a timeout of over {duration(row.seen_for_ns)}.
              </div>
            )}
          </li>
        ))}
      </ul>
      <More of={rows.length} limit={limit} noun="deadlock" />
    </>
  );
}
