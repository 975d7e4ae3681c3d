#include "core/base/location.h"

#include <QRegularExpression>

#include <filesystem>

namespace tg {

Location::Location(std::string given) : m_given(std::move(given)), m_text(m_given) {
    if (m_given.find("://") == std::string::npos)
        return;
    // Not QUrl, which gives nothing for a mistyped URL, such as one with a bare "/" in its password.
    static const QRegularExpression parts(
        uR"(^(\s*([a-z][a-z0-9+.-]*)://)(?:[^/?#]*@|[^/?#:\[]*:(?!\d*(?:[/?#]|$))[^@]*@)?([^?#]*))"_qs,
        QRegularExpression::CaseInsensitiveOption);
    const auto match = parts.match(QString::fromStdString(m_given));
    m_scheme = match.captured(2).toLower().toStdString();
    // These two hold a path, in which "@" and "?" are ordinary characters.
    if (match.hasMatch() && m_scheme != "vineyard" && m_scheme != "file")
        m_text = (match.captured(1) + match.captured(3)).toStdString();
}

Location Location::ofUrl(const std::string& given) {
    static const QRegularExpression anyScheme(uR"(^\s*([a-z][a-z0-9+.-]*:/+|https?/+|:?//)?)"_qs,
                                              QRegularExpression::CaseInsensitiveOption);
    const std::string start = anyScheme.match(QString::fromStdString(given)).captured().toStdString();
    const std::string usual = "http://";
    Location location(given);
    location.m_text = start + Location(usual + given.substr(start.size())).text().substr(usual.size());
    return location;
}

std::string Location::stored() const {
    return isPath() && !isEmpty() && !hasSecrets() ? std::filesystem::absolute(m_text).string() : m_text;
}

} // namespace tg
