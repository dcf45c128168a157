find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(_core NO_EXTRAS ${sources})
entrospan_compile_options(_core)
target_link_libraries(_core PRIVATE entrospan)
install(TARGETS _core DESTINATION entrospan COMPONENT python)
