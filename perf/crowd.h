// Host threads that all make the same call at once.
#pragma once

#include <perf/machine.h>
#include <condition_variable>
#include <mutex>
#include <thread>

// The threads last, because each keeps a stream or a team of its own.
class crowd {
 public:
  explicit crowd(size_t size) {
    while (threads_.size() < size) {
      threads_.emplace_back([this] { serve(); });
    }
  }
  crowd(const crowd&) = delete;
  crowd& operator=(const crowd&) = delete;

  ~crowd() {
    run({});
    for (std::thread& each : threads_) {
      each.join();
    }
  }

  // An empty job ends the threads.
  void run(const action& job) {
    std::unique_lock<std::mutex> lock(mutex_);
    job_ = &job;
    unfinished_ = threads_.size();
    ++jobs_;
    started_.notify_all();
    finished_.wait(lock, [this] { return unfinished_ == 0; });
  }

 private:
  void serve() {
    std::unique_lock<std::mutex> lock(mutex_);
    for (size_t done = 0, goes_on = 1; goes_on != 0; ++done) {
      started_.wait(lock, [&] { return jobs_ != done; });
      goes_on = *job_ ? 1 : 0;
      if (goes_on != 0) {
        lock.unlock();
        (*job_)();
        lock.lock();
      }
      if (--unfinished_ == 0) {
        finished_.notify_one();
      }
    }
  }

  std::mutex mutex_;
  std::condition_variable started_;
  std::condition_variable finished_;
  const action* job_ = nullptr;
  size_t jobs_ = 0;
  size_t unfinished_ = 0;
  std::vector<std::thread> threads_;
};
