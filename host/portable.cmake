# The module for the page that has no server. portable.imports lists what the page supplies.
include(portable.sources.cmake)
add_library(portable OBJECT ${portable_sources})
target_include_directories(portable PRIVATE . ../device/include)
target_compile_definitions(portable PRIVATE _GNU_SOURCE ANEMO_VERSION="${PROJECT_VERSION}")
target_compile_options(portable PRIVATE -O2 -mbulk-memory -fvisibility=hidden)
target_link_options(portable INTERFACE -mexec-model=reactor -Wl,--strip-all
                    -Wl,--allow-undefined-file=${CMAKE_CURRENT_SOURCE_DIR}/portable.imports)

# With the stack first, its overflow traps and overwrites nothing.
add_executable(anemo.wasm)
target_link_libraries(anemo.wasm PRIVATE portable)
target_link_options(anemo.wasm PRIVATE -Wl,--export-dynamic,--export=malloc,--export=free
                    -Wl,--stack-first,-z,stack-size=8388608)

# Here every function is kept, so the link fails if any reaches outside the set and the C library.
add_executable(whole.wasm)
target_link_libraries(whole.wasm PRIVATE portable)
target_link_options(whole.wasm PRIVATE -Wl,--export-all)
