// Answers one line on each TCP connection, in a thread of its own.

#pragma once

#include <arpa/inet.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <sstream>
#include <string>
#include <thread>

using Answer = std::string (*)(const std::string &order, std::istream &arguments);

inline void answer_one(int connection, Answer answer) {
  char line[256] = {};
  if (recv(connection, line, sizeof(line) - 1, 0) > 0) {
    std::istringstream words(line);
    std::string order;
    words >> order;
    std::string reply = answer(order, words);
    send(connection, reply.data(), reply.size(), MSG_NOSIGNAL);
  }
  close(connection);
}

[[noreturn]] inline void serve(const char *port, Answer answer) {
  sockaddr_in address = {};
  address.sin_family = AF_INET;
  address.sin_port = htons(static_cast<std::uint16_t>(std::atoi(port)));
  int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  int yes = 1;
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes));
  if (bind(listener, reinterpret_cast<sockaddr *>(&address), sizeof(address)) != 0 ||
      listen(listener, SOMAXCONN) != 0)
    std::abort();
  for (;;) {
    int connection = accept4(listener, nullptr, nullptr, SOCK_CLOEXEC);
    if (connection >= 0)
      std::thread(answer_one, connection, answer).detach();
  }
}
