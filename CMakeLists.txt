cmake_minimum_required(VERSION 3.18...3.31)
project(chiasm LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
             OPTIONAL_COMPONENTS Development.SABIModule)
if(Python_SOSABI STREQUAL "abi3t")
  # CMake picks this suffix on Python 3.15, but 3.12 to 3.14, which the wheel is also for, ignore it.
  set(Python_SOSABI abi3)
endif()
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
     base/*.cpp corpus/*.cpp grammar/*.cpp lm/*.cpp decoder/*.cpp eval/*.cpp learn/*.cpp)
nanobind_add_module(_native STABLE_ABI NOMINSIZE NOSTRIP app/chiasm/native.cpp ${sources})
target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR})
# Most of the time to compile a file would go on these.
target_precompile_headers(_native PRIVATE <algorithm> <cmath> <functional> <memory> <numeric>
                          <span> <string> <unordered_map> <vector>)
target_link_libraries(_native PRIVATE Threads::Threads)
if(NOT MSVC)
  # Fused multiply-adds would make scores, and so ties, differ between architectures.
  target_compile_options(_native PRIVATE -Wall -Wextra -ffp-contract=off)
endif()

install(TARGETS _native LIBRARY DESTINATION chiasm)

set(CHIASM_SANITIZE "" CACHE STRING "Sanitisers to build with: address,undefined or thread")
if(CHIASM_SANITIZE)
  target_compile_options(_native PRIVATE -O1 -g1 -fsanitize=${CHIASM_SANITIZE} -fno-sanitize-recover=all)
  target_link_options(_native PRIVATE -fsanitize=${CHIASM_SANITIZE})
  # No sanitiser sees where an array ends inside a mapped file, but std::span does.
  target_compile_definitions(_native PRIVATE _GLIBCXX_ASSERTIONS)
endif()
