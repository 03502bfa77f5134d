cmake_minimum_required(VERSION 3.20)
project(anemo VERSION 0.1.0 LANGUAGES C)

option(ANEMO_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(ANEMO_TESTS "Build the tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_STANDARD 11)
add_compile_options(-Wall -Wextra -Werror -Wshadow)
if(ANEMO_SANITIZE)
  add_compile_options(-O1 -fsanitize=address,undefined,float-cast-overflow
                      -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

add_subdirectory(host)
if(ANEMO_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
