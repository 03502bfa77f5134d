import "./style/index.css";
import { render } from "preact";
import { httpBackend } from "./backend/http";
import { packedIn } from "./backend/packed";
import { isStandalone, StandaloneBackend } from "./backend/standalone";
import { joinEditor } from "./editor/join";
import { App } from "./shell/App";
import { acceptKeys } from "./shell/keyboard";
import { acceptDrops, openedPercent, whileOpening } from "./shell/OpenDialog";
import { connect, pendingQueries, showProblem, status } from "./state/trace";
import { resetUrlState } from "./state/url";

status.subscribe((now) => {
  document.title = now ? `${now.name} – Anemo` : "Anemo";
});
pendingQueries.subscribe((pending) => {
  document.body.dataset.pending = String(pending);
});

function startStandalone(): void {
  document.head.append(...document.body.querySelectorAll("script"));
  document.body.replaceChildren();
  const backend = new StandaloneBackend((percent) => {
    openedPercent.value = percent;
  });
  connect(backend);
  const [own] = packedIn(document, "trace");
  if (own) whileOpening(own.name, () => backend.openOwnReport()).catch(showProblem);
  else resetUrlState(); // it was that of a file which a reload has closed
}

if (isStandalone) startStandalone();
else connect(httpBackend);
joinEditor();
acceptKeys();
acceptDrops();
render(<App />, document.body);
