#include "core/engine/time_zones.h"

#include "core/array/time_text.h"

#include <QDateTime>
#include <QTimeZone>
#include <fmt/format.h>

#include <map>

namespace tg {
namespace {

int64_t offsetAt(const std::string& zone, int64_t seconds) {
    // Finding a zone reads its file, and a column asks for the same one many times.
    thread_local std::pair<std::string, QTimeZone> last;
    if (last.first != zone)
        last = {zone, timeZoneNamed(zone)};
    constexpr int64_t farthest = 250'000'000'000; // About the year 9900.
    if (!last.second.isValid() || seconds < -farthest || seconds > farthest)
        return 0;
    return last.second.offsetFromUtc(QDateTime::fromSecsSinceEpoch(seconds, Qt::UTC));
}

} // namespace

QTimeZone timeZoneNamed(const std::string& zone) {
    const QByteArray name = QByteArray::fromStdString(zone);
    return name.isEmpty() ? QTimeZone()
                          : QTimeZone(name.startsWith('+') || name.startsWith('-') ? "UTC" + name : name);
}

std::string formatTimeIn(const std::string& zone, Ticks instant, DType dtype) {
    static const std::map<std::string_view, int64_t> perSecond{
        {"s", 1}, {"ms", 1'000}, {"us", 1'000'000}, {"ns", 1'000'000'000}};
    const auto unit = perSecond.find(timeUnitOf(dtype));
    if (instant.isNaT() || unit == perSecond.end())
        return formatTime(instant, dtype);
    int64_t offset =
        offsetAt(zone, instant.count / unit->second - (instant.count % unit->second < 0 ? 1 : 0));
    Ticks local{};
    if (__builtin_add_overflow(instant.count, offset * unit->second, &local.count) || local.isNaT()) {
        local = instant;
        offset = 0;
    }
    const int64_t size = std::abs(offset);
    return fmt::format("{}{}{:02}:{:02}{}", formatTime(local, dtype), offset < 0 ? '-' : '+', size / 3600,
                       size / 60 % 60, size % 60 == 0 ? "" : fmt::format(":{:02}", size % 60));
}

} // namespace tg
