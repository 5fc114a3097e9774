// All of Warploom but block.cuh, tile.cuh and partition.hpp.
#pragma once

#include <warploom/device/task/atomic.cuh>
#include <warploom/device/task/group_sort.cuh>
#include <warploom/device/task/make_task.cuh>
#include <warploom/runtime.cuh>
#include <warploom/warploom.hpp>
