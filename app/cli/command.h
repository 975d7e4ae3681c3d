#pragma once

#include "core/base/location.h"
#include "core/source/source.h"

namespace tg::cli {

enum class ExitStatus { Success = 0, Found = 1, Failure = 2 };

/// What a subcommand accepts. It hides CLI11, whose header is slow to compile. The variables must
/// live until the command has run.
class Arguments {
public:
    virtual ~Arguments() = default;

    /// A name without dashes is positional, and "-o,--output" is one option with two spellings.
    virtual void required(const std::string& name, const std::string& placeholder, std::string& value,
                          const std::string& help) = 0;
    virtual void required(const std::string& name, const std::string& placeholder, Location& value,
                          const std::string& help) = 0;
    virtual void optional(const std::string& name, const std::string& placeholder,
                          std::optional<std::string>& value, const std::string& help) = 0;
    virtual void optional(const std::string& name, const std::string& placeholder,
                          std::optional<int64_t>& value, const std::string& help) = 0;
    virtual void optional(const std::string& name, const std::string& placeholder,
                          std::optional<double>& value, const std::string& help) = 0;
    /// May be given any number of times.
    virtual void repeated(const std::string& name, const std::string& placeholder,
                          std::vector<std::string>& values, const std::string& help) = 0;
    virtual void flag(const std::string& name, bool& value, const std::string& help) = 0;
};

struct Description {
    std::string name;
    std::string summary;
    std::string examples;
};

class Command {
public:
    virtual ~Command() = default;

    virtual Description describe() const = 0;
    virtual void declare(Arguments& arguments) = 0;
    /// Throws an Error to fail.
    virtual ExitStatus run(Job& job) = 0;
};

std::unique_ptr<Command> lsCommand();
std::unique_ptr<Command> showCommand();
std::unique_ptr<Command> statsCommand();
std::unique_ptr<Command> exportCommand();
std::unique_ptr<Command> findCommand();
std::unique_ptr<Command> diffCommand();
std::unique_ptr<Command> checkCommand();
std::unique_ptr<Command> timelineCommand();
std::unique_ptr<Command> fetchCommand();
std::unique_ptr<Command> batchesCommand();
std::unique_ptr<Command> auditCommand();
std::unique_ptr<Command> samplesCommand();
std::unique_ptr<Command> confusionCommand();
std::unique_ptr<Command> similarCommand();
std::unique_ptr<Command> mapCommand();

} // namespace tg::cli
