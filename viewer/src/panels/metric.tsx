import { urlChoice } from "../state/url";
import { Choice } from "../ui/controls";

export const metric = urlChoice("metric", ["cpu", "wall"]);

export const MetricChoice = () => (
  <Choice label="Time" state={metric} options={{ cpu: "Cpu", wall: "Wall" }} />
);
