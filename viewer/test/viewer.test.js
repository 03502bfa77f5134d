// One file imports all the tests, so that they share one browser and one run of the demo.
import "./figures.js";
import "./timeline.js";
import "./links.js";
import "./overview.js";
import "./arena.js";
import "./seen.js";
import "./messages.js";
import "./shell.js";
import "./standalone.js";
import "./live.js";
import "./profile.js";
import "./instructions.js";
import "./mixed.js";
import "./npu.js";
import "./code.js";
import "./compare.js";
import "./kernels.js";
