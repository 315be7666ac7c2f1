# Defines the target Tessera::Tessera, and Tessera_PLUGIN as the path of the plugin.
# The package is not found if an enabled language has a compiler that cannot load the plugin.

foreach(_tessera_language IN ITEMS C CXX Fortran)
  set(_tessera_compiler
      "${CMAKE_${_tessera_language}_COMPILER_ID} ${CMAKE_${_tessera_language}_COMPILER_VERSION}")
  if(CMAKE_${_tessera_language}_COMPILER_LOADED
     AND NOT _tessera_compiler MATCHES "^(Clang|LLVMFlang) 22\\.")
    set(Tessera_FOUND FALSE)
    set(Tessera_NOT_FOUND_MESSAGE
        "Tessera is built for LLVM 22, but the ${_tessera_language} compiler is ${_tessera_compiler}")
    return()
  endif()
endforeach()

get_filename_component(Tessera_PLUGIN "${CMAKE_CURRENT_LIST_DIR}/../../libtessera.so" ABSOLUTE)

if(NOT TARGET Tessera::Tessera)
  add_library(Tessera::Tessera INTERFACE IMPORTED)
  target_compile_options(Tessera::Tessera INTERFACE
                         "$<$<COMPILE_LANGUAGE:C,CXX,Fortran>:-fpass-plugin=${Tessera_PLUGIN}>")
endif()
