/* For other RAM, link with --defsym=ram_bytes=N or --defsym=ram_start=N ahead of this script,
 * and likewise with flash_start. */
MEMORY
{
    FLASH (rx) : ORIGIN = DEFINED(flash_start) ? flash_start : 0x00000000, LENGTH = 256K
    RAM (rw) : ORIGIN = DEFINED(ram_start) ? ram_start : 0x20000000,
               LENGTH = DEFINED(ram_bytes) ? ram_bytes : 4M
}

ENTRY(reset_handler)

SECTIONS
{
    .text : {
        code_start = .;
        KEEP(*(.vectors))
        *(.text*)
        code_end = .;
    } > FLASH
    .rodata : { *(.rodata*) } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH
    .data : ALIGN(8) {
        data_start = .;
        *(.data*)
        . = ALIGN(4);
        data_end = .;
    } > RAM AT > FLASH
    .bss (NOLOAD) : {
        *(.bss* COMMON)
        . = ALIGN(4);
        bss_end = .;
    } > RAM AT > RAM
    .noinit (NOLOAD) : { *(.noinit*) } > RAM AT > RAM

    data_image = LOADADDR(.data);
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
