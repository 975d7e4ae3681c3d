#pragma once

#include "core/os/file.h"

#include <list>
#include <memory>

namespace tg {

/// Open for as long as anyone has a copy.
using SharedDescriptor = std::shared_ptr<const os::Descriptor>;

/// How many files the pool keeps open. It leaves most of the process's limit to others.
int64_t descriptorPoolSize();

/// One file's place in the pool of descriptors that the whole process shares, which closes the least recently
/// used first. Thread-safe.
class PooledDescriptor {
public:
    explicit PooledDescriptor(SharedDescriptor file) { put(std::move(file)); }
    ~PooledDescriptor();
    PooledDescriptor(const PooledDescriptor&) = delete;
    PooledDescriptor& operator=(const PooledDescriptor&) = delete;

    /// Null if the pool has closed it.
    SharedDescriptor get();
    void put(SharedDescriptor file);

private:
    // The pool's mutex guards both.
    SharedDescriptor m_file;
    std::list<PooledDescriptor*>::iterator m_place;
};

} // namespace tg
