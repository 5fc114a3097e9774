cmake_minimum_required(VERSION 3.25)
project(versions LANGUAGES CXX)

find_package(warploom 0.0.1 REQUIRED)

find_package(warploom 999 QUIET)
if(warploom_FOUND)
  message(FATAL_ERROR "An older release was taken for a newer one")
endif()
