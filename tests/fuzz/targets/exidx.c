/* .ARM.exidx. The input is an ELF's only segment: a few index entries, then their tables. */
#include <libelf.h>

#include "fuzz.h"
#include "unwind/rule.h"

enum {
    SEGMENT_ADDRESS = 0x1000,
    INDEX_BYTES = 32,
    FUNCTION_BYTES = 0x100
};

static char *wrap_in_elf(const uint8_t *bytes, size_t size, size_t *file_size)
{
    struct {
        Elf32_Ehdr file;
        Elf32_Phdr segment;
    } head = {
        {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS32, ELFDATA2LSB, EV_CURRENT},
         .e_machine = EM_ARM,
         .e_phoff = sizeof(Elf32_Ehdr),
         .e_phentsize = sizeof(Elf32_Phdr),
         .e_phnum = 1},
        {.p_type = PT_LOAD,
         .p_offset = sizeof head,
         .p_vaddr = SEGMENT_ADDRESS,
         .p_filesz = (Elf32_Word)size,
         .p_memsz = (Elf32_Word)size},
    };
    *file_size = sizeof head + size;
    char *file = malloc(*file_size);
    if (!file)
        abort();
    memcpy(file, &head, sizeof head);
    memcpy(file + sizeof head, bytes, size);
    return file;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct binary binary;
    size_t file_size;
    binary_init(&binary, "input", (struct build_id){""});
    elf_version(EV_CURRENT);
    binary.image.copy = wrap_in_elf(bytes, size, &file_size);
    binary.image.elf = elf_memory(binary.image.copy, file_size);
    binary.arm_index = (struct range){SEGMENT_ADDRESS, MIN(size, INDEX_BYTES)};
    fuzz_require(!size || binary_bytes(&binary, SEGMENT_ADDRESS, size));
    for (uint64_t address = 0; address < SEGMENT_ADDRESS; address += FUNCTION_BYTES) {
        struct saved_register saved[MAX_REGISTERS];
        struct rule rule = {.saved = saved};
        rule_from_arm_index(&rule, &binary, address);
    }
    binary_free(&binary);
    return 0;
}
