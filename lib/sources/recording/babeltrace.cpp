#include "sources/recording/babeltrace.hpp"

#include "base/bytes.hpp"

namespace clrtap::recording::babeltrace {
namespace {

using Value = Handle<bt_value, bt_value_put_ref>;

/// Throws BadData, with the root cause, if a libbabeltrace2 status is negative, which means an
/// error. The library lists the root cause first.
void check(int status) {
  if (status >= 0) {
    return;
  }
  const Handle<const bt_error, bt_error_release> error{bt_current_thread_take_error()};
  if (!error || bt_error_get_cause_count(error.get()) == 0) {
    throw BadData{"libbabeltrace2 gives no reason"};
  }
  const std::string_view cause =
      bt_error_cause_get_message(bt_error_borrow_cause_by_index(error.get(), 0));
  // What follows the colon is a list of the library's addresses and variables.
  throw BadData{std::string{cause.substr(0, cause.find(": "))}};
}

bt_graph_simple_sink_component_initialize_func_status keep_iterator(bt_message_iterator* iterator,
                                                                    void* streams) {
  static_cast<std::vector<Stream>*>(streams)->emplace_back(iterator);
  return BT_GRAPH_SIMPLE_SINK_COMPONENT_INITIALIZE_FUNC_STATUS_OK;
}

bt_graph_simple_sink_component_consume_func_status consume_nothing(
    bt_message_iterator* /*iterator*/, void* /*streams*/) {
  return BT_GRAPH_SIMPLE_SINK_COMPONENT_CONSUME_FUNC_STATUS_OK;
}

}  // namespace

CtfPlugin::CtfPlugin() {
  bt_logging_set_global_level(BT_LOGGING_LEVEL_NONE);
  const bt_plugin* plugin = nullptr;
  // Plugins in the user's home folder are not searched, because this may run inside the daemon.
  check(bt_plugin_find("ctf", BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE, BT_FALSE, &plugin));
  plugin_.reset(plugin);
  if (plugin == nullptr) {
    throw std::runtime_error{"libbabeltrace2's ctf plugin is not installed"};
  }
  source_ = bt_plugin_borrow_source_component_class_by_name_const(plugin, "fs");
}

std::string CtfPlugin::trace_identity(const std::filesystem::path& folder) const {
  const Value parameters{bt_value_map_create()};
  check(bt_value_map_insert_string_entry(parameters.get(), "type", "directory"));
  check(bt_value_map_insert_string_entry(parameters.get(), "input", folder.c_str()));
  const Handle<bt_query_executor, bt_query_executor_put_ref> query{
      bt_query_executor_create(bt_component_class_source_as_component_class_const(source_),
                               "babeltrace.support-info", parameters.get())};
  const bt_value* answer = nullptr;
  check(bt_query_executor_query(query.get(), &answer));
  const Handle<const bt_value, bt_value_put_ref> owner{answer};
  const bt_value* group = answer != nullptr && bt_value_is_map(answer) != 0
                              ? bt_value_map_borrow_entry_value_const(answer, "group")
                              : nullptr;
  return group == nullptr ? folder.string() : bt_value_string_get(group);
}

Stream::~Stream() {
  for (const bt_message* message : batch_) {
    bt_message_put_ref(message);
  }
}

const bt_message* Stream::next() {
  if (!batch_.empty()) {
    bt_message_put_ref(batch_.front());
    batch_ = batch_.subspan(1);
  }
  while (batch_.empty()) {
    bt_message_array_const messages = nullptr;
    std::uint64_t count = 0;
    const auto status = bt_message_iterator_next(iterator_, &messages, &count);
    check(status);
    if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_END) {
      return nullptr;
    }
    if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_OK) {
      batch_ = {messages, count};
    }
  }
  return batch_.front();
}

Trace::Trace(const CtfPlugin& plugin, const std::vector<std::filesystem::path>& folders)
    : graph_{bt_graph_create(0)} {
  const Value parameters{bt_value_map_create()};
  bt_value* inputs = nullptr;
  check(bt_value_map_insert_empty_array_entry(parameters.get(), "inputs", &inputs));
  for (const std::filesystem::path& folder : folders) {
    check(bt_value_array_append_string_element(inputs, folder.c_str()));
  }
  const bt_component_source* source = nullptr;
  check(bt_graph_add_source_component(graph_.get(), plugin.source(), "source", parameters.get(),
                                      BT_LOGGING_LEVEL_NONE, &source));

  const std::uint64_t ports = bt_component_source_get_output_port_count(source);
  streams_.reserve(ports);  // keep_iterator() must not throw through the C library.
  for (std::uint64_t port = 0; port < ports; ++port) {
    const bt_component_sink* sink = nullptr;
    check(bt_graph_add_simple_sink_component(graph_.get(), std::to_string(port).c_str(),
                                             keep_iterator, consume_nothing, nullptr, &streams_,
                                             &sink));
    check(bt_graph_connect_ports(
        graph_.get(), bt_component_source_borrow_output_port_by_index_const(source, port),
        bt_component_sink_borrow_input_port_by_index_const(sink, 0), nullptr));
  }
  if (ports > 0) {
    check(bt_graph_run_once(graph_.get()));  // This creates the iterators.
  }
}

}  // namespace clrtap::recording::babeltrace
