/* The Arm MPS2 board with the AN386 image, a Cortex-M4F, as QEMU emulates it. For another board, define these
   symbols with --defsym before this script. */
MEMORY {
    FLASH (rx) : ORIGIN = DEFINED(flash_origin) ? flash_origin : 0x00000000, LENGTH = 4M
    RAM (rwx) : ORIGIN = DEFINED(ram_origin) ? ram_origin : 0x20000000, LENGTH = DEFINED(ram_bytes) ? ram_bytes : 4M
}

ENTRY(on_reset)

SECTIONS {
    .text : {
        LONG(stack_end)
        KEEP(*(.vectors))
        *(.text* .rodata*)
        . = ALIGN(4);
        constructors_begin = .;
        KEEP(*(SORT(.init_array.*) .init_array))
        constructors_end = .;
    } > FLASH

    .ARM.exidx : { *(.ARM.exidx*) } > FLASH

    .data : ALIGN(8) {
        data_begin = .;
        *(.data*)
        data_end = .;
    } > RAM AT > FLASH
    data_image = LOADADDR(.data);

    .bss (NOLOAD) : ALIGN(8) {
        bss_begin = .;
        *(.bss* COMMON)
        . = ALIGN(8);
        bss_end = .;
    } > RAM

    /* The C library's heap, in an image that has one, starts here and grows towards the stack. */
    end = bss_end;
    stack_end = ORIGIN(RAM) + LENGTH(RAM);
    stack_begin = stack_end - 64K;
}
