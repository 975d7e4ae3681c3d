#include "core/base/error.h"

namespace tg {

Error::Error(ErrorKind kind, const std::string& cause) : Error(Details{cause, {}, {}, cause}, kind) {}

Error::Error(Details details, ErrorKind kind)
    : m_kind(kind), m_details(std::make_shared<const Details>(std::move(details))) {}

Error Error::within(std::string_view place) const {
    if (m_kind == ErrorKind::Cancelled || (!places().empty() && places().front() == place))
        return *this;
    Details details = *m_details;
    details.places.emplace(details.places.begin(), place);
    details.message = fmt::format("{}: {}", place, message());
    return {std::move(details), m_kind};
}

Error Error::withKind(ErrorKind kind) const {
    Error error = *this;
    error.m_kind = kind;
    return error;
}

Error Error::withArray(std::string name) const {
    Details details = *m_details;
    details.array = std::move(name);
    return {std::move(details), m_kind};
}

Error currentError() {
    try {
        throw;
    } catch (const Error& error) {
        return error;
    } catch (const std::bad_alloc&) {
        return {ErrorKind::OutOfMemory, "there is not enough memory"};
    } catch (const std::exception& exception) {
        return {ErrorKind::Internal, fmt::format("internal error ({})", exception.what())};
    } catch (...) {
        return {ErrorKind::Internal, "internal error"};
    }
}

} // namespace tg
