// Streams and graphs for the CUDA tests.
#pragma once

#include <testing/support/device.h>

class test_stream {
 public:
  test_stream() {
    cudaStream_t stream = nullptr;
    require(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    stream_.reset(stream, cudaStreamDestroy);
  }
  operator cudaStream_t() const { return stream_.get(); }  // NOLINT(*-explicit-*)

 private:
  std::shared_ptr<CUstream_st> stream_;
};

// Lets the next kernel start at once, as far as the GPU allows, and only later writes `value`.
template <class T>
__global__ void write_late(T* out, size_t count, T value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  cudaTriggerProgrammaticLaunchCompletion();
#endif
  for (const long long start = clock64(); clock64() - start < 200'000'000;) {  // About a tenth of a second.
  }
  for (size_t i = threadIdx.x; i < count; i += blockDim.x) {
    out[i] = value;
  }
}

template <class T>
void start_slow_kernel(cudaStream_t stream, T* out, size_t count, T value) {
  write_late<<<1, 256, 0, stream>>>(out, count, value);
  require(cudaGetLastError());
}

template <int = 0>
__global__ void fail() {
  __trap();
}

// Whether `call` outlasts a kernel that was started on `stream` before it.
inline bool outlasts_kernel(const std::function<void()>& call, cudaStream_t stream = nullptr) {
  static int* const late = [] {
    int* memory = nullptr;
    require(cudaMalloc(&memory, sizeof(int)));
    return memory;
  }();
  call();  // Loading a kernel may wait for the GPU.
  start_slow_kernel(stream, late, 1, 42);
  call();
  const bool is_over = cudaStreamQuery(stream) == cudaSuccess;
  require(cudaStreamSynchronize(stream));
  return is_over;
}

inline cudaError_t end_capture(cudaStream_t stream) {
  cudaGraph_t graph = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream, &graph);
  cudaGetLastError();
  return status == cudaSuccess ? cudaGraphDestroy(graph) : status;
}

// The work that `enqueue` puts on the stream, as a graph.
class captured_graph {
 public:
  captured_graph(cudaStream_t stream, const std::function<void()>& enqueue) : stream_(stream) {
    require(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    enqueue();
    cudaGraph_t graph = nullptr;
    require(cudaStreamEndCapture(stream, &graph));
    graph_.reset(graph, cudaGraphDestroy);
    cudaGraphExec_t executable = nullptr;
    require(cudaGraphInstantiate(&executable, graph));
    executable_.reset(executable, cudaGraphExecDestroy);
  }

  size_t nodes() const {
    size_t count = 0;
    require(cudaGraphGetNodes(graph_.get(), nullptr, &count));
    return count;
  }

  // The status of asking for the edges without their data, which fails if an edge has some.
  cudaError_t query_plain_edges() const {
    cudaGraphNode_t from = nullptr;
    cudaGraphNode_t to = nullptr;
    size_t count = 1;
#if CUDART_VERSION >= 13000
    const cudaError_t status = cudaGraphGetEdges(graph_.get(), &from, &to, nullptr, &count);
#else
    const cudaError_t status = cudaGraphGetEdges(graph_.get(), &from, &to, &count);
#endif
    cudaGetLastError();
    return status;
  }

  void update_to(const captured_graph& other) {
    cudaGraphExecUpdateResultInfo result{};
    require(cudaGraphExecUpdate(executable_.get(), other.graph_.get(), &result));
  }

  void replay() const {
    require(cudaGraphLaunch(executable_.get(), stream_));
    require(cudaStreamSynchronize(stream_));
  }

 private:
  cudaStream_t stream_;
  std::shared_ptr<CUgraph_st> graph_;
  std::shared_ptr<CUgraphExec_st> executable_;
};
