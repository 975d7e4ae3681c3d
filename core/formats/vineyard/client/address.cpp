#include "core/formats/vineyard/client/address.h"

#include "core/base/error.h"

#include <QUrl>

namespace tg::vineyard {

Address Address::parse(std::string_view text) {
    constexpr std::string_view separator = "://";
    if (Location(std::string(text)).scheme() == schemeName)
        text.remove_prefix(text.find(separator) + separator.size());
    if (text.starts_with('/'))
        return {.path = std::string(text)};

    if (text.ends_with('/'))
        text.remove_suffix(1);
    QUrl url;
    url.setAuthority(QString::fromUtf8(text.data(), std::ssize(text)), QUrl::StrictMode);
    if (!url.isValid() || url.host().isEmpty() || url.port() == 0 || text.find_first_of("/@") != text.npos)
        fail(ErrorKind::Usage, "an address is vineyard:///path/to.sock or vineyard://host:port");
    Address address{.host = url.host(QUrl::FullyEncoded).toStdString()};
    address.port = static_cast<uint16_t>(url.port(address.port));
    return address;
}

Location Address::location() const {
    if (isIpc())
        return fmt::format("{}://{}", schemeName, path);
    return fmt::format("{}://{}:{}", schemeName, host.find(':') != host.npos ? "[" + host + "]" : host, port);
}

} // namespace tg::vineyard
