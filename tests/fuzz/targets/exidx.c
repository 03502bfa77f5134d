/* .ARM.exidx, and the code that is read where it does not serve. The input is an ELF's only
 * segment: a few index entries, then their tables and their functions. */
#include "fuzz.h"
#include "unwind/rule.h"

enum {
    INDEX_BYTES = 32,
    ADDRESS_STEP = 13 /* reaches calls, and both instruction sets */
};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct binary binary;
    binary_init(&binary, FUZZ_INPUT_NAME, (struct build_id){""});
    fuzz_image(&binary.image, bytes, size);
    binary.arm_index = (struct range){FUZZ_SEGMENT_ADDRESS, MIN(size, INDEX_BYTES)};
    for (uint64_t offset = 0; offset < size; offset += ADDRESS_STEP) {
        struct saved_register saved[MAX_REGISTERS];
        struct rule rule = {.saved = saved};
        rule_from_arm_index(&rule, &binary, FUZZ_SEGMENT_ADDRESS + offset);
        fuzz_accepted |= rule.kind == RULE_CHECKED;
        rule_clear(&rule);
        rule_from_arm_code(&rule, &binary, FUZZ_SEGMENT_ADDRESS + offset);
        FUZZ_REQUIRE(rule.count <= MAX_REGISTERS);
    }
    binary_free(&binary);
    return 0;
}
