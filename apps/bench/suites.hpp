#pragma once

#include "bench/session.hpp"

namespace warploom::bench {

/// Round trips, overlapping and chained batches, and empty units in bulk.
void run_overheads(session& bench);

/// Time and memory as a one-shot batch grows from 100k units to 10M.
void run_scaling(session& bench);

/// Units of unequal shared-memory need, replayed and one-shot, beside every rival.
void run_packing(session& bench);

/// Six bodies that use global memory, replayed and one-shot, beside single and binned launches.
void run_ordinary(session& bench);

/// Six more bodies, replayed, beside the same rivals. The worker was not tuned on the last three.
void run_held_out(session& bench);

/// Batches of small and of large units in turns, beside the same batches grouped by size.
void run_alternating(session& bench);

/// Empty units of 1 to 16 warps.
void run_widths(session& bench);

/// A group's reductions and scans, beside CUB's.
void run_collectives(session& bench);

/// Three graphs of units that depend on each other, beside a kernel for each level and a kernel that spins.
void run_graph(session& bench);

/// Planning and replaying graphs of a million edges and of ten million.
void run_graph_scaling(session& bench);

/// Trees and chains of empty units that spawn each other.
void run_spawning(session& bench);

/// A breadth-first search by fork and join, beside a cooperative kernel.
void run_search(session& bench);

/// A hundred batches: each after the last, independent, and between other kernels.
void run_flows(session& bench);

/// A batch and then an ordinary kernel, from an idle program.
void run_handover(session& bench);

/// A small high-priority batch beside long ones.
void run_priority(session& bench);

/// Threads that each upload a request, run it and download the reply.
void run_service(session& bench);

}  // namespace warploom::bench
