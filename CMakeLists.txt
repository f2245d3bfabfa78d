cmake_minimum_required(VERSION 3.18...3.31)
project(chiasm LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
# On Windows the C++ library is linked in, since Python does not come with it.
set(CMAKE_MSVC_RUNTIME_LIBRARY MultiThreaded)
if(CMAKE_OSX_DEPLOYMENT_TARGET AND CMAKE_OSX_DEPLOYMENT_TARGET VERSION_LESS 13.3)
  set(CMAKE_OSX_DEPLOYMENT_TARGET 13.3)  # The first macOS whose std::to_chars takes a float.
endif()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
             OPTIONAL_COMPONENTS Development.SABIModule)
if(Python_SOSABI STREQUAL "abi3t")
  # CMake picks this suffix on Python 3.15, but 3.12 to 3.14, which the wheel is also for, ignore it.
  set(Python_SOSABI abi3)
endif()
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

file(GLOB_RECURSE core CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
     base/*.cpp corpus/*.cpp grammar/*.cpp lm/*.cpp decoder/*.cpp eval/*.cpp learn/*.cpp)
set(bindings ${core} app/chiasm/native.cpp)
list(FILTER bindings INCLUDE REGEX "(bindings|examples|native)[.]cpp")
list(REMOVE_ITEM core ${bindings})

if(SKBUILD_STATE STREQUAL "editable")
  # Each file is compiled alone, so that a change is quick to build.
  nanobind_add_module(_native STABLE_ABI NOMINSIZE NOSTRIP ${core} ${bindings})
  target_precompile_headers(_native PRIVATE <algorithm> <cmath> <functional> <memory> <numeric>
                            <span> <string> <unordered_map> <vector>)
else()
  # A unity build: half of a file's time would go on headers and templates that others use too.
  foreach(unit core bindings)
    list(JOIN ${unit} "\"\n#include \"" includes)
    file(CONFIGURE OUTPUT ${unit}.cpp CONTENT "#include \"${includes}\"\n")
  endforeach()
  # The core comes first, because the linker keeps the first copy of an inline function.
  nanobind_add_module(_native STABLE_ABI NOMINSIZE NOSTRIP
                      ${PROJECT_BINARY_DIR}/core.cpp ${PROJECT_BINARY_DIR}/bindings.cpp)
  # GCC saves time if it collects no garbage below 1 GB. It would stop inlining in so large a unit.
  target_compile_options(_native PRIVATE
      "$<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=1048576;--param=inline-unit-growth=400>")
  # The bindings hold no inner loop, so they are optimised less.
  set_source_files_properties(${PROJECT_BINARY_DIR}/bindings.cpp PROPERTIES COMPILE_OPTIONS
                              $<$<CXX_COMPILER_ID:GNU>:-O1>)
endif()
get_target_property(nanobind _native LINK_LIBRARIES)
set_target_properties(${nanobind} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(_native PRIVATE Threads::Threads)
if(MSVC)
  target_compile_options(_native PRIVATE /utf-8)
else()
  # Fused multiply-adds would make scores, and so ties, differ between architectures.
  target_compile_options(_native PRIVATE -Wall -Wextra -ffp-contract=off)
endif()
if(MINGW)
  target_compile_options(_native PRIVATE -Wa,-mbig-obj)
  target_link_options(_native PRIVATE -static)
endif()

install(TARGETS _native LIBRARY DESTINATION chiasm)

set(CHIASM_SANITIZE "" CACHE STRING "Sanitisers to build with: address,undefined or thread")
if(CHIASM_SANITIZE)
  target_compile_options(_native PRIVATE -O1 -g1 -fsanitize=${CHIASM_SANITIZE} -fno-sanitize-recover=all)
  target_link_options(_native PRIVATE -fsanitize=${CHIASM_SANITIZE})
  # No sanitiser sees where an array ends inside a mapped file, but std::span does.
  target_compile_definitions(_native PRIVATE _GLIBCXX_ASSERTIONS)
endif()
