# The part of the host library that uses no OS service and no native-only library. Every function
# is exported, so the link fails if any of them reaches outside this set and the C library.
# portable.imports lists what the page must supply: a JSON parser, in place of yajl.
file(GLOB_RECURSE portable_sources CONFIGURE_DEPENDS
     base/*.c trace/*.c analysis/*.c report/*.c query/*.c model/*.c
     import/import.c import/anemo/*.c import/ctf/*.c import/tef/*.c import/text/*.c
     import/zephyr/*.c import/json/tree.c import/model/*.c)
add_executable(anemo.wasm ${portable_sources})
target_include_directories(anemo.wasm PRIVATE . ../device/include)
target_compile_definitions(anemo.wasm PRIVATE _GNU_SOURCE ANEMO_VERSION="${PROJECT_VERSION}")
target_link_options(anemo.wasm PRIVATE -mexec-model=reactor -Wl,--export-all
                    -Wl,--allow-undefined-file=${CMAKE_CURRENT_SOURCE_DIR}/portable.imports)
