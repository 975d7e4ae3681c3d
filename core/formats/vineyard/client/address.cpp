#include "core/formats/vineyard/client/address.h"

#include "core/base/error.h"
#include "core/formats/vineyard/vineyard.h"

#include <QUrl>

namespace tg::vineyard {

const Scheme scheme{addressPrefix, openStore, putTensors};

Address Address::parse(std::string_view text) {
    if (schemeOf(text) == &scheme)
        text.remove_prefix(addressPrefix.size());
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

std::string Address::location() const {
    if (isIpc())
        return std::string(addressPrefix) + path;
    return fmt::format("{}{}:{}", addressPrefix, host.find(':') != host.npos ? "[" + host + "]" : host, port);
}

} // namespace tg::vineyard
