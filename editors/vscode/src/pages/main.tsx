import { render } from "preact";
import type { PageName } from "../page";
import { Capture } from "./Capture";
import { Config } from "./Config";
import { TraceNotice } from "./TraceNotice";

const PAGES = { notice: TraceNotice, capture: Capture, config: Config };
const Page = PAGES[document.body.dataset.page as PageName];

render(<Page />, document.body);
