#pragma once

#include <string>

namespace tg {

/// Where a source or a target lies: a path, a file that is built into the program, as in
/// ":/sample/waves.hpt", or an address with a scheme. A URL's user, password and query may be secrets,
/// so only `withSecrets` gives them.
class Location {
public:
    Location() = default;
    /// Any text is a location: what is nothing else is a path.
    Location(std::string given);
    Location(const char* given) : Location(std::string(given)) {}
    /// For text that is meant as a URL, though its scheme may be missing or mistyped.
    static Location ofUrl(const std::string& given);

    bool isEmpty() const { return m_given.empty(); }
    bool isBuiltIn() const { return m_given.starts_with(":/"); }
    bool isPath() const { return m_scheme.empty() && !isBuiltIn(); }
    /// In lower case and without "://". Empty unless it is an address.
    const std::string& scheme() const { return m_scheme; }

    /// The form to show. It may hold any bytes, as a path can.
    const std::string& text() const { return m_text; }
    /// The form for settings, scripts and commands, which works from any folder.
    std::string stored() const;
    /// If so, `text` and `stored` may not be enough to open it.
    bool hasSecrets() const { return m_text != m_given; }
    /// Exactly as it was given. Only for whoever opens it.
    const std::string& withSecrets() const { return m_given; }

    bool operator==(const Location& other) const { return m_given == other.m_given; }
    auto operator<=>(const Location& other) const { return m_given <=> other.m_given; }

private:
    std::string m_given;
    std::string m_text;
    std::string m_scheme;
};

} // namespace tg
