# The viewer with no server, as one file: dist/page.html, which cli/page.c embeds for reports, and
# site/index.html, which also has the examples. It follows viewer.cmake.
include(portable.sources.cmake)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS *.h ../device/include/*.h)
file(GLOB examples CONFIGURE_DEPENDS ../tests/fixtures/runtimes/*)
set(module ${PROJECT_BINARY_DIR}/wasm/host/anemo.wasm)
set(page ${copy}/dist/page.html)
set(site ${PROJECT_BINARY_DIR}/site/index.html)
find_file(WASI_LIBC_NOTICE copyright PATHS /usr/share/doc/wasi-libc NO_DEFAULT_PATH
          NO_CMAKE_FIND_ROOT_PATH REQUIRED DOC "wasi-libc's licences, which the page must carry")

# Flags from the environment are meant for the native compiler.
add_custom_command(
  OUTPUT ${module}
  COMMAND ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B wasm -G ${CMAKE_GENERATOR}
          --log-level=WARNING --toolchain ${PROJECT_SOURCE_DIR}/cmake/wasm32.cmake
          -DCMAKE_C_FLAGS= -DCMAKE_EXE_LINKER_FLAGS=
  COMMAND ${CMAKE_COMMAND} --build wasm
  COMMAND ${CMAKE_COMMAND} -E touch ${module}
  DEPENDS ${portable_sources} ${headers} portable.cmake portable.imports
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR}
  COMMENT "Compiling to WebAssembly"
  VERBATIM)
add_custom_command(
  OUTPUT ${page} ${site}
  COMMAND node build.page.mjs ${module} ${WASI_LIBC_NOTICE}
          ${PROJECT_SOURCE_DIR}/tests/fixtures/runtimes ${site}
  DEPENDS ${module} ${bundle} ${examples}
  WORKING_DIRECTORY ${copy}
  COMMENT "Packing the viewer into one page"
  VERBATIM)
set_source_files_properties(cli/page.c PROPERTIES OBJECT_DEPENDS ${page}
                            COMPILE_DEFINITIONS VIEWER_FOLDER="${copy}/dist")

# Never built. It tells clang-tidy and editors how the module's own files compile.
file(GLOB page_sources CONFIGURE_DEPENDS wasm/*.c)
add_library(page_sources OBJECT EXCLUDE_FROM_ALL ${page_sources})
target_link_libraries(page_sources PRIVATE anemo_host)
