/* The text form of Anemo's stream. */
#include "import/anemo/text.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    fuzz_import(&import_anemo_text, NULL, bytes, size);
    return 0;
}
