#include "app/cli/command.h"

namespace tg::cli {
namespace {

class Diff final : public Command {
public:
    Description describe() const override { return {"diff", "Not yet available", "  tensorglass-cli diff"}; }
    void declare(Arguments&) override {}
    ExitStatus run(Job&) override { fail(ErrorKind::Unsupported, "it is not yet available"); }
};

} // namespace

std::unique_ptr<Command> diffCommand() {
    return std::make_unique<Diff>();
}

} // namespace tg::cli
