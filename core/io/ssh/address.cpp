#include "core/io/ssh/address.h"

#include "core/base/error.h"
#include "core/text/text.h"

#include <algorithm>
#include <charconv>

namespace tg::ssh {
namespace {

/// ssh puts the user and the host into the shell commands of ProxyCommand and Match, unquoted.
void requirePlain(std::string_view name, std::string_view what, std::string_view punctuation) {
    const auto isPlain = [&](char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
               punctuation.find(c) != punctuation.npos;
    };
    if (name.empty())
        fail(ErrorKind::Usage, "the {} is missing; write ssh://[user@]host[:port]/path", what);
    if (name.starts_with('-') || !std::ranges::all_of(name, isPlain))
        fail(ErrorKind::Usage,
             "{} is no valid {}: it may have only letters, digits and any of \"{}\", and no dash first; "
             "give an unusual one an alias in ~/.ssh/config",
             inQuotes(name), what, punctuation);
}

int portIn(std::string_view text) {
    int port = 0;
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), port);
    if (!text.empty() &&
        (fault != std::errc() || end != text.data() + text.size() || port < 1 || port > 65535))
        fail(ErrorKind::Usage, "the port must be a number from 1 to 65535; write ssh://host/path, "
                               "or ssh://host/~/path for the home folder, and an IPv6 address in brackets");
    return port;
}

Destination destinationIn(std::string_view text) {
    Destination destination;
    if (const size_t at = text.rfind('@'); at != text.npos) {
        destination.user = text.substr(0, at);
        requirePlain(destination.user, "user name", "._-+@");
        text.remove_prefix(at + 1);
    }
    const size_t bracket = text.starts_with('[') ? text.find(']') : text.npos;
    const size_t colon = std::min(text.find(':', bracket == text.npos ? 0 : bracket), text.size());
    const bool isIpv6 = bracket != text.npos && bracket + 1 == colon;
    destination.port = portIn(text.substr(std::min(colon + 1, text.size())));
    destination.host = isIpv6 ? text.substr(1, bracket - 1) : text.substr(0, colon);
    requirePlain(destination.host, "host", isIpv6 ? ":." : "._-+");
    return destination;
}

} // namespace

Address Address::of(const Location& location) {
    if (location.hasSecrets())
        fail(
            ErrorKind::Usage,
            "an ssh address takes no password; use a key, or leave the password out and ssh will ask for it");
    const std::string rest = location.text().substr(location.text().find("://") + 3);
    const size_t slash = std::min(rest.find('/'), rest.size());
    Address address{destinationIn(rest.substr(0, slash)), rest.substr(slash)};
    if (address.path.find('\0') != std::string::npos)
        fail(ErrorKind::Usage, "a path cannot hold a null character");
    if (address.path.empty() || address.path == "/~" || address.path.starts_with("/~/"))
        address.path.replace(0, 2, ".");
    return address;
}

} // namespace tg::ssh
