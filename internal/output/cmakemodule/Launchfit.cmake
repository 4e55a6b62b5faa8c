# launchfit's CMake functions, as printed by `launchfit cmake`. They need CMake 3.10, and work with
# the CUDA language and with FindCUDA. LAUNCHFIT_EXECUTABLE is the program, found on the PATH.
#
# launchfit_generate(<target> [CONFIG <file>] [DEVICES <device>...] [CUDA <version>]
#                    [NAMESPACE <namespace>] [MEASUREMENTS <file>...] [STRICT] [NO_FIND]
#                    [OPTIONS <nvcc flag>...])
#
#   Generates launch_config.h for the target's kernels, and adds its folder to the include path.
#   Call it in the folder that creates the target. The CUDA sources are compiled twice: first against
#   stand-in headers, to learn their resource usage. The picks are checked against the final binary,
#   since they can change that usage. A rule's own source is compiled with the target's nvcc and flags.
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
#
# How it works. launchfit_generate(app) puts these before app:
#
#   app_launchfit_probe   compiles app's CUDA sources against the stand-in headers
#   app_launchfit_watch   notices when a file that launchfit reads changes, appears or goes
#   app_launchfit         runs `launchfit tune` on the probe, and writes the real headers
#
# A target's properties do not tell all of its flags: SYSTEM PRIVATE folders, for one, cannot be read
# back. So the probe only decides what is compiled and when. Its launcher looks up the command
# that CMake generated for the same source of app, in compile_commands.json, and runs that.

# This comes before cmake_policy, so that the probe has the project's policies, as its target does.
function(_launchfit_add_empty_target name type)
  if(type STREQUAL "EXECUTABLE")
    add_executable(${name} EXCLUDE_FROM_ALL "")
  else()
    add_library(${name} ${type} EXCLUDE_FROM_ALL "")
  endif()
endfunction()

cmake_policy(PUSH)
cmake_policy(VERSION 3.10)

find_program(LAUNCHFIT_EXECUTABLE launchfit)
if(NOT LAUNCHFIT_EXECUTABLE)
  message(FATAL_ERROR "launchfit is not on the PATH; set LAUNCHFIT_EXECUTABLE")
endif()

# ---- The public functions ----

function(launchfit_generate target)
  cmake_parse_arguments(ARG "STRICT;NO_FIND" "CONFIG;CUDA;NAMESPACE" "DEVICES;MEASUREMENTS;OPTIONS" ${ARGN})
  _launchfit_check_arguments(launchfit_generate ${target})
  _launchfit_check_generate_target(${target})
  if(NOT ARG_CONFIG)
    set(ARG_CONFIG launchfit.toml)
  endif()
  _launchfit_common_flags(flags files)
  set(tune_flags ${flags})
  foreach(measurements IN LISTS ARG_MEASUREMENTS)
    get_filename_component(measurements "${measurements}" ABSOLUTE)
    list(APPEND tune_flags "--measurements=${measurements}")
    list(APPEND files "${measurements}")
  endforeach()

  set(dir "${CMAKE_CURRENT_BINARY_DIR}/launchfit/${target}")
  _launchfit_config_folder("${dir}" config_dir)
  if(config_dir STREQUAL dir)
    file(MAKE_DIRECTORY "${dir}/include")
  endif()
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${config_dir}/include>")
  set_target_properties(${target} PROPERTIES
    LAUNCHFIT_PICKS "${config_dir}/include/launch_config.toml"
    LAUNCHFIT_CONFIG "${ARG_CONFIG}"
    LAUNCHFIT_DEVICES "${ARG_DEVICES}"
    LAUNCHFIT_CUDA "${ARG_CUDA}"
    LAUNCHFIT_NO_FIND "${ARG_NO_FIND}"
    # These are for the functions that run at the end of the project.
    _LAUNCHFIT_EXECUTABLE "${LAUNCHFIT_EXECUTABLE}"
    _LAUNCHFIT_DIR "${dir}"
    _LAUNCHFIT_CONFIG_DIR "${config_dir}"
    _LAUNCHFIT_FLAGS "${flags}"
    _LAUNCHFIT_TUNE_FLAGS "${tune_flags}"
    _LAUNCHFIT_NAMESPACE "${ARG_NAMESPACE}"
    _LAUNCHFIT_STRICT "${ARG_STRICT}")

  get_target_property(sources ${target} SOURCES)
  if(COMMAND cuda_add_library AND sources MATCHES "_generated_")
    _launchfit_add_findcuda_probe(${target})
  endif()
  _launchfit_add_watch(${target}_launchfit_watch "${dir}/inputs.txt" "${files}" --tune ${tune_flags}
                       "--sources=${config_dir}/sources.txt")
  _launchfit_finish_later(${target})
  if(ARG_STRICT)
    launchfit_check(${target} STRICT)
  else()
    launchfit_check(${target})
  endif()
endfunction()

function(launchfit_check target)
  cmake_parse_arguments(ARG "STRICT;NO_FIND" "CONFIG;CUDA;LAUNCHES;PICKS_OF" "DEVICES" ${ARGN})
  _launchfit_check_arguments(launchfit_check ${target})
  _launchfit_resolve_alias(target)
  if(NOT ARG_PICKS_OF)
    set(ARG_PICKS_OF ${target})
  endif()
  foreach(setting CONFIG CUDA DEVICES NO_FIND PICKS)
    if(NOT ARG_${setting})
      get_property(ARG_${setting} TARGET ${ARG_PICKS_OF} PROPERTY LAUNCHFIT_${setting})
    endif()
  endforeach()
  _launchfit_common_flags(flags files)
  if(ARG_LAUNCHES)
    get_filename_component(launches "${ARG_LAUNCHES}" ABSOLUTE)
    list(APPEND flags "--launches=${launches}")
    list(APPEND files "${launches}")
  endif()

  set(command "${LAUNCHFIT_EXECUTABLE}" check --quiet ${flags})
  if(ARG_PICKS)
    list(APPEND command "--picks=${ARG_PICKS}")
  elseif(ARG_LAUNCHES)
    list(APPEND command --exact)
  endif()
  if(ARG_STRICT)
    list(APPEND command --strict)
  endif()
  if(ARG_NO_FIND)
    list(APPEND command --no-find)
  endif()

  string(SHA1 hash "${CMAKE_CURRENT_SOURCE_DIR};${command}")
  string(SUBSTRING ${hash} 0 8 hash)
  string(MAKE_C_IDENTIFIER "${target}_launchfit_check_${hash}" name)
  if(NOT TARGET ${name}_watch)
    set(list_file "${CMAKE_CURRENT_BINARY_DIR}/launchfit/${name}.txt")
    _launchfit_add_watch(${name}_watch "${list_file}" "${files}" ${flags})
    set(inputs "${list_file}" ${ARG_PICKS})
    _launchfit_add_check(${name} ${target} "${inputs}" "${command}")
  endif()
endfunction()

# ---- Arguments. These functions read the ARG_ variables of their caller. ----

function(_launchfit_check_arguments caller target)
  if(ARG_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${caller}: unknown arguments: ${ARG_UNPARSED_ARGUMENTS}")
  endif()
  foreach(name ${target} ${ARG_PICKS_OF})
    if(NOT TARGET ${name})
      message(FATAL_ERROR "${caller}: there is no target ${name}; call it after add_executable or add_library")
    endif()
    get_target_property(type ${name} TYPE)
    if(type MATCHES "^(INTERFACE_LIBRARY|UTILITY)$")
      message(FATAL_ERROR "${caller}: ${name} has no code of its own; name a target that compiles the kernels")
    endif()
  endforeach()
endfunction()

function(_launchfit_check_generate_target target)
  get_target_property(original ${target} ALIASED_TARGET)
  get_target_property(imported ${target} IMPORTED)
  get_target_property(source_dir ${target} SOURCE_DIR)
  if(original)
    message(FATAL_ERROR "launchfit_generate: ${target} is an alias; name ${original}")
  elseif(imported)
    message(FATAL_ERROR "launchfit_generate: ${target} is imported, so it can only be given to launchfit_check")
  elseif(NOT source_dir STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    message(FATAL_ERROR "launchfit_generate(${target}) must be called in the folder that creates the target; "
                        "move the call to ${source_dir}/CMakeLists.txt")
  elseif(TARGET ${target}_launchfit_watch)
    message(FATAL_ERROR "launchfit_generate(${target}) is called twice")
  endif()
endfunction()

function(_launchfit_resolve_alias variable)
  get_target_property(original ${${variable}} ALIASED_TARGET)
  if(original)
    set(${variable} ${original} PARENT_SCOPE)
  endif()
endfunction()

# Gives the flags that tune and check share, and the files that they name. It makes the paths in
# ARG_CONFIG and ARG_DEVICES absolute, so that they hold in any folder.
function(_launchfit_common_flags flags_variable files_variable)
  set(flags)
  set(files)
  if(ARG_CONFIG)
    get_filename_component(config "${ARG_CONFIG}" ABSOLUTE)
    list(APPEND flags "--config=${config}")
    list(APPEND files "${config}")
    set(ARG_CONFIG "${config}" PARENT_SCOPE)
  endif()
  set(devices)
  foreach(device IN LISTS ARG_DEVICES)
    get_filename_component(path "${device}" ABSOLUTE)
    if(device MATCHES "\\.(toml|txt|log)$")
      set(device "${path}")
      list(APPEND files "${path}")
    elseif(device MATCHES "/" AND EXISTS "${path}")
      set(device "${path}")
    endif()
    list(APPEND devices "${device}")
    list(APPEND flags "--device=${device}")
  endforeach()
  if(ARG_CUDA)
    list(APPEND flags "--cuda=${ARG_CUDA}")
  endif()
  set(ARG_DEVICES "${devices}" PARENT_SCOPE)
  set(${flags_variable} "${flags}" PARENT_SCOPE)
  set(${files_variable} "${files}" PARENT_SCOPE)
endfunction()

# Gives the folder for the results of one configuration. They differ, since -G changes the registers.
function(_launchfit_config_folder dir variable)
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config AND NOT CMAKE_VERSION VERSION_LESS 3.20)
    set(dir "${dir}/$<CONFIG>")
  endif()
  set(${variable} "${dir}" PARENT_SCOPE)
endfunction()

# ---- Watching and checking ----

# A build tool cannot depend on a file that does not exist yet, and only launchfit knows which files a
# config names. So at every build this target lists the state of all that launchfit reads with the flags
# in ARGN. The list is rewritten only if it differs. `files` may be generated by the build.
function(_launchfit_add_watch name list_file files)
  # Make says nothing of a step without a comment, but Ninja would print its whole command.
  set(comment)
  if(CMAKE_GENERATOR MATCHES "Ninja")
    set(comment COMMENT "Looking at launchfit's inputs")
  endif()
  add_custom_target(${name}
    COMMAND "${LAUNCHFIT_EXECUTABLE}" cmake-watch ${ARGN} "--out=${list_file}"
    BYPRODUCTS "${list_file}"
    DEPENDS ${files}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    ${comment}
    VERBATIM)
endfunction()

# The command runs in the source folder, where it finds a launchfit.toml whenever there is one.
function(_launchfit_add_check name target inputs command)
  get_target_property(type ${target} TYPE)
  get_target_property(imported ${target} IMPORTED)
  get_target_property(source_dir ${target} SOURCE_DIR)
  set(code "$<TARGET_FILE:${target}>")
  if(type STREQUAL "OBJECT_LIBRARY")
    set(code "$<TARGET_OBJECTS:${target}>")
  elseif(NOT imported AND source_dir STREQUAL CMAKE_CURRENT_SOURCE_DIR)
    # A build tool reruns a link step that failed, so a failure stays until it is fixed.
    add_custom_command(TARGET ${target} POST_BUILD
      COMMAND ${command} "${code}"
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
      VERBATIM)
    add_dependencies(${target} ${name}_watch)
    if(NOT type STREQUAL "STATIC_LIBRARY")
      set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${inputs})
      return()
    endif()
  endif()

  # The other targets have no link step here that changed inputs would rerun.
  _launchfit_config_folder("${CMAKE_CURRENT_BINARY_DIR}/launchfit" dir)
  set(stamp "${dir}/${name}.stamp")
  add_custom_command(
    OUTPUT "${stamp}"
    COMMAND ${command} "${code}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${dir}"
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}"
    DEPENDS "${code}" ${inputs}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    COMMENT "Checking the launches of ${target}"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(${name} ALL DEPENDS "${stamp}")
  add_dependencies(${name} ${target} ${name}_watch)
endfunction()

# ---- Waiting for the end of the project, since a target can change until then ----

function(_launchfit_finish_later target)
  get_property(waiting GLOBAL PROPERTY _LAUNCHFIT_TARGETS)
  set_property(GLOBAL APPEND PROPERTY _LAUNCHFIT_TARGETS ${target})
  if(NOT CMAKE_VERSION VERSION_LESS 3.19)
    cmake_language(DEFER CALL _launchfit_end_of_folder)
    cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL _launchfit_end_of_folder)
  elseif(NOT waiting)
    variable_watch(CMAKE_CURRENT_LIST_DIR _launchfit_on_list_dir)
  endif()
endfunction()

# This stands in for DEFER. On leaving a CMakeLists.txt, CMake restores the variables that name the
# current file while that one is still the last on its stack.
function(_launchfit_on_list_dir variable access value current_file stack)
  if(access STREQUAL "MODIFIED_ACCESS")
    list(GET stack -1 innermost)
    set(folder_file "${CMAKE_CURRENT_SOURCE_DIR}/CMakeLists.txt")
    if(innermost STREQUAL folder_file AND NOT current_file STREQUAL folder_file)
      _launchfit_end_of_folder()
    endif()
  endif()
endfunction()

function(_launchfit_end_of_folder)
  get_property(targets GLOBAL PROPERTY _LAUNCHFIT_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(source_dir ${target} SOURCE_DIR)
    if(source_dir STREQUAL CMAKE_CURRENT_SOURCE_DIR AND NOT TARGET ${target}_launchfit_probe)
      _launchfit_add_probe(${target})
      _launchfit_sort_sources(${target})
    endif()
    if(CMAKE_CURRENT_BINARY_DIR STREQUAL CMAKE_BINARY_DIR AND NOT TARGET ${target}_launchfit)
      _launchfit_fill_probe(${target})
      _launchfit_add_tuning(${target})
    endif()
  endforeach()
endfunction()

# ---- The probe ----

# Adds the probe, in the target's folder so that the two share their sources' properties.
function(_launchfit_add_probe target)
  set(probe ${target}_launchfit_probe)
  get_target_property(dir ${target} _LAUNCHFIT_DIR)
  get_target_property(launchfit ${target} _LAUNCHFIT_EXECUTABLE)
  get_target_property(separable ${target} CUDA_SEPARABLE_COMPILATION)
  if(NOT CMAKE_GENERATOR MATCHES "Make|Ninja" OR CMAKE_HOST_WIN32)
    _launchfit_add_empty_target(${probe} STATIC)
    return()
  endif()

  if(separable)
    # Only an executable's device link takes in its libraries with every CMake. The probe lacks the host
    # sources, so in place of the host link it is archived, by the rule of a made-up language.
    _launchfit_add_empty_target(${probe} EXECUTABLE)
    set(CMAKE_LAUNCHFIT_LINK_EXECUTABLE "<CMAKE_COMMAND> -E remove <TARGET>" "<CMAKE_AR> qcS <TARGET> <OBJECTS>"
        CACHE INTERNAL "How launchfit's probes are put together")
    set_target_properties(${probe} PROPERTIES LINKER_LANGUAGE LAUNCHFIT SUFFIX .a LINK_WHAT_YOU_USE OFF)
    set_property(TARGET ${probe} PROPERTY LINKER_TYPE)
  else()
    _launchfit_add_empty_target(${probe} STATIC)
  endif()

  if(CMAKE_VERSION VERSION_LESS 3.20)
    set(CMAKE_EXPORT_COMPILE_COMMANDS ON CACHE BOOL "launchfit needs compile_commands.json" FORCE)
  endif()
  set_property(TARGET ${target} PROPERTY EXPORT_COMPILE_COMMANDS ON)
  # Unlike CUDA_COMPILER_LAUNCHER, this also wraps the run in which older CMakes list the headers.
  string(CONCAT launcher
    "\"${launchfit}\" cmake-compile --target=${target} \"--headers=${dir}/bootstrap\" "
    "\"--commands=${CMAKE_BINARY_DIR}/compile_commands.json\" --")
  set_property(TARGET ${probe} PROPERTY RULE_LAUNCH_COMPILE "${launcher}")
endfunction()

# FindCUDA ties its commands to the source files, so its probe needs files of its own.
function(_launchfit_add_findcuda_probe target)
  set(probe ${target}_launchfit_probe)
  get_target_property(dir ${target} _LAUNCHFIT_DIR)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources EXCLUDE REGEX "\\$<|\\.(o|obj)$")
  set(wrappers)
  set(generated_sources)
  foreach(source IN LISTS sources)
    get_filename_component(path "${source}" ABSOLUTE)
    get_source_file_property(generated "${source}" GENERATED)
    get_source_file_property(format "${source}" CUDA_SOURCE_PROPERTY_FORMAT)
    if(generated)
      get_source_file_property(path "${source}" LOCATION)
      list(APPEND generated_sources "${path}")
    endif()
    if(source MATCHES "\\.cu$" OR format STREQUAL "OBJ")
      list(LENGTH wrappers index)
      file(WRITE "${dir}/source.tmp" "#include \"${path}\"\n")
      configure_file("${dir}/source.tmp" "${dir}/probe${index}.cu" COPYONLY)
      list(APPEND wrappers "${dir}/probe${index}.cu")
    endif()
  endforeach()
  cuda_add_library(${probe} ${wrappers} STATIC EXCLUDE_FROM_ALL OPTIONS ${ARG_OPTIONS})
  set_target_properties(${probe} PROPERTIES
    LINKER_LANGUAGE CXX _LAUNCHFIT_FINDCUDA ON _LAUNCHFIT_FINDCUDA_FLAGS "${CUDA_NVCC_FLAGS};${ARG_OPTIONS}")
  add_custom_target(${probe}_sources DEPENDS ${generated_sources})
  add_dependencies(${probe} ${probe}_sources)
endfunction()

# Takes apart an item of SOURCES that is a path, perhaps with the start or the end of a condition
# around it, as in $<$<CONFIG:Debug>:trace.cpp>. For any other item the path is empty.
function(_launchfit_split_source item path_variable rest_variable)
  set(${path_variable} "" PARENT_SCOPE)
  if(item MATCHES "^(.*>:|\\$<[01]:)?([^$<>,]+)(>*)$")
    set(${path_variable} "${CMAKE_MATCH_2}" PARENT_SCOPE)
    set(${rest_variable} "${CMAKE_MATCH_1}${CMAKE_MATCH_3}" PARENT_SCOPE)
  endif()
endfunction()

# Notes the host sources, which the probe can do without. This runs in the target's folder, to which the
# properties of sources belong. A generated one stays, since its command may also write a header.
function(_launchfit_sort_sources target)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  set(host_sources)
  set(may_have_cuda OFF)
  foreach(item IN LISTS sources)
    _launchfit_split_source("${item}" path rest)
    if(NOT path OR path MATCHES "\\.cu$")
      set(may_have_cuda ON)
      continue()
    endif()
    get_source_file_property(language "${path}" LANGUAGE)
    get_source_file_property(generated "${path}" GENERATED)
    if(language STREQUAL "CUDA")
      set(may_have_cuda ON)
    elseif(NOT generated AND (language OR path MATCHES "\\.(c|cc|cpp|cxx)$"))
      list(APPEND host_sources "${path}")
    endif()
  endforeach()
  set_target_properties(${target} PROPERTIES
    _LAUNCHFIT_HOST_SOURCES "${host_sources}" _LAUNCHFIT_MAY_HAVE_CUDA ${may_have_cuda})
endfunction()

# Gives the target's sources without the host sources. Generator expressions are left to CMake.
function(_launchfit_probe_sources target variable)
  get_property(sources TARGET ${target} PROPERTY SOURCES)
  get_property(host_sources TARGET ${target} PROPERTY _LAUNCHFIT_HOST_SOURCES)
  get_property(may_have_cuda TARGET ${target} PROPERTY _LAUNCHFIT_MAY_HAVE_CUDA)
  if(NOT may_have_cuda AND NOT sources MATCHES "\\.cu(;|>|$)")
    message(FATAL_ERROR "launchfit_generate: ${target} has no CUDA sources")
  endif()
  set(kept)
  foreach(item IN LISTS sources)
    _launchfit_split_source("${item}" path rest)
    if(path AND path IN_LIST host_sources)
      set(item "${rest}")
    endif()
    list(APPEND kept ${item})
  endforeach()
  get_property(private_sets TARGET ${target} PROPERTY HEADER_SETS)
  foreach(name IN LISTS private_sets)
    get_property(headers TARGET ${target} PROPERTY HEADER_SET_${name})
    list(APPEND kept ${headers})
  endforeach()
  set(${variable} "${kept}" PARENT_SCOPE)
endfunction()

function(_launchfit_fill_probe target)
  set(probe ${target}_launchfit_probe)
  get_target_property(dir ${target} _LAUNCHFIT_DIR)
  get_target_property(config_dir ${target} _LAUNCHFIT_CONFIG_DIR)
  set_target_properties(${probe} PROPERTIES
    ARCHIVE_OUTPUT_DIRECTORY "${dir}" RUNTIME_OUTPUT_DIRECTORY "${dir}"
    AUTOMOC OFF AUTORCC OFF AUTOUIC OFF EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)

  # These order the build, direct the device link, and tell the build tool when to compile again.
  foreach(property
      COMPILE_DEFINITIONS COMPILE_FEATURES COMPILE_FLAGS COMPILE_OPTIONS INCLUDE_DIRECTORIES
      CUDA_ARCHITECTURES CUDA_COMPILER_LAUNCHER CUDA_EXTENSIONS CUDA_RESOLVE_DEVICE_SYMBOLS
      CUDA_RUNTIME_LIBRARY CUDA_SEPARABLE_COMPILATION CUDA_STANDARD CXX_STANDARD
      INTERPROCEDURAL_OPTIMIZATION LINK_DIRECTORIES LINK_LIBRARIES LINK_OPTIONS
      POSITION_INDEPENDENT_CODE)
    get_property(value TARGET ${target} PROPERTY ${property})
    if(NOT "${value}" STREQUAL "")
      string(REPLACE "$<BUILD_INTERFACE:${config_dir}/include>" "${dir}/bootstrap" value "${value}")
      set_property(TARGET ${probe} PROPERTY ${property} "${value}")
    endif()
  endforeach()
  get_target_property(dependencies ${target} MANUALLY_ADDED_DEPENDENCIES)
  if(dependencies)
    add_dependencies(${probe} ${dependencies})
  endif()
  _launchfit_export_macro(${target} export_macro)
  set_property(TARGET ${probe} APPEND PROPERTY COMPILE_DEFINITIONS ${export_macro})

  get_target_property(findcuda ${probe} _LAUNCHFIT_FINDCUDA)
  if(findcuda)
    return()
  endif()
  _launchfit_probe_sources(${target} sources)
  set_property(TARGET ${probe} PROPERTY SOURCES "${sources}")
  # Only the device link gives the resource usage of separately compiled code.
  get_property(separable TARGET ${target} PROPERTY CUDA_SEPARABLE_COMPILATION)
  get_property(resolve_is_set TARGET ${target} PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS SET)
  if(separable AND NOT resolve_is_set)
    set_property(TARGET ${probe} PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS ON)
  endif()
endfunction()

# Gives the macro that CMake defines in the sources of a target that exports symbols, or nothing.
function(_launchfit_export_macro target variable)
  get_target_property(type ${target} TYPE)
  get_target_property(enable_exports ${target} ENABLE_EXPORTS)
  get_property(is_set TARGET ${target} PROPERTY DEFINE_SYMBOL SET)
  get_property(macro TARGET ${target} PROPERTY DEFINE_SYMBOL)
  if(NOT type MATCHES "^(SHARED|MODULE)_LIBRARY$" AND NOT enable_exports)
    set(macro "")
  elseif(NOT is_set)
    string(MAKE_C_IDENTIFIER "${target}_EXPORTS" macro)
  endif()
  set(${variable} "${macro}" PARENT_SCOPE)
endfunction()

# ---- Tuning ----

# Gives the compile options of a target, with those that it gets from its libraries.
function(_launchfit_compile_options target variable)
  get_property(options TARGET ${target} PROPERTY COMPILE_OPTIONS)
  get_property(pending TARGET ${target} PROPERTY LINK_LIBRARIES)
  set(seen)
  while(pending)
    list(GET pending 0 library)
    list(REMOVE_AT pending 0)
    if(TARGET "${library}" AND NOT library IN_LIST seen)
      list(APPEND seen "${library}")
      get_property(more_options TARGET ${library} PROPERTY INTERFACE_COMPILE_OPTIONS)
      get_property(more_libraries TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES)
      list(APPEND options ${more_options})
      list(APPEND pending ${more_libraries})
    endif()
  endwhile()
  set(${variable} "${options}" PARENT_SCOPE)
endfunction()

# Gives nvcc's flags for the target's CUDA_ARCHITECTURES.
function(_launchfit_gencode_flags target variable)
  get_property(architectures TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
  if(NOT architectures OR CMAKE_VERSION VERSION_LESS 3.18)
    set(architectures)
  elseif(architectures MATCHES "^(native|all|all-major)$")
    set(keyword ${architectures})
    string(TOUPPER "CMAKE_CUDA_ARCHITECTURES_${keyword}" list_name)
    string(REPLACE "-" "_" list_name ${list_name})
    get_target_property(source_dir ${target} SOURCE_DIR)
    get_directory_property(architectures DIRECTORY "${source_dir}" DEFINITION ${list_name})
    if(NOT architectures MATCHES "^[0-9]")
      message(FATAL_ERROR "launchfit_generate(${target}): CUDA_ARCHITECTURES is ${keyword}, but CMake found no "
                          "GPU for that on this machine. Name the architectures: `launchfit flags -d DEVICE "
                          "--for cmake` prints them.")
    endif()
  endif()
  set(flags)
  foreach(architecture IN LISTS architectures)
    string(REGEX REPLACE "-(real|virtual)$" "" number "${architecture}")
    list(APPEND flags "-gencode=arch=compute_${number},code=sm_${number}")
  endforeach()
  set(${variable} "${flags}" PARENT_SCOPE)
endfunction()

# Gives a command line with the target's GPU flags alone, for `launchfit --built-for`.
function(_launchfit_built_for target variable)
  get_target_property(findcuda ${target}_launchfit_probe _LAUNCHFIT_FINDCUDA)
  if(findcuda)
    get_property(flags TARGET ${target}_launchfit_probe PROPERTY _LAUNCHFIT_FINDCUDA_FLAGS)
  else()
    get_target_property(source_dir ${target} SOURCE_DIR)
    string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
    get_directory_property(folder_flags DIRECTORY "${source_dir}" DEFINITION CMAKE_CUDA_FLAGS)
    get_directory_property(build_type_flags DIRECTORY "${source_dir}" DEFINITION CMAKE_CUDA_FLAGS_${build_type})
    get_property(target_flags TARGET ${target} PROPERTY COMPILE_FLAGS)
    _launchfit_compile_options(${target} options)
    _launchfit_gencode_flags(${target} gencode)
    set(flags "${folder_flags};${build_type_flags};${target_flags};${options};${gencode}")
  endif()
  # This also takes the flags out of generator expressions and SHELL: groups.
  string(REGEX REPLACE "[;:>]" " " flags " ${flags}")
  set(names "-arch|--gpu-architecture|-code|--gpu-code|-gencode|--generate-code")
  string(REGEX MATCHALL " (${names})[= ]+[^ ]+" gpu_flags "${flags}")
  string(REPLACE ";" "" gpu_flags "${gpu_flags}")
  set(${variable} "nvcc${gpu_flags} probe.cu" PARENT_SCOPE)
endfunction()

# Runs launchfit while configuring, and gives what it printed.
function(_launchfit_run target variable)
  get_target_property(source_dir ${target} SOURCE_DIR)
  get_target_property(launchfit ${target} _LAUNCHFIT_EXECUTABLE)
  execute_process(COMMAND "${launchfit}" ${ARGN} WORKING_DIRECTORY "${source_dir}"
                  RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE errors)
  if(failed)
    message(FATAL_ERROR "launchfit_generate(${target}):\n${errors}")
  endif()
  set(${variable} "${output}" PARENT_SCOPE)
endfunction()

# Writes the stand-in headers, and gives the names of those that are for one architecture.
function(_launchfit_bootstrap target variable)
  foreach(setting DIR FLAGS NAMESPACE)
    get_property(${setting} TARGET ${target} PROPERTY _LAUNCHFIT_${setting})
  endforeach()
  _launchfit_built_for(${target} built_for)
  # With no GPU flag, the architecture is the default of the toolkit's release.
  set(toolkit_flag "")
  if(NOT built_for MATCHES " -")
    get_target_property(source_dir ${target} SOURCE_DIR)
    get_directory_property(language_release DIRECTORY "${source_dir}" DEFINITION CMAKE_CUDA_COMPILER_VERSION)
    get_directory_property(findcuda_release DIRECTORY "${source_dir}" DEFINITION CUDA_VERSION)
    if("${language_release} ${findcuda_release}" MATCHES "[0-9]+\\.[0-9]+")
      set(toolkit_flag "--toolkit=${CMAKE_MATCH_0}")
    endif()
  endif()
  _launchfit_run(${target} picks tune --bootstrap --quiet --json ${FLAGS} "--namespace=${NAMESPACE}"
                 "--built-for=${built_for}" ${toolkit_flag} "--out=${DIR}/bootstrap")
  string(REGEX MATCHALL "\"arch\":\"sm_[0-9]+\"" architectures "${picks}")
  string(REGEX REPLACE "\"arch\":\"sm_([0-9]+)\"" "launch_config_sm\\1.h" headers "${architectures}")
  list(REMOVE_DUPLICATES headers)
  set(${variable} "${headers}" PARENT_SCOPE)

  # The header of an architecture that is not built any more must not be found.
  file(GLOB earlier RELATIVE "${DIR}/bootstrap" "${DIR}/bootstrap/launch_config_sm*.h")
  foreach(name IN LISTS earlier)
    if(NOT name IN_LIST headers)
      file(GLOB_RECURSE copies "${DIR}/${name}")
      file(REMOVE ${copies})
    endif()
  endforeach()

  # The stand-ins depend on the config and on the device files, which launchfit lists a line each.
  _launchfit_run(${target} files cmake-watch ${FLAGS})
  string(REGEX MATCHALL "[^\n]+" files "${files}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
endfunction()

# Gives the target's nvcc, or nothing if another compiler builds its kernels.
function(_launchfit_nvcc target variable)
  get_target_property(source_dir ${target} SOURCE_DIR)
  get_target_property(findcuda ${target}_launchfit_probe _LAUNCHFIT_FINDCUDA)
  get_directory_property(compiler_id DIRECTORY "${source_dir}" DEFINITION CMAKE_CUDA_COMPILER_ID)
  set(nvcc "")
  if(findcuda)
    get_directory_property(nvcc DIRECTORY "${source_dir}" DEFINITION CUDA_NVCC_EXECUTABLE)
  elseif(compiler_id MATCHES "^NVIDIA$")
    get_directory_property(nvcc DIRECTORY "${source_dir}" DEFINITION CMAKE_CUDA_COMPILER)
  endif()
  set(${variable} "${nvcc}" PARENT_SCOPE)
endfunction()

# Gives the flags with which tune compiles a rule's source as the target would.
function(_launchfit_variant_flags target variable)
  foreach(setting DIR CONFIG_DIR)
    get_property(${setting} TARGET ${target} PROPERTY _LAUNCHFIT_${setting})
  endforeach()
  _launchfit_nvcc(${target} nvcc)
  set(flags "--cmake-target=${target}" "--cmake-nvcc=${nvcc}" "--cmake-headers=${DIR}/bootstrap"
            "--cmake-sources=${CONFIG_DIR}/sources.txt")
  get_target_property(findcuda ${target}_launchfit_probe _LAUNCHFIT_FINDCUDA)
  if(findcuda)
    get_target_property(source_dir ${target} SOURCE_DIR)
    get_directory_property(host_compiler DIRECTORY "${source_dir}" DEFINITION CUDA_HOST_COMPILER)
    get_property(nvcc_flags TARGET ${target}_launchfit_probe PROPERTY _LAUNCHFIT_FINDCUDA_FLAGS)
    if(EXISTS "${host_compiler}" AND NOT nvcc_flags MATCHES "-ccbin|--compiler-bindir")
      list(APPEND nvcc_flags "-ccbin '${host_compiler}'")
    endif()
    string(REPLACE ";" " " nvcc_flags "${nvcc_flags}")
    list(APPEND flags "--cmake-flags=${nvcc_flags}")
  elseif(NOT CMAKE_HOST_WIN32)
    list(APPEND flags "--cmake-commands=${CMAKE_BINARY_DIR}/compile_commands.json")
  endif()
  if(NOT CONFIG_DIR STREQUAL DIR)
    list(APPEND flags "--cmake-config=$<CONFIG>")
  endif()
  set(${variable} "${flags}" PARENT_SCOPE)
endfunction()

function(_launchfit_add_tuning target)
  foreach(setting EXECUTABLE DIR CONFIG_DIR TUNE_FLAGS NAMESPACE STRICT)
    get_property(${setting} TARGET ${target} PROPERTY _LAUNCHFIT_${setting})
  endforeach()
  if(STRICT)
    list(APPEND TUNE_FLAGS --strict)
  endif()

  # Ninja must know every header, to rebuild their users in the run that changes them.
  _launchfit_bootstrap(${target} headers)
  set(outputs)
  foreach(name launch_config.h launch_config.toml ${headers})
    list(APPEND outputs "${CONFIG_DIR}/include/${name}")
  endforeach()

  set(probe ${target}_launchfit_probe)
  get_target_property(source_dir ${target} SOURCE_DIR)
  _launchfit_variant_flags(${target} variant_flags)
  # The probe launches the stand-in blocks. --no-find keeps those from passing for the author's.
  add_custom_command(
    OUTPUT "${CONFIG_DIR}/tuned.stamp"
    BYPRODUCTS ${outputs}
    COMMAND "${EXECUTABLE}" tune --quiet --no-find ${TUNE_FLAGS} ${variant_flags} "--namespace=${NAMESPACE}"
            --format=header,toml "--out=${CONFIG_DIR}/include" "$<TARGET_FILE:${probe}>"
    COMMAND "${CMAKE_COMMAND}" -E touch "${CONFIG_DIR}/tuned.stamp"
    DEPENDS ${probe} "${DIR}/inputs.txt"
    WORKING_DIRECTORY "${source_dir}"
    COMMENT "Tuning the launches of ${target}"
    VERBATIM)
  add_custom_target(${target}_launchfit DEPENDS "${CONFIG_DIR}/tuned.stamp")
  add_dependencies(${target}_launchfit ${target}_launchfit_watch)
  add_dependencies(${target} ${target}_launchfit)
endfunction()

cmake_policy(POP)
