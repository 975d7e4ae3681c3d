#pragma once

namespace tg::ssh {

/// For the command line. While it lives, ssh may ask on the terminal. When it goes, so does each ssh.
class TerminalLogins {
public:
    TerminalLogins();
    ~TerminalLogins();
    TerminalLogins(const TerminalLogins&) = delete;
    TerminalLogins& operator=(const TerminalLogins&) = delete;
};

} // namespace tg::ssh
