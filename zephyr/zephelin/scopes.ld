#include <zephyr/linker/iterable_sections.h>

ITERABLE_SECTION_RAM(zpl_code_scope_conf, Z_LINK_ITERABLE_SUBALIGN)
