"""The recorder's instructions, bytes, flash and RAM on a Cortex-M3, counted in QEMU.

Usage: bench_device.py ANEMO FIRMWARE_FOLDER QEMU_COMMAND...
"""

import json
import re
import subprocess
import sys
from pathlib import Path

TICKS_PER_INSTRUCTION = 64 / 40  # -icount shift=6 against a 25 MHz timer

# An input section in the linker's map, with the padding that follows it.
SECTION = re.compile(
    r"^ (\.\S+)\s+0x\w+\s+(0x\w+) (\S+)\n(?: {16}.*\n)*(?: \*fill\*\s+0x\w+\s+(0x\w+))?", re.M
)


def measure(name: str, recorded: bool = True) -> dict[str, float]:
    """Runs one firmware, and gives its figures for each event."""
    anemo, folder, *qemu = sys.argv[1:]
    trace = Path(folder, f"{name}.ctf")
    kernel = trace.with_suffix(".elf")
    subprocess.run([*qemu, "-serial", f"file:{trace}", "-kernel", kernel], check=True, timeout=120)
    stream, _, text = trace.read_bytes().rpartition(b"\nevents=")
    events, event_ticks, drain_ticks = map(int, re.findall(rb"\d+", text))

    result = subprocess.run([anemo, "report", trace, "--json"], capture_output=True, check=True)
    report = json.loads(result.stdout)
    arrived = 2 * sum(span["count"] for span in report["spans"])
    if arrived != events * recorded or report["lost_events"] or report["damaged_bytes"]:
        sys.exit(f"{trace} holds {arrived} of {events} events, so its figures would mislead")
    return {
        "instructions": event_ticks / TICKS_PER_INSTRUCTION / events,
        "drain": drain_ticks / TICKS_PER_INSTRUCTION / events,
        "bytes": len(stream) / events,
    }


def linked_bytes(name: str, *kinds: str) -> int:
    """What the linker kept of any library, which is the recorder and whatever it needs."""
    text = Path(sys.argv[2], f"{name}.map").read_text().partition("Linker script and memory map")[2]
    return sum(
        int(size, 16) + int(padding or "0", 16)
        for section, size, origin, padding in SECTION.findall(text)
        if ".a(" in origin and section.startswith(kinds) and section != ".bss.anemo_packets"
    )


def main() -> None:
    scopes, layers = measure("bench-scopes"), measure("bench-layers")
    flash = (".text", ".rodata", ".data", ".ARM.exidx")
    print(f"scope_instructions {scopes['instructions']:.2f}")
    print(f"scope_bytes {scopes['bytes']:.3f}")
    print(f"function_instructions {measure('bench-functions')['instructions']:.2f}")
    print(f"layer_instructions {layers['instructions']:.2f}")
    print(f"layer_bytes {layers['bytes']:.3f}")
    print(f"disabled_instructions {measure('bench-disabled', recorded=False)['instructions']:.2f}")
    print(f"core_flash {linked_bytes('bench-scopes', *flash)}")
    print(f"core_ram {linked_bytes('bench-scopes', '.data', '.bss')}")
    print(f"drain_instructions {scopes['drain']:.2f}")
    print(f"full_flash {linked_bytes('bench-full', *flash)}")


if __name__ == "__main__":
    main()
