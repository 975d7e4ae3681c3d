#include "core/io/bytes/descriptor_pool.h"

#include "core/os/descriptor_limit.h"

#include <algorithm>
#include <mutex>
#include <vector>

namespace tg {
namespace {

struct DescriptorPool {
    std::mutex mutex;
    std::list<PooledDescriptor*> newestFirst;
};

DescriptorPool& descriptorPool() {
    static DescriptorPool pool;
    return pool;
}

} // namespace

int64_t descriptorPoolSize() {
    return std::clamp<int64_t>(os::descriptorLimit() / 4, 2, 2048);
}

PooledDescriptor::~PooledDescriptor() {
    const std::scoped_lock lock(descriptorPool().mutex);
    if (m_file)
        descriptorPool().newestFirst.erase(m_place);
}

SharedDescriptor PooledDescriptor::get() {
    auto& [mutex, open] = descriptorPool();
    const std::scoped_lock lock(mutex);
    if (m_file)
        open.splice(open.begin(), open, m_place);
    return m_file;
}

void PooledDescriptor::put(SharedDescriptor file) {
    const int64_t most = descriptorPoolSize();
    std::vector<SharedDescriptor> closing; // After the lock, since closing may wait on a network share.
    auto& [mutex, open] = descriptorPool();
    const std::scoped_lock lock(mutex);
    if (m_file)
        return;
    m_place = open.insert(open.begin(), this);
    m_file = std::move(file);
    for (; std::ssize(open) > most; open.pop_back())
        closing.push_back(std::move(open.back()->m_file));
}

} // namespace tg
