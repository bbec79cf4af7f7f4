// Prints the addresses of a name, by the resolver of whichever C library it is linked with.

#include <netdb.h>
#include <stdio.h>

enum { ADDRESS_BYTES = 64 };

int main(int count, char **arguments) {
  const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
  struct addrinfo *found = NULL;
  int failure = count == 2 ? getaddrinfo(arguments[1], NULL, &hints, &found) : EAI_NONAME;
  if (failure) {
    printf("error: %s\n", gai_strerror(failure));
    return 1;
  }
  for (const struct addrinfo *entry = found; entry; entry = entry->ai_next) {
    char address[ADDRESS_BYTES];
    getnameinfo(entry->ai_addr, entry->ai_addrlen, address, sizeof(address), NULL, 0,
                NI_NUMERICHOST);
    puts(address);
  }
  freeaddrinfo(found);
  return 0;
}
