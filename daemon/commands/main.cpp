#include <CLI/CLI.hpp>
#include <cstdio>

#include "base/log.hpp"
#include "base/text.hpp"
#include "daemon/commands/commands.hpp"
#include "daemon/service/installation.hpp"
#include "daemon_config/config.hpp"
#include "incidents/job.hpp"
#include "incidents/worker.hpp"
#include "views/text_table.hpp"

namespace {

using namespace clrtap;  // NOLINT(google-build-using-namespace): main is outside it

int dispatch(int argc, char** argv) {
  CLI::App app{"Turns the CLR events of .NET processes into Graphite and Prometheus metrics.",
               "clrtap"};
  app.set_version_flag("--version", "clrtap " CLRTAP_VERSION);
  app.require_subcommand(0, 1);  // With a minimum of 1, CLI11 would not name an unknown command.

  int status = 0;
  std::string config_file;
  const auto add = [&](const char* name, const char* summary, const std::function<int()>& command) {
    return app.add_subcommand(name, summary)->callback([&status, command] { status = command(); });
  };
  const auto with_config = [&](CLI::App* command) {
    command->add_option("--config", config_file, "The daemon's config")->type_name("FILE");
    return command;
  };

  // For the commands that talk to a running daemon, which is most likely the installed service.
  const auto daemons_config = [&]() -> std::filesystem::path {
    return config_file.empty() ? installed_config() : std::filesystem::path{config_file};
  };

  with_config(add("run", "Run the daemon", [&] { return commands::run(config_file); }));

  bool diagnostics = false;
  const auto for_apps = [&](CLI::App* command) {
    command->add_flag("--diagnostics", diagnostics,
                      "Also connect the runtime's diagnostics port to the daemon, for exception "
                      "types and the thread pool");
    return with_config(command);
  };

  std::vector<std::string> program;
  CLI::App* exec = for_apps(add("exec", "Run a command so that it can be traced",
                                [&] { return commands::exec(config_file, diagnostics, program); }));
  exec->positionals_at_end()
      ->add_option("COMMAND", program, "After --: dotnet App.dll")
      ->required();

  const std::map<std::string, clr::EnvironmentFormat> env_formats{
      {"shell", clr::EnvironmentFormat::shell},
      {"systemd", clr::EnvironmentFormat::systemd},
      {"docker", clr::EnvironmentFormat::docker}};
  std::string env_format = "shell";
  CLI::App* env = for_apps(add("env", "Print the environment in which an app can be traced", [&] {
    return commands::env(config_file, diagnostics, env_formats.at(env_format));
  }));
  env->add_option("--format", env_format, "For eval, EnvironmentFile= or --env-file")
      ->check(CLI::IsMember(env_formats));

  std::string trace;
  std::string replay_format = "report";
  CLI::App* replay = with_config(add("replay", "Print the metrics of a recorded trace", [&] {
    return commands::replay(config_file, trace, replay_format);
  }));
  replay->add_option("TRACE", trace, "A trace folder, a .trace.zip or a .nettrace")->required();
  replay->add_option("--format", replay_format, "The default is a report for a person")
      ->check(CLI::IsMember({"report", "prometheus", "graphite", "json"}));

  std::uint32_t pid = 0;
  std::string address;
  CLI::App* doctor =
      with_config(add("doctor", "Say why this host or a process gives no data, and how to fix it",
                      [&] { return commands::doctor(daemons_config(), address, pid); }));
  doctor->add_option("--address", address, "The daemon's HOST:PORT");
  doctor->add_option("PID", pid, "Check only this process")->check(CLI::PositiveNumber);

  commands::TopOptions top_options;
  CLI::App* top = with_config(add("top", "Show a live table of the processes",
                                  [&] { return commands::top(daemons_config(), top_options); }));
  top->add_option("--address", top_options.address, "The daemon's HOST:PORT");
  top->add_option("--sort", top_options.sort, "The column to sort by")
      ->check(CLI::IsMember(views::Order::names()));
  top->add_flag("--once", top_options.once, "Print the table once, for scripts");

  std::string target;
  with_config(add("capture", "Have the daemon save the last minute's trace, and print its folder",
                  [&] { return commands::capture(daemons_config(), target); }))
      ->add_option("PROCESS", target, "A pid or an app; the default is every process");
  add(incidents::worker_command, "", incidents::run_worker)->group("");  // Hidden.

  add("check-config", "Check a config file", [&] { return commands::check_config(config_file); })
      ->add_option("FILE", config_file)
      ->required();

  with_config(add("cleanup", "Remove the session, daemons and files that a stopped clrtap left",
                  [&] { return commands::cleanup(config_file); }));

  add("list-metrics", "Print every metric, as Markdown", commands::list_metrics);

  try {
    app.parse(argc, argv);
    if (app.get_subcommands().empty()) {
      throw CLI::RequiredError::Subcommand(1);
    }
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return status;
}

int fail(const std::exception& error, int status) {
  std::ignore = std::fputs(("clrtap: " + printable(error.what()) + "\n").c_str(), stderr);
  return status;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    log::start();
    return dispatch(argc, argv);
  } catch (const config::Error& error) {
    return fail(error, commands::bad_config_status);
  } catch (const std::exception& error) {
    return fail(error, 1);
  }
}
