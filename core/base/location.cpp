#include "core/base/location.h"

#include <QRegularExpression>

#include <filesystem>

namespace tg {
namespace {

/// The user's name is no secret, and "?", "#" and "@" are ordinary characters in the path.
std::string sshWithoutPassword(const std::string& given) {
    const size_t start = given.find("://") + 3;
    const size_t slash = std::min(given.find('/', start), given.size());
    const size_t colon = given.find(':', start);
    const size_t lastAt = given.rfind('@');
    if (colon >= slash || lastAt == std::string::npos || lastAt < colon || given.find('[', start) < colon)
        return given;
    if (given.find_first_not_of("0123456789", colon + 1) == slash)
        return given; // A port.
    // A password may hold any character, so all goes that could be part of it.
    return given.substr(0, colon) + given.substr(lastAt);
}

/// Empty if the file URL names another machine, or no path.
std::string localPathIn(const std::string& url) {
    const size_t start = url.find("://") + 3;
    const size_t slash = std::min(url.find('/', start), url.size());
    const QByteArray host = QByteArray::fromStdString(url.substr(start, slash - start)).toLower();
    const QByteArray path = QByteArray::fromPercentEncoding(QByteArray::fromStdString(url.substr(slash)));
    return (host.isEmpty() || host == "localhost") && !path.contains('\0') ? path.toStdString() : "";
}

} // namespace

Location::Location(std::string given) : m_given(std::move(given)), m_text(m_given) {
    if (m_given.find("://") == std::string::npos)
        return;
    // Not QUrl, which gives nothing for a mistyped URL, such as one with a bare "/" in its password.
    static const QRegularExpression parts(
        uR"(^(\s*([a-z][a-z0-9+.-]*)://)(?:[^/?#]*@|[^/?#:\[]*:(?!\d*(?:[/?#]|$))[^@]*@)?([^?#]*)([^?]*))"_qs,
        QRegularExpression::CaseInsensitiveOption);
    const auto match = parts.match(QString::fromStdString(m_given));
    m_scheme = match.captured(2).toLower().toStdString();
    if (!match.hasMatch() || m_scheme == "vineyard") // Its path may hold "@" and "?".
        return;
    if (m_scheme == "ssh") {
        m_text = sshWithoutPassword(m_given);
    } else if (const std::string path = m_scheme == "file" ? localPathIn(m_given) : ""; !path.empty()) {
        m_given = m_text = path;
        m_scheme.clear();
    } else {
        // The name of an object may hold "#".
        const bool namesObject = m_scheme == "s3" || m_scheme == "gs" || m_scheme == "hf";
        QString rest = match.captured(3) + (namesObject ? match.captured(4) : QString());
        // A bucket has no port, but a secret key may begin like one: with "/", or with digits and "/".
        if (namesObject && rest.section(u'/', 0, 0).contains(u':'))
            rest.remove(0, rest.indexOf(u'@') + 1);
        m_text = (match.captured(1) + rest).toStdString();
    }
}

Location Location::ofUrl(const std::string& given) {
    static const QRegularExpression anyScheme(uR"(^\s*([a-z][a-z0-9+.-]*:/+|https?/+|:?//)?)"_qs,
                                              QRegularExpression::CaseInsensitiveOption);
    const std::string start = anyScheme.match(QString::fromStdString(given)).captured().toStdString();
    const std::string usual = "http://";
    Location location(given);
    if (location.m_scheme == "ssh")
        return location;
    location.m_text = start + Location(usual + given.substr(start.size())).text().substr(usual.size());
    return location;
}

std::string Location::stored() const {
    return isPath() && !isEmpty() && !hasSecrets() ? std::filesystem::absolute(m_text).string() : m_text;
}

} // namespace tg
