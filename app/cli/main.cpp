#include "app/cli/command.h"
#include "app/cli/python/server.h"
#include "app/cli/terminal.h"
#include "core/io/http/wait_listener.h"
#include "core/io/ssh/terminal_logins.h"
#include "core/os/this_process.h"
#include "core/text/text.h"
#include "core/work/runtime.h"

#include <CLI/CLI.hpp>

#include <sstream>

namespace tg::cli {
namespace {

class Cli11Arguments final : public Arguments {
public:
    explicit Cli11Arguments(CLI::App& app) : m_app(app) {}

    void required(const std::string& name, const std::string& placeholder, std::string& value,
                  const std::string& help) override {
        m_app.add_option(name, value, help)->type_name(placeholder)->required();
    }
    void required(const std::string& name, const std::string& placeholder, Location& value,
                  const std::string& help) override {
        add(name, placeholder, help, [&value](const std::string& given) { value = given; })->required();
    }
    void optional(const std::string& name, const std::string& placeholder, std::optional<std::string>& value,
                  const std::string& help) override {
        add(name, placeholder, help, [&value](const std::string& given) { value = given; });
    }
    // CLI11 would read "010" as octal and "" as 0, and follow the user's locale.
    void optional(const std::string& name, const std::string& placeholder, std::optional<int64_t>& value,
                  const std::string& help) override {
        add(name, placeholder, help, [name, &value](const std::string& given) {
            bool isNumber = false;
            value = QString::fromStdString(given).toLongLong(&isNumber, 10);
            if (!isNumber)
                fail(ErrorKind::Usage, "{} needs a whole number, not {}", name, inQuotes(given));
        });
    }
    void optional(const std::string& name, const std::string& placeholder, std::optional<double>& value,
                  const std::string& help) override {
        add(name, placeholder, help, [name, &value](const std::string& given) {
            bool isNumber = false;
            value = QString::fromStdString(given).toDouble(&isNumber);
            if (!isNumber)
                fail(ErrorKind::Usage, "{} needs a number such as 0.5 or 1e-6, not {}", name,
                     inQuotes(given));
        });
    }
    void repeated(const std::string& name, const std::string& placeholder, std::vector<std::string>& values,
                  const std::string& help) override {
        m_app.add_option(name, values, help)
            ->type_name(placeholder)
            ->allow_extra_args(!name.starts_with('-'));
    }
    void flag(const std::string& name, bool& value, const std::string& help) override {
        m_app.add_flag(name, value, help);
    }

private:
    CLI::Option* add(const std::string& name, const std::string& placeholder, const std::string& help,
                     const std::function<void(const std::string&)>& read) {
        return m_app.add_option_function<std::string>(name, read, help)->type_name(placeholder);
    }

    CLI::App& m_app;
};

struct CommonOptions {
    std::optional<std::string> memory;
    std::optional<int64_t> threads;

    void declare(Arguments& arguments) {
        arguments.optional("--memory", "SIZE", memory, "The memory budget, such as 256MiB (default: 512MiB)");
        arguments.optional("--threads", "N", threads, "How many threads decode (default: one for each core)");
    }

    Resources resources() const { return parseResources(memory, threads); }
};

/// In the order that CLI11 wants. It would take the next argument as the value of "--slice=".
std::vector<std::string> reversedArguments(std::span<char*> given) {
    std::vector<std::string> arguments;
    bool optionsHaveEnded = false;
    for (std::string argument : given.subspan(1)) {
        optionsHaveEnded = optionsHaveEnded || argument == "--";
        const bool hasEmptyValue =
            !optionsHaveEnded && argument.starts_with("--") && argument.find('=') + 1 == argument.size();
        arguments.push_back(argument.substr(0, argument.size() - (hasEmptyValue ? 1 : 0)));
        if (hasEmptyValue)
            arguments.emplace_back();
    }
    std::ranges::reverse(arguments);
    return arguments;
}

ExitStatus run(std::span<char*> given) {
    if (given.size() == 3 && given[1] == serveFlag)
        servePython(QByteArray(given[2]).toInt());
    const std::array commands{lsCommand(),      showCommand(),  statsCommand(),   exportCommand(),
                              findCommand(),    diffCommand(),  checkCommand(),   fetchCommand(),
                              batchesCommand(), auditCommand(), samplesCommand(), confusionCommand(),
                              similarCommand(), mapCommand(),   timelineCommand()};

    CLI::App app("Lists, prints, summarises, checks and exports the arrays in tensor files.",
                 "tensorglass-cli");
    app.set_version_flag("--version", "tensorglass-cli " TENSORGLASS_VERSION);
    app.require_subcommand(0, 1);
    app.footer("Exit status: 0 for success, 1 when a command found what it looks for, 2 for an error.\n"
               "Run 'tensorglass-cli COMMAND --help' for a command's arguments.");
    std::vector<std::string> words = reversedArguments(given);
    CommonOptions common;
    Cli11Arguments before(app);
    common.declare(before);
    for (const auto& command : commands) {
        const Description description = command->describe();
        Cli11Arguments arguments(*app.add_subcommand(description.name, description.summary)
                                      ->footer("Examples:\n" + description.examples));
        // Declaring the arguments of them all would take a twentieth of a short command's time.
        if (std::ranges::find(words, description.name) != words.end()) {
            command->declare(arguments);
            common.declare(arguments);
        }
    }
    try {
        app.parse(std::move(words));
    } catch (const CLI::ParseError& error) {
        if (error.get_exit_code() != 0)
            fail(ErrorKind::Usage, "{}; see --help", error.what());
        std::ostringstream text; // The help, or the version.
        app.exit(error, text);
        printLine(text.view().substr(0, text.view().find_last_not_of('\n') + 1));
        return ExitStatus::Success;
    }

    for (const auto& command : commands) {
        if (app.got_subcommand(command->describe().name)) {
            const ssh::TerminalLogins logins;
            Runtime runtime(common.resources());
            Job job(runtime);
            const JobMonitor monitor(job);
            return command->run(job);
        }
    }
    fail(ErrorKind::Usage, "a command is needed, such as ls or show; see --help");
}

constexpr const char* memoryAdvice = "; try a smaller --memory, or fewer --threads";

/// Memory may run out where no exception can pass, as in a destructor or a library's callback.
void reportUncaughtLackOfMemory() {
    static const std::terminate_handler usual = std::set_terminate([] {
        try {
            if (std::current_exception())
                throw;
        } catch (const std::bad_alloc&) {
            std::fprintf(stderr, "tensorglass-cli: there is not enough memory%s\n", memoryAdvice);
            std::_Exit(static_cast<int>(ExitStatus::Failure));
        } catch (...) { // The usual handler names it.
        }
        usual();
    });
}

} // namespace
} // namespace tg::cli

int main(int argc, char** argv) {
    tg::os::configureProcess();
    tg::cli::reportUncaughtLackOfMemory();
    const tg::http::WaitListener waits(tg::cli::printDiagnostic);
    const auto status = tg::capture([&] { return tg::cli::run({argv, static_cast<size_t>(argc)}); });
    if (!status)
        tg::cli::printDiagnostic(
            status.error().message() +
            (status.error().kind() == tg::ErrorKind::OutOfMemory ? tg::cli::memoryAdvice : ""));
    return static_cast<int>(status ? *status : tg::cli::ExitStatus::Failure);
}
