#include "core/formats/scheme.h"

#include "core/formats/url/url.h"
#include "core/formats/vineyard/vineyard.h"

#include <QLatin1StringView>

namespace tg {

const Scheme* schemeOf(std::string_view location) {
    static constexpr std::array all{&httpScheme, &httpsScheme, &vineyard::scheme};
    const auto latin1 = [](std::string_view text) {
        return QLatin1StringView(text.data(), std::ssize(text));
    };
    for (const Scheme* scheme : all) {
        if (latin1(location).startsWith(latin1(scheme->prefix), Qt::CaseInsensitive))
            return scheme;
    }
    return nullptr;
}

} // namespace tg
