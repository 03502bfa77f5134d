#include "unwind/architecture.h"

#include <elf.h>

#include "base/bytes.h"

/* The length of FF /2 by its ModRM and SIB bytes. */
static size_t x86_indirect_length(uint8_t modrm, uint8_t sib)
{
    unsigned mode = modrm >> 6;
    bool has_sib = mode != 3 && (modrm & 7) == 4;
    bool is_absolute = mode == 0 && ((has_sib ? sib : modrm) & 7) == 5;
    return 2 + (size_t)has_sib + (mode == 1 ? 1 : mode == 2 || is_absolute ? 4 : 0);
}

static bool x86_ends_call(const struct binary *binary, uint64_t end)
{
    enum {
        LONGEST = 7
    };
    const uint8_t *bytes = binary_bytes(binary, end - LONGEST, LONGEST);
    if (!bytes || bytes[LONGEST - 5] == 0xE8)
        return bytes != NULL;
    for (size_t length = 2; length <= LONGEST; length++) {
        const uint8_t *call = bytes + LONGEST - length;
        if (call[0] == 0xFF && (call[1] >> 3 & 7) == 2 &&
            x86_indirect_length(call[1], length > 2 ? call[2] : 0) == length)
            return true;
    }
    return false;
}

bool x86_may_have_frame(const struct binary *binary, uint64_t address)
{
    static const uint8_t endbr[] = {0xF3, 0x0F, 0x1E, 0xFA};
    static const uint8_t push_and_move[] = {0x55, 0x48, 0x89, 0xE5};
    const struct image_symbol *function = binary_function(binary, address);
    const uint8_t *start = function ? binary_bytes(binary, function->address, 8) : NULL;
    if (!start)
        return !binary_is_stub(binary, address);
    size_t skipped = memcmp(start, endbr, sizeof endbr) == 0 ? sizeof endbr : 0;
    const uint8_t *here = binary_bytes(binary, address, 1);
    return start[skipped] == push_and_move[0] &&
           address >= function->address + skipped + sizeof push_and_move && here && *here != 0xC3;
}

static bool arm64_ends_call(const struct binary *binary, uint64_t end)
{
    const uint8_t *bytes = binary_bytes(binary, end - 4, 4);
    uint32_t code = bytes ? load_u32(bytes) : 0;
    return (code & 0xFC000000) == 0x94000000 || (code & 0xFEFF0000) == 0xD63F0000;
}

/* BL and BLX, in either instruction set. */
static bool arm_ends_call(const struct binary *binary, uint64_t end)
{
    const uint8_t *bytes = binary_bytes(binary, end - 4, 4);
    uint32_t code = bytes ? load_u32(bytes) : 0;
    bool in_thumb = (code & 0xC000F800) == 0xC000F000 || (code & 0xFF870000) == 0x47800000;
    bool in_arm = (code & 0x0F000000) == 0x0B000000 || (code & 0xFE000000) == 0xFA000000 ||
                  (code & 0x0FFFFFF0) == 0x012FFF30;
    return in_thumb || (in_arm && end % 4 == 0);
}

/* JAL or JALR that links to ra, or C.JALR. */
static bool riscv_ends_call(const struct binary *binary, uint64_t end)
{
    const uint8_t *bytes = binary_bytes(binary, end - 4, 4);
    uint32_t code = bytes ? load_u32(bytes) : 0;
    return (code & 0xFF7) == 0x0E7 || (code & 0xF07F0000) == 0x90020000;
}

const struct architecture architecture_x86_64 = {
    .name = "x86-64",
    .machine = EM_X86_64,
    .word_bytes = 8,
    .register_count = 17,
    .stack_pointer = 7,
    .frame_pointer = 6,
    .link_register = NO_REGISTER,
    .saved_return = 8,
    .frame_top = 16,
    .frame_top_is_known = true,
    .ends_call = x86_ends_call,
};

const struct architecture architecture_arm64 = {
    .name = "arm64",
    .machine = EM_AARCH64,
    .word_bytes = 8,
    .register_count = 32,
    .stack_pointer = 31,
    .frame_pointer = 29,
    .link_register = 30,
    .saved_return = 8,
    .frame_top = 16,
    .signal_registers = 312,
    .signal_pc = 568,
    .ends_call = arm64_ends_call,
};

/* The frame record is GCC's, for ARM code. Its Thumb code has none. */
const struct architecture architecture_arm = {
    .name = "ARM",
    .machine = EM_ARM,
    .word_bytes = 4,
    .register_count = 16,
    .stack_pointer = 13,
    .frame_pointer = 11,
    .link_register = 14,
    .saved_frame_pointer = -4,
    .frame_top = 4,
    .frame_top_is_known = true,
    .ends_call = arm_ends_call,
};

const struct architecture architecture_riscv64 = {
    .name = "riscv64",
    .machine = EM_RISCV,
    .word_bytes = 8,
    .register_count = 32,
    .stack_pointer = 2,
    .frame_pointer = 8,
    .link_register = 1,
    .saved_frame_pointer = -16,
    .saved_return = -8,
    .frame_top_is_known = true,
    .signal_registers = 304,
    .signal_pc = 304,
    .ends_call = riscv_ends_call,
};
