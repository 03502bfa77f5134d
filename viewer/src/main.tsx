import "./style/index.css";
import { render } from "preact";
import { httpBackend } from "./backend/http";
import { App } from "./shell/App";
import { acceptKeys } from "./shell/keyboard";
import { acceptDrops } from "./shell/OpenDialog";

import { connect, pendingQueries, status } from "./state/trace";

status.subscribe((now) => {
  document.title = now ? `${now.name} – Anemo` : "Anemo";
});
pendingQueries.subscribe((pending) => {
  document.body.dataset.pending = String(pending);
});

connect(httpBackend);
acceptKeys();
acceptDrops();
render(<App />, document.body);
