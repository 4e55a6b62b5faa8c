# launchfit's CMake functions, as printed by `launchfit cmake`. They need CMake 3.10, and work with
# the CUDA language and with FindCUDA. LAUNCHFIT_EXECUTABLE is the program, found on the PATH.
#
# launchfit_generate(<target> [CONFIG <file>] [DEVICES <device>...] [CUDA <version>]
#                    [NAMESPACE <namespace>] [MEASUREMENTS <file>...] [STRICT] [NO_FIND]
#                    [OPTIONS <nvcc flag>...])
#
#   Generates launch_config.h for the target's kernels, and adds its folder to the include path.
#   Call it after the target's sources, libraries and CUDA properties are set. The CUDA sources are
#   compiled twice: first against stand-in headers, to learn their resource usage. The picks are
#   checked against the final binary, since they can change that usage.
#
#   CONFIG defaults to launchfit.toml in the current source folder. DEVICES defaults to the config's,
#   and then to the target's architectures. OPTIONS repeats those given to FindCUDA's cuda_add_*.
#
# launchfit_check(<target> [CONFIG <file>] [DEVICES <device>...] [CUDA <version>]
#                 [LAUNCHES <file>] [PICKS_OF <target>] [STRICT] [NO_FIND])
#
#   Fails the build, with the fix, if the linked target would not load on a device or a launch would
#   fail there. The launches are those of LAUNCHES or else of the target's host code, and the generated
#   picks or else the config's exact blocks. NO_FIND leaves the host code unread. PICKS_OF names a
#   library, linked into the target, that launchfit_generate was called on.

cmake_policy(PUSH)
cmake_policy(VERSION 3.10)

find_program(LAUNCHFIT_EXECUTABLE launchfit)
if(NOT LAUNCHFIT_EXECUTABLE)
  message(FATAL_ERROR "launchfit is not on the PATH; set LAUNCHFIT_EXECUTABLE")
endif()

# Turns the caller's parsed arguments into flags. Also gives the files that the result depends on.
function(_launchfit_flags caller flags_variable depends_variable)
  if(ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${caller}: unknown arguments: ${ARG_UNPARSED_ARGUMENTS}")
  endif()
  set(flags --quiet)
  set(depends "${LAUNCHFIT_EXECUTABLE}")
  if(ARG_CONFIG)
    get_filename_component(config "${ARG_CONFIG}" ABSOLUTE)
    list(APPEND flags "--config=${config}")
    list(APPEND depends "${config}")
  endif()
  foreach(device IN LISTS ARG_DEVICES)
    if(device MATCHES "\\.(toml|txt)$")
      get_filename_component(device "${device}" ABSOLUTE)
      list(APPEND depends "${device}")
    endif()
    list(APPEND flags "--device=${device}")
  endforeach()
  if(ARG_CUDA)
    list(APPEND flags "--cuda=${ARG_CUDA}")
  endif()
  set(${flags_variable} "${flags}" PARENT_SCOPE)
  set(${depends_variable} "${depends}" PARENT_SCOPE)
endfunction()

function(_launchfit_cuda_sources target variable)
  get_target_property(sources ${target} SOURCES)
  get_target_property(source_dir ${target} SOURCE_DIR)
  set(found)
  foreach(source IN LISTS sources)
    if(source MATCHES "\\$<")
      if(source MATCHES "\\.cu>")
        list(APPEND found "${source}")
      endif()
      continue()
    endif()
    get_source_file_property(language "${source}" LANGUAGE)
    if(source MATCHES "\\.cu$" OR language STREQUAL "CUDA")
      get_filename_component(path "${source}" ABSOLUTE BASE_DIR "${source_dir}")
      get_source_file_property(generated "${source}" GENERATED)
      if(generated)
        get_source_file_property(path "${source}" LOCATION)
      endif()
      list(APPEND found "${path}")
    endif()
  endforeach()
  if(NOT found)
    message(FATAL_ERROR "launchfit_generate: ${target} has no CUDA sources")
  endif()
  set(${variable} "${found}" PARENT_SCOPE)
endfunction()

# Adds a static library that compiles the target's CUDA sources against the headers in dir/bootstrap.
function(_launchfit_add_probe probe target dir)
  _launchfit_cuda_sources(${target} sources)
  get_target_property(all_sources ${target} SOURCES)
  if(COMMAND cuda_add_library AND all_sources MATCHES "_generated_")
    # FindCUDA ties its commands to the source files, so the probe needs files of its own.
    set(wrappers)
    foreach(source IN LISTS sources)
      list(LENGTH wrappers index)
      file(WRITE "${dir}/source.tmp" "#include \"${source}\"\n")
      configure_file("${dir}/source.tmp" "${dir}/probe${index}.cu" COPYONLY)
      list(APPEND wrappers "${dir}/probe${index}.cu")
    endforeach()
    cuda_add_library(${probe} ${wrappers} STATIC EXCLUDE_FROM_ALL OPTIONS ${ARG_OPTIONS})
    set_target_properties(${probe} PROPERTIES LINKER_LANGUAGE CXX)
  else()
    add_library(${probe} STATIC EXCLUDE_FROM_ALL ${sources})
    foreach(property COMPILE_FEATURES COMPILE_FLAGS CUDA_ARCHITECTURES CUDA_EXTENSIONS CUDA_SEPARABLE_COMPILATION CUDA_STANDARD
                     INTERPROCEDURAL_OPTIMIZATION LINK_LIBRARIES POSITION_INDEPENDENT_CODE)
      get_property(value TARGET ${target} PROPERTY ${property})
      if(NOT "${value}" STREQUAL "")
        set_property(TARGET ${probe} PROPERTY ${property} "${value}")
      endif()
    endforeach()
    # Only the device link gives the resource usage of separately compiled code.
    get_target_property(separable ${target} CUDA_SEPARABLE_COMPILATION)
    if(separable)
      set_property(TARGET ${probe} PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS ON)
    endif()
  endif()
  set_target_properties(${probe} PROPERTIES
    INCLUDE_DIRECTORIES "${dir}/bootstrap;$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>"
    COMPILE_DEFINITIONS "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>"
    COMPILE_OPTIONS "$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>"
    ARCHIVE_OUTPUT_DIRECTORY "${dir}")
  get_target_property(dependencies ${target} MANUALLY_ADDED_DEPENDENCIES)
  if(dependencies)
    add_dependencies(${probe} ${dependencies})
  endif()
endfunction()

# Gives the target's architectures as `launchfit --built-for` reads them.
function(_launchfit_built_for target variable)
  get_property(architectures TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
  get_property(options TARGET ${target} PROPERTY COMPILE_OPTIONS)
  set(text "${CMAKE_CUDA_FLAGS} ${CUDA_NVCC_FLAGS} ${ARG_OPTIONS} ${options}")
  if(architectures AND CMAKE_CUDA_COMPILER_LOADED AND NOT CMAKE_VERSION VERSION_LESS 3.18)
    set(text "CUDA_ARCHITECTURES=${architectures}")
  elseif(NOT text MATCHES "arch")
    set(text "nvcc default.cu")
  endif()
  string(REPLACE ";" " " text "${text}")
  set(${variable} "${text}" PARENT_SCOPE)
endfunction()

function(launchfit_generate target)
  cmake_parse_arguments(ARG "STRICT;NO_FIND" "CONFIG;CUDA;NAMESPACE" "DEVICES;MEASUREMENTS;OPTIONS" ${ARGN})
  if(NOT ARG_CONFIG)
    set(ARG_CONFIG launchfit.toml)
  endif()
  _launchfit_flags(launchfit_generate flags depends)
  set(dir "${CMAKE_CURRENT_BINARY_DIR}/launchfit/${target}")
  set(tune "${LAUNCHFIT_EXECUTABLE}" tune ${flags} "--namespace=${ARG_NAMESPACE}")

  _launchfit_built_for(${target} built_for)
  execute_process(COMMAND ${tune} --bootstrap "--built-for=${built_for}" "--out=${dir}/bootstrap" --json
                  RESULT_VARIABLE failed OUTPUT_VARIABLE picks ERROR_VARIABLE errors)
  if(failed)
    message(FATAL_ERROR "launchfit_generate(${target}):\n${errors}")
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${depends})
  _launchfit_add_probe(${target}_launchfit_probe ${target} "${dir}")

  # Ninja must know every header, to rebuild their users in the run that changes them.
  set(outputs "${dir}/include/launch_config.h" "${dir}/include/launch_config.toml")
  string(REGEX MATCHALL "\"arch\":\"sm_[0-9]+\"" architectures "${picks}")
  foreach(architecture IN LISTS architectures)
    string(REGEX REPLACE "[^0-9]" "" number "${architecture}")
    list(APPEND outputs "${dir}/include/launch_config_sm${number}.h")
  endforeach()
  list(REMOVE_DUPLICATES outputs)
  # The header of an architecture that is no longer built must not be found.
  file(GLOB earlier RELATIVE "${dir}/bootstrap" "${dir}/bootstrap/launch_config_sm*.h")
  foreach(name IN LISTS earlier)
    if(NOT "${dir}/include/${name}" IN_LIST outputs)
      file(REMOVE "${dir}/bootstrap/${name}" "${dir}/include/${name}")
    endif()
  endforeach()
  get_filename_component(config "${ARG_CONFIG}" ABSOLUTE)
  get_filename_component(config_dir "${config}" DIRECTORY)
  if(NOT ARG_MEASUREMENTS)
    file(GLOB ARG_MEASUREMENTS "${config_dir}/launchfit-measurements.toml")
  endif()
  foreach(measurements IN LISTS ARG_MEASUREMENTS)
    get_filename_component(measurements "${measurements}" ABSOLUTE)
    list(APPEND tune "--measurements=${measurements}")
    list(APPEND depends "${measurements}")
  endforeach()
  if(ARG_STRICT)
    list(APPEND tune --strict)
  endif()
  # Make does not notice a changed command by itself.
  file(WRITE "${dir}/command.tmp" "${tune}\n")
  configure_file("${dir}/command.tmp" "${dir}/command.txt" COPYONLY)
  add_custom_command(
    OUTPUT "${dir}/tuned.stamp"
    BYPRODUCTS ${outputs}
    COMMAND ${tune} --format=header,toml "--out=${dir}/include" "$<TARGET_FILE:${target}_launchfit_probe>"
    COMMAND "${CMAKE_COMMAND}" -E touch "${dir}/tuned.stamp"
    DEPENDS ${target}_launchfit_probe ${depends} "${dir}/command.txt"
    COMMENT "Tuning the launches of ${target}"
    VERBATIM)
  add_custom_target(${target}_launchfit DEPENDS "${dir}/tuned.stamp")
  add_dependencies(${target} ${target}_launchfit)
  file(MAKE_DIRECTORY "${dir}/include")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${dir}/include>")

  set_target_properties(${target} PROPERTIES
    LAUNCHFIT_PICKS "${dir}/include/launch_config.toml" LAUNCHFIT_CONFIG "${config}"
    LAUNCHFIT_DEVICES "${ARG_DEVICES}" LAUNCHFIT_CUDA "${ARG_CUDA}" LAUNCHFIT_NO_FIND "${ARG_NO_FIND}")
  set(strict)
  if(ARG_STRICT)
    set(strict STRICT)
  endif()
  launchfit_check(${target} ${strict})
endfunction()

function(launchfit_check target)
  cmake_parse_arguments(ARG "STRICT;NO_FIND" "CONFIG;CUDA;LAUNCHES;PICKS_OF" "DEVICES" ${ARGN})
  if(NOT ARG_PICKS_OF)
    set(ARG_PICKS_OF ${target})
  endif()
  foreach(setting CONFIG CUDA DEVICES NO_FIND PICKS)
    if(NOT ARG_${setting})
      get_property(ARG_${setting} TARGET ${ARG_PICKS_OF} PROPERTY LAUNCHFIT_${setting})
    endif()
  endforeach()
  if(NOT ARG_CONFIG AND EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/launchfit.toml")
    set(ARG_CONFIG launchfit.toml)
  endif()
  _launchfit_flags(launchfit_check flags depends)
  if(ARG_PICKS)
    list(APPEND flags "--picks=${ARG_PICKS}")
  endif()
  if(ARG_LAUNCHES)
    get_filename_component(launches "${ARG_LAUNCHES}" ABSOLUTE)
    list(APPEND flags "--launches=${launches}")
    list(APPEND depends "${launches}")
  endif()
  if(ARG_CONFIG AND ARG_LAUNCHES AND NOT ARG_PICKS)
    list(APPEND flags --exact)
  endif()
  if(ARG_STRICT)
    list(APPEND flags --strict)
  endif()
  if(ARG_NO_FIND)
    list(APPEND flags --no-find)
  endif()

  get_property(checks TARGET ${target} PROPERTY LAUNCHFIT_CHECKS)
  string(SHA1 check "${flags}")
  if(check IN_LIST checks)
    return()
  endif()
  set_property(TARGET ${target} APPEND PROPERTY LAUNCHFIT_CHECKS ${check})
  get_target_property(type ${target} TYPE)
  set(code "$<TARGET_FILE:${target}>")
  if(type STREQUAL "OBJECT_LIBRARY")
    set(code "$<TARGET_OBJECTS:${target}>")
  else()
    # A build tool reruns a link step that failed, so a failure stays until it is fixed.
    set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${depends})
    add_custom_command(TARGET ${target} POST_BUILD COMMAND "${LAUNCHFIT_EXECUTABLE}" check ${flags} "${code}" VERBATIM)
  endif()
  # These have no link step that a changed config or launch list would rerun.
  if(type MATCHES "^(STATIC|OBJECT)_LIBRARY$")
    string(SUBSTRING ${check} 0 8 name)
    set(name ${target}_launchfit_check_${name})
    add_custom_command(
      OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/${name}.stamp"
      COMMAND "${LAUNCHFIT_EXECUTABLE}" check ${flags} "${code}"
      COMMAND "${CMAKE_COMMAND}" -E touch "${CMAKE_CURRENT_BINARY_DIR}/${name}.stamp"
      DEPENDS ${target} "${code}" ${depends}
      COMMENT "Checking the launches of ${target}"
      COMMAND_EXPAND_LISTS VERBATIM)
    add_custom_target(${name} ALL DEPENDS "${CMAKE_CURRENT_BINARY_DIR}/${name}.stamp")
  endif()
endfunction()

cmake_policy(POP)
