#pragma once

#include <memory>

#include "base/endpoint.hpp"
#include "base/event_loop.hpp"
#include "export/graphite/graphite_queue.hpp"
#include "export/graphite/health.hpp"

namespace clrtap::exporters {

/// Writes a queue to one carbon, and never makes anything else wait for it.
///
/// Once a minute it closes its side of the connection and waits for carbon to close the other. That
/// proves that carbon has read everything, and the new connection looks up the name again.
/// Some relays never close. Such a peer gets the unconfirmed points a second time, and then keeps
/// one connection for an hour.
class GraphiteSender {
 public:
  GraphiteSender(EventLoop& loop, Endpoint carbon, Health& health, GraphiteHealth& own_metrics);
  ~GraphiteSender();

  void send(GraphiteQueue::Batch batch, std::size_t byte_limit);
  /// Later batches, and those not yet confirmed, go to another address.
  void redirect(Endpoint carbon);
  [[nodiscard]] const Endpoint& address() const;
  [[nodiscard]] const GraphiteQueue& queue() const;

 private:
  struct Connection;
  std::shared_ptr<Connection> connection_;
};

}  // namespace clrtap::exporters
