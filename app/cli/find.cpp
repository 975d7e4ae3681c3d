#include "app/cli/command.h"

namespace tg::cli {
namespace {

class Find final : public Command {
public:
    Description describe() const override { return {"find", "Not yet available", "  tensorglass-cli find"}; }
    void declare(Arguments&) override {}
    ExitStatus run(Job&) override { fail(ErrorKind::Unsupported, "it is not yet available"); }
};

} // namespace

std::unique_ptr<Command> findCommand() {
    return std::make_unique<Find>();
}

} // namespace tg::cli
