// Forced into a program, this keeps one byte allocated. Stock's small temporary buffers are then much
// cheaper.
#pragma once

inline void* const small_allocation = [] {
  void* address = nullptr;
  return cudaMalloc(&address, 1) == cudaSuccess ? address
                                                : nullptr;  // Without a GPU, the program itself says so.
}();
