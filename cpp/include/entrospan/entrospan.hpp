// Everything that entrospan offers to C++ programs.
#pragma once

#include "entrospan/emst.hpp"
#include "entrospan/execution.hpp"
#include "entrospan/kmst.hpp"
#include "entrospan/points.hpp"
