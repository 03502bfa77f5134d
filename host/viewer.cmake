# Bundles viewer/ for serve/assets.c to embed. It works on a copy, so that each build folder has
# its own packages, and only those that the bundle needs.
set(viewer ${PROJECT_SOURCE_DIR}/viewer)
set(copy ${PROJECT_BINARY_DIR}/viewer)
set(packages ${viewer}/package.json ${viewer}/package-lock.json)
set(bundle ${copy}/dist/index.html ${copy}/dist/viewer.js ${copy}/dist/viewer.css
           ${copy}/dist/worker.js ${copy}/dist/licences.txt)
file(GLOB settings CONFIGURE_DEPENDS ${viewer}/build.* ${viewer}/tsconfig.json)
file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS ${viewer}/src/*)
file(MAKE_DIRECTORY ${copy})
find_program(NPM npm REQUIRED)

add_custom_command(
  OUTPUT ${copy}/installed
  COMMAND ${CMAKE_COMMAND} -E copy ${packages} .
  COMMAND ${NPM} ci --omit=dev --no-audit --no-fund --no-update-notifier --loglevel=error
  COMMAND ${CMAKE_COMMAND} -E touch installed
  DEPENDS ${packages}
  WORKING_DIRECTORY ${copy}
  COMMENT "Installing the viewer's packages"
  VERBATIM)
add_custom_command(
  OUTPUT ${bundle}
  COMMAND ${CMAKE_COMMAND} -E rm -rf src
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${viewer}/src src
  COMMAND ${CMAKE_COMMAND} -E copy ${settings} .
  COMMAND ${NPM} run --silent --no-update-notifier build
  DEPENDS ${copy}/installed ${settings} ${viewer_sources}
  WORKING_DIRECTORY ${copy}
  COMMENT "Bundling the viewer"
  VERBATIM)
set_source_files_properties(serve/assets.c PROPERTIES OBJECT_DEPENDS "${bundle}"
                            COMPILE_DEFINITIONS VIEWER_FOLDER="${copy}/dist")
