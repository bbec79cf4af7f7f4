// Hands new TCP connections of one network namespace to a proxy in it, and
// shows both ends each other's real addresses.
//
// A connection that starts in the namespace is redirected as it connects, where
// its sender is known. One from outside is steered as it arrives.

#include <linux/bpf.h>
#include <linux/in.h>
#include <linux/in6.h>
#include <stdbool.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#define AF_INET 2
#define AF_INET6 10

// What a cgroup's program returns to let the call go on.
#define PROCEED 1

#define INLINE static __always_inline

char licence[] SEC("license") = "Apache-2.0";

// IPv4 is held as ::ffff:a.b.c.d.
struct address {
  __be32 words[4];
};

struct endpoint {
  struct address address;
  __u32 port;
};

// The real ends of a socket that leads to or from the proxy. An end whose port
// is 0 is as the kernel has it.
struct real_ends {
  struct endpoint source;
  struct endpoint destination;
  __u32 is_accepted;
};

struct handshake {
  struct endpoint from;
  struct endpoint to;
};

enum family { IPV4, IPV6 };
enum owner { NOBODY, TARGET, NODE };

// The loader fills these in.
volatile const __u64 network;
volatile const __u8 ports[65536 / 8];
volatile const __u8 to_others;
volatile const __u8 to_self;
volatile const __u8 sidecar_reenters;
volatile const __u32 own_group;
volatile const __u32 last_group;
volatile const __u32 listener_priority;
volatile const __u32 listener_ports[2];
volatile const struct address own_addresses[2];

// Nanoseconds since boot. Nothing is diverted from then on.
struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, __u64);
} deadline SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_ARRAY);
  __uint(max_entries, 1);
  __type(key, __u32);
  __type(value, __u64);
} from_node SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __uint(max_entries, 4096);
  __type(key, struct address);
  __type(value, __u32);
} owners SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(max_entries, 128);
  __type(key, __u32);
  __type(value, __u32);
} spared_users SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_SOCKMAP);
  __uint(max_entries, 2);
  __type(key, __u32);
  __type(value, __u32);
} listeners SEC(".maps");

struct {
  __uint(type, BPF_MAP_TYPE_SK_STORAGE);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __type(key, int);
  __type(value, struct real_ends);
} real_ends SEC(".maps");

// Carries the real ends from a socket that connects to the one that is accepted.
struct {
  __uint(type, BPF_MAP_TYPE_LRU_HASH);
  __uint(max_entries, 8192);
  __type(key, struct handshake);
  __type(value, struct real_ends);
} handshakes SEC(".maps");

INLINE struct address of_ipv4(__be32 ip) {
  return (struct address){{0, 0, bpf_htonl(0xffff), ip}};
}

// The verifier wants each word of a context read by itself.
INLINE struct address of_ipv6(const volatile __be32 *ip) {
  return (struct address){{ip[0], ip[1], ip[2], ip[3]}};
}

INLINE bool is_same(const struct address *one, const struct address *other) {
  return one->words[0] == other->words[0] && one->words[1] == other->words[1] &&
         one->words[2] == other->words[2] && one->words[3] == other->words[3];
}

INLINE bool is_ipv4(const struct address *address) {
  struct address mapped = of_ipv4(address->words[3]);
  return is_same(address, &mapped);
}

// A connection to 0.0.0.0 or :: goes to loopback too.
INLINE bool is_loopback(const struct address *address) {
  __u32 last = bpf_ntohl(address->words[3]);
  if (is_ipv4(address))
    return last >> 24 == IN_LOOPBACKNET || last == 0;
  return !address->words[0] && !address->words[1] && !address->words[2] && last <= 1;
}

INLINE bool is_link_local(const struct address *address) {
  return bpf_ntohl(address->words[0]) >> 16 == 0xfe80;
}

INLINE struct address loopback_like(const struct address *address) {
  if (is_ipv4(address))
    return of_ipv4(bpf_htonl(INADDR_LOOPBACK));
  return (struct address){{0, 0, 0, bpf_htonl(1)}};
}

INLINE enum owner owner_of(const struct address *address) {
  __u32 *owner = bpf_map_lookup_elem(&owners, address);
  return owner ? *owner : NOBODY;
}

INLINE bool is_own(const struct address *address) {
  return is_loopback(address) || owner_of(address) == TARGET;
}

INLINE bool is_diverted(__u16 port) {
  // An older verifier needs the bound spelled out, and the compiler would drop it.
  __u64 byte = port / 8;
  asm volatile("" : "+r"(byte));
  if (!(ports[byte % sizeof(ports)] >> (port % 8) & 1))
    return false;
  __u32 first = 0;
  __u64 *end = bpf_map_lookup_elem(&deadline, &first);
  return end && bpf_ktime_get_boot_ns() < *end;
}

enum listener { NO_LISTENER, A_PROXY, A_SERVER };

INLINE enum listener listener_at(struct bpf_sock_addr *call, const struct endpoint *end) {
  struct bpf_sock_tuple tuple = {};
  struct bpf_sock *found;
  if (is_ipv4(&end->address)) {
    tuple.ipv4.saddr = bpf_htonl(INADDR_LOOPBACK);
    tuple.ipv4.daddr = end->address.words[3];
    tuple.ipv4.dport = bpf_htons(end->port);
    found = bpf_sk_lookup_tcp(call, &tuple, sizeof(tuple.ipv4), BPF_F_CURRENT_NETNS, 0);
  } else {
    tuple.ipv6.saddr[3] = bpf_htonl(1);
    __builtin_memcpy(tuple.ipv6.daddr, &end->address, sizeof(end->address));
    tuple.ipv6.dport = bpf_htons(end->port);
    found = bpf_sk_lookup_tcp(call, &tuple, sizeof(tuple.ipv6), BPF_F_CURRENT_NETNS, 0);
  }
  if (!found)
    return NO_LISTENER;
  __u32 priority = found->priority;
  bpf_sk_release(found);
  return priority == listener_priority ? A_PROXY : A_SERVER;
}

// It fails, and changes nothing, if the socket has an address already.
INLINE void send_from(struct bpf_sock_addr *call, int domain, const struct address *address) {
  if (domain == AF_INET) {
    struct sockaddr_in name = {.sin_family = AF_INET, .sin_addr = {address->words[3]}};
    bpf_bind(call, (struct sockaddr *)&name, sizeof(name));
  } else {
    struct sockaddr_in6 name = {.sin6_family = AF_INET6};
    __builtin_memcpy(&name.sin6_addr, address, sizeof(*address));
    bpf_bind(call, (struct sockaddr *)&name, sizeof(name));
  }
}

INLINE struct endpoint read_name(struct bpf_sock_addr *call, int domain) {
  struct endpoint name = {.port = bpf_ntohs(call->user_port)};
  name.address = domain == AF_INET ? of_ipv4(call->user_ip4) : of_ipv6(call->user_ip6);
  return name;
}

INLINE void write_name(struct bpf_sock_addr *call, int domain, const struct endpoint *name) {
  call->user_port = bpf_htons(name->port);
  if (domain == AF_INET) {
    call->user_ip4 = name->address.words[3];
    return;
  }
  volatile __be32 *words = call->user_ip6;
  words[0] = name->address.words[0];
  words[1] = name->address.words[1];
  words[2] = name->address.words[2];
  words[3] = name->address.words[3];
}

INLINE bool has_source(const struct bpf_sock *socket) {
  return socket->src_ip4 || socket->src_ip6[0] || socket->src_ip6[3];
}

// Chooses the address that the kernel would have sent from. Returns false for a
// connection that is to be left alone.
INLINE bool choose_source(struct bpf_sock_addr *call, const struct endpoint *to,
                          struct address *source) {
  __u32 user = bpf_get_current_uid_gid();
  bool is_spared = bpf_map_lookup_elem(&spared_users, &user);
  if (is_own(&to->address)) {
    // It gives a source address only to a connection that is for the application.
    if (sidecar_reenters && is_spared && !is_loopback(&to->address) && !has_source(call->sk))
      return false;
    *source = to->address;
    // A closed port must still refuse, because clients then try their next
    // address. A proxy there means that an older fault has just diverted it.
    return to_self && listener_at(call, to) == A_SERVER;
  }
  if (!to_others || is_spared)
    return false;
  *source = is_ipv4(&to->address) ? of_ipv6(own_addresses[IPV4].words)
                                  : of_ipv6(own_addresses[IPV6].words);
  // With no address of that family, the connect must fail as it always does.
  return !is_loopback(source);
}

INLINE int divert(struct bpf_sock_addr *call, int domain) {
  if (bpf_get_netns_cookie(call) != network || call->protocol != IPPROTO_TCP)
    return PROCEED;
  struct endpoint to = read_name(call, domain);
  struct bpf_sock *socket = call->sk;

  // A mesh knows its sidecar's connections by their loopback source, so the
  // proxy passes one on from the same address.
  __u32 group = bpf_get_current_uid_gid() >> 32;
  if (group == own_group) {
    struct real_ends *ends = bpf_sk_storage_get(&real_ends, socket, 0, 0);
    if (ends && ends->source.port && is_loopback(&ends->source.address) && is_own(&to.address))
      send_from(call, domain, &ends->source.address);
    return PROCEED;
  }

  // A later fault's proxy passes on what this one has seen already.
  if (!is_diverted(to.port) || (group > own_group && group <= last_group))
    return PROCEED;
  // A mark is how a mesh without a user of its own exempts its connections. And
  // a socket that is tied to a device could not reach the proxy.
  if (socket->mark || socket->bound_dev_if || is_link_local(&to.address))
    return PROCEED;
  struct address source;
  if (!choose_source(call, &to, &source))
    return PROCEED;

  // A killed proxy's sockets close before its programs are detached.
  struct endpoint proxy = {
      .address = loopback_like(&to.address),
      .port = is_ipv4(&to.address) ? listener_ports[IPV4] : listener_ports[IPV6],
  };
  if (listener_at(call, &proxy) != A_PROXY)
    return PROCEED;
  struct real_ends *ends = bpf_sk_storage_get(&real_ends, socket, 0, BPF_SK_STORAGE_GET_F_CREATE);
  if (!ends)
    return PROCEED;
  ends->destination = to;
  if (!is_loopback(&source) && !has_source(socket)) {
    // One that has bound a port alone takes no address any more, and will send
    // from loopback. The server must not take it for a loopback client.
    if (socket->src_port)
      ends->source = (struct endpoint){source, socket->src_port};
    else
      send_from(call, domain, &source);
  }
  write_name(call, domain, &proxy);
  return PROCEED;
}

SEC("cgroup/connect4")
int faultd_connect4(struct bpf_sock_addr *call) {
  return divert(call, AF_INET);
}

SEC("cgroup/connect6")
int faultd_connect6(struct bpf_sock_addr *call) {
  return divert(call, AF_INET6);
}

// The kernel runs this for accept() too.
INLINE int show_real_peer(struct bpf_sock_addr *call, int domain) {
  if (bpf_get_netns_cookie(call) != network)
    return PROCEED;
  struct real_ends *ends = bpf_sk_storage_get(&real_ends, call->sk, 0, 0);
  if (!ends)
    return PROCEED;
  struct endpoint peer = ends->is_accepted ? ends->source : ends->destination;
  if (peer.port)
    write_name(call, domain, &peer);
  return PROCEED;
}

SEC("cgroup/getpeername4")
int faultd_peer4(struct bpf_sock_addr *call) {
  return show_real_peer(call, AF_INET);
}

SEC("cgroup/getpeername6")
int faultd_peer6(struct bpf_sock_addr *call) {
  return show_real_peer(call, AF_INET6);
}

SEC("sockops")
int faultd_carry(struct bpf_sock_ops *event) {
  bool is_connecting = event->op == BPF_SOCK_OPS_TCP_CONNECT_CB;
  if (!is_connecting && event->op != BPF_SOCK_OPS_PASSIVE_ESTABLISHED_CB)
    return PROCEED;
  struct bpf_sock *socket = event->sk;
  if (!socket || bpf_get_netns_cookie(event) != network)
    return PROCEED;

  struct endpoint local = {of_ipv6(event->local_ip6), event->local_port};
  struct endpoint remote = {of_ipv6(event->remote_ip6), bpf_ntohl(event->remote_port)};
  // An IPv6 socket that speaks IPv4 gets its mapped local address only later.
  if (event->family == AF_INET || is_ipv4(&remote.address)) {
    local.address = of_ipv4(event->local_ip4);
    remote.address = of_ipv4(event->remote_ip4);
  }

  if (is_connecting) {
    struct handshake handshake = {.from = local, .to = remote};
    struct real_ends *ends = bpf_sk_storage_get(&real_ends, socket, 0, 0);
    if (ends)
      bpf_map_update_elem(&handshakes, &handshake, ends, BPF_ANY);
    return PROCEED;
  }
  struct handshake handshake = {.from = remote, .to = local};
  struct real_ends *carried = bpf_map_lookup_elem(&handshakes, &handshake);
  if (!carried)
    return PROCEED;
  struct real_ends *ends =
      bpf_sk_storage_get(&real_ends, socket, carried, BPF_SK_STORAGE_GET_F_CREATE);
  if (ends)
    ends->is_accepted = true;
  bpf_map_delete_elem(&handshakes, &handshake);
  return PROCEED;
}

SEC("sk_lookup")
int faultd_arrive(struct bpf_sk_lookup *packet) {
  if (packet->protocol != IPPROTO_TCP || !is_diverted(packet->local_port))
    return SK_PASS;
  __u32 family = packet->family == AF_INET ? IPV4 : IPV6;
  struct address from = of_ipv6(packet->remote_ip6);
  struct address to = of_ipv6(packet->local_ip6);
  if (family == IPV4) {
    from = of_ipv4(packet->remote_ip4);
    to = of_ipv4(packet->local_ip4);
  }

  // What the namespace sends itself was judged as it connected.
  if (is_own(&from) || is_same(&from, &to) || is_link_local(&to))
    return SK_PASS;
  if (owner_of(&from) == NODE) {
    __u32 first = 0;
    __u64 *spared = bpf_map_lookup_elem(&from_node, &first);
    if (spared)
      __sync_fetch_and_add(spared, 1);
    return SK_PASS;
  }

  // A closed listener leaves the map. The choice of an older fault stands.
  struct bpf_sock *listener = bpf_map_lookup_elem(&listeners, &family);
  if (listener) {
    bpf_sk_assign(packet, listener, 0);
    bpf_sk_release(listener);
  }
  return SK_PASS;
}
