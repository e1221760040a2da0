# Sets CARGO to the first cargo that is new enough, and CARGO_FOLDER to where it is, for the rustc beside it.
# A distribution's old one often stands before rustup's on the PATH. -DCARGO=FILE names the only one to try.
file(STRINGS "${CMAKE_CURRENT_LIST_DIR}/../Cargo.toml" needed REGEX "^rust-version" LIMIT_COUNT 1)
string(REGEX MATCH "[0-9.]+" needed "${needed}")

string(REPLACE ":" "/cargo;" candidates "$ENV{PATH}:$ENV{CARGO_HOME}/bin:$ENV{HOME}/.cargo/bin:")
if(CARGO)
  set(candidates "${CARGO}")
endif()
set(CARGO_FOLDER "")
set(too_old "")
foreach(candidate ${candidates})
  execute_process(COMMAND "${candidate}" --version OUTPUT_VARIABLE version ERROR_QUIET)
  string(REGEX MATCH "[0-9]+[.][0-9]+" version "${version}")
  if(version VERSION_GREATER_EQUAL needed)
    set(CARGO "${candidate}")
    get_filename_component(CARGO_FOLDER "${candidate}" DIRECTORY)
    break()
  elseif(version)
    string(APPEND too_old " ${candidate} is ${version}.")
  endif()
endforeach()

if(NOT CARGO_FOLDER)
  message(FATAL_ERROR "gridway needs Rust ${needed} or later.${too_old} Install it from https://rustup.rs, "
    "or run `rustup update`.")
endif()
message(STATUS "Building with ${CARGO}")
