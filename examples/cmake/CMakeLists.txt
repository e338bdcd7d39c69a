# Compiles kernels to SPIR-V, again whenever they or their headers change:
#   cmake -G Ninja -S examples/cmake -B build && cmake --build build
cmake_minimum_required(VERSION 3.20)
project(kernels NONE)

find_program(OXCL oxcl HINTS "${PROJECT_SOURCE_DIR}/../../target/release" REQUIRED)

# add_kernel(NAME [FLAG]...) builds NAME.spv from NAME.cl.
function(add_kernel name)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/${name}.cl")
  set(module "${CMAKE_CURRENT_BINARY_DIR}/${name}.spv")
  add_custom_command(
    OUTPUT "${module}"
    COMMAND "${OXCL}" ${ARGN} -c "${source}" -o "${module}" -MD -MF "${module}.d"
    DEPENDS "${source}"
    DEPFILE "${module}.d"
    COMMENT "Compiling ${name}.cl"
    VERBATIM)
  add_custom_target(${name} ALL DEPENDS "${module}")
endfunction()

add_kernel(blur -cl-std=CL3.0 -Wall)
