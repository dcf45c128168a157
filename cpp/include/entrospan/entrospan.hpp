// Everything that entrospan offers to C++ programs.
#pragma once

#include "entrospan/detector.hpp"
#include "entrospan/emst.hpp"
#include "entrospan/execution.hpp"
#include "entrospan/kmst.hpp"
#include "entrospan/points.hpp"
#include "entrospan/sliding_windows.hpp"
#include "entrospan/two_sample.hpp"
#include "entrospan/version.hpp"
