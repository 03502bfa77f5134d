#include "cli/page.h"

#include "serve/assets.h"

EMBED(page_html, "page.html");
