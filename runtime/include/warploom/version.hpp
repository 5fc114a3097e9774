// The library's version. The build reads it from here.
#pragma once

#define WARPLOOM_VERSION_MAJOR 0
#define WARPLOOM_VERSION_MINOR 1
#define WARPLOOM_VERSION_PATCH 0

/// For comparisons: 1.2.3 is 10203.
#define WARPLOOM_VERSION (WARPLOOM_VERSION_MAJOR * 10000 + WARPLOOM_VERSION_MINOR * 100 + WARPLOOM_VERSION_PATCH)
