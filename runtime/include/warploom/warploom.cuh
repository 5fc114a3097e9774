// All of Warploom.
#pragma once

#include <warploom/device/atomic.cuh>
#include <warploom/runtime.cuh>
#include <warploom/warploom.hpp>
