#include "core/array/cache_owner.h"

#include <atomic>

namespace tg {

uint64_t newSerial() {
    static std::atomic<uint64_t> last{0};
    return ++last;
}

} // namespace tg
