import type { Leg } from "../../protocol";
import { revealRound } from "../../state/navigate";
import { useQuery } from "../../state/query";
import { siteName, threadName } from "../../state/trace";
import { Bar, Button, Facts } from "../../ui/controls";
import { duration, timestamp } from "../../ui/format";
import { Table } from "../../ui/Table";
import { Heading } from "./parts";

const holderOf = (leg: Leg) =>
  leg.interrupt === null ? threadName(leg.thread) : siteName(leg.interrupt);

export function Round({ task, time }: { task: number; time: number }) {
  const round = useQuery("round", { task, time });
  if (!round) return null;
  const { previous_ns, next_ns, deadline_ns, response_ns, verdict } = round;
  const isFlow = round.kind === "flow";
  return (
    <>
      <Heading
        name={isFlow ? `${round.name} #${round.id}` : round.name}
        note={isFlow ? "flow" : `one round of this ${round.kind}`}
      />
      <Bar>
        <Button
          aria-label="Previous round"
          disabled={previous_ns === null}
          onClick={() => revealRound(task, previous_ns ?? time)}
        >
          ‹
        </Button>
        <Button
          aria-label="Next round"
          disabled={next_ns === null}
          onClick={() => revealRound(task, next_ns ?? time)}
        >
          ›
        </Button>
        <Button onClick={() => revealRound(task, time)}>Zoom</Button>
      </Bar>
      <Facts
        facts={[
          [isFlow ? "Began" : "Due", timestamp(round.at_ns)],
          [round.ended ? "Took" : "No end after", duration(response_ns)],
          ["Deadline", deadline_ns !== null && duration(deadline_ns)],
          ["Verdict", <span class={verdict === "in time" ? "" : "warns"}>{verdict}</span>],
        ]}
      />
      {round.parts.length > 0 && (
        <Table
          label="Where its time went"
          rows={round.parts}
          limit={8}
          columns={[
            {
              title: round.estimated ? "Where its time went, roughly" : "Where its time went",
              help: round.estimated
                ? "Some of it is shared out from the target's totals"
                : undefined,
              value: (part) => part.name,
              alarm: (part) => (part.is_cause ? "cause" : null),
            },
            {
              title: "Usual",
              help: "In a round with the median response",
              value: (part) => part.usual_ns,
              format: duration,
            },
            {
              title: "Time",
              value: (part) => part.ns,
              format: duration,
              share: (part) => part.ns / response_ns,
            },
          ]}
        />
      )}
      {isFlow && round.legs.length > 0 && (
        <Table
          label="Hand-overs"
          rows={round.legs}
          limit={8}
          columns={[
            { title: "Passed through", value: holderOf },
            { title: "After", value: (leg) => leg.start_ns - round.at_ns, format: duration },
            { title: "For", value: (leg) => leg.end_ns - leg.start_ns, format: duration },
          ]}
        />
      )}
    </>
  );
}
