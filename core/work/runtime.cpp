#include "core/work/runtime.h"

#include <QThread>

namespace tg {

Runtime::Runtime(Resources resources)
    : m_memory(resources.memory), m_cache(resources.memory / 4 * 3),
      m_decoders(resources.threads > 0 ? resources.threads : QThread::idealThreadCount()), m_waiters(8) {}

int64_t Runtime::tileBudget() const {
    return std::max(m_memory / 4 / m_decoders.threads(), 64 * KiB);
}

} // namespace tg
