/* Vela's debug database, for the sample model. */
#include "model/vela_database.h"
#include "base/crc32.h"
#include "fuzz.h"
#include "model/file.h"
#include "os/file.h"

static struct model *sample_model(void)
{
    static struct out file;
    struct error error;
    FUZZ_REQUIRE(file.buffer.count || file_read_all(SEEDS "/vela.tflite", 1 << 20, &file, &error));
    return model_read((const uint8_t *)file.buffer.items, file.buffer.count, "model", &error);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct error error;
    struct vela_database *database = vela_is_database(bytes, size)
                                         ? vela_database_read(bytes, size, FUZZ_INPUT_NAME, &error)
                                         : NULL;
    if (!database)
        return 0;
    struct model *model = sample_model();
    FUZZ_REQUIRE(model);
    fuzz_accepted = vela_database_apply(database, model, &error);
    if (fuzz_accepted)
        fuzz_use_model(model, crc32_update(0, bytes, size));
    model_release(model);
    vela_database_free(database);
    return 0;
}
