#include "core/base/error.h"

#include "core/base/out_of_memory.h"

namespace tg {
namespace {

constexpr const char* outOfMemory = "there is not enough memory";

} // namespace

bool isOutOfMemory(const Error& error) {
    return error.kind() == ErrorKind::OverLimit && error.message().ends_with(outOfMemory);
}

Error Error::within(std::string_view place) const {
    if (m_kind == ErrorKind::Cancelled || m_message.starts_with(fmt::format("{}: ", place)))
        return *this;
    return {m_kind, fmt::format("{}: {}", place, m_message)};
}

Error currentError() {
    try {
        throw;
    } catch (const Error& error) {
        return error;
    } catch (const std::bad_alloc&) {
        return {ErrorKind::OverLimit, outOfMemory};
    } catch (const std::exception& exception) {
        return {ErrorKind::Internal, fmt::format("internal error ({})", exception.what())};
    } catch (...) {
        return {ErrorKind::Internal, "internal error"};
    }
}

} // namespace tg
