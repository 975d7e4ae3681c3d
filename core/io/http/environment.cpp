#include "core/io/http/environment.h"

#include "core/base/error.h"

#include <QDir>
#include <QRegularExpression>

namespace tg::http {

std::string variable(const char* name) {
    return qgetenv(name).trimmed().toStdString();
}

bool isSwitchedOn(const char* name) {
    const QByteArray value = qgetenv(name).trimmed().toLower();
    return value == "1" || value == "on" || value == "yes" || value == "true";
}

QString pathIn(const char* name, const QString& usual) {
    static const QRegularExpression reference(uR"(^~(?=/|$)|\$(?|(\w+)|\{(\w+)\}))"_qs);
    const QString given = qEnvironmentVariableIsEmpty(name) ? usual : qEnvironmentVariable(name);
    QString path;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : reference.globalMatch(given)) {
        path += given.mid(done, match.capturedStart() - done);
        path += match.captured() == u"~"
                    ? QDir::homePath()
                    : qEnvironmentVariable(match.captured(1).toUtf8().constData(), match.captured());
        done = match.capturedEnd();
    }
    return path + given.mid(done);
}

QUrl endpointUrl(const std::string& text) {
    const QUrl url(QString::fromStdString(text.substr(0, text.find_last_not_of('/') + 1)));
    const bool isPlain = (url.scheme() == u"https" || url.scheme() == u"http") && !url.host().isEmpty() &&
                         url.userInfo().isEmpty() && !url.hasQuery() && !url.hasFragment();
    return isPlain ? url : QUrl();
}

void requirePlainSecret(const std::string& secret, const std::string& source) {
    if (!std::ranges::all_of(secret, [](char c) { return c > ' ' && c <= '~'; }))
        fail(ErrorKind::Usage, "{} must hold only the token, in ASCII and without spaces", source);
}

} // namespace tg::http
