#pragma once

#include <QUrl>

#include <string>

// Settings that the clients of a service take from the environment.
namespace tg::http {

/// Without the white space around it. Empty if it is not set.
std::string variable(const char* name);
/// "1", "on", "yes" or "true", in any case.
bool isSwitchedOn(const char* name);
/// The variable's value or else `usual`, with "~" and "$NAME" expanded.
QString pathIn(const char* name, const QString& usual);

/// Without a final "/". Invalid unless it is an http(s) URL with neither a user nor a query.
QUrl endpointUrl(const std::string& text);

/// Throws Usage, naming only the `source`, unless the secret can stand in a header.
void requirePlainSecret(const std::string& secret, const std::string& source);

} // namespace tg::http
