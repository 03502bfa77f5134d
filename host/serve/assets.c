#include "serve/assets.h"

EMBED(viewer_html, "index.html");
EMBED(viewer_js, "viewer.js");
EMBED(viewer_css, "viewer.css");
