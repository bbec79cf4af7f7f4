// Chooses the target's operations on the files in a folder, and fails them or
// has the worker hold them.
//
// The kernel asks a security_ function before each operation, and lets a
// program give the answer. To be held, or to have its fsync fail, a thread is
// sent a signal as its call returns, which stops it in its tracer.

#include <linux/bpf.h>
#include <stdbool.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

#include "kernel.h"

#define INLINE static __always_inline

// The kernel lets only a program with such a licence read its structures.
char licence[] SEC("license") = "Dual BSD/GPL";

#define MAX_ROOTS 64
#define MAX_FOLDER_DEPTH 64
#define MAX_CGROUP_DEPTH 16
#define MAX_PID_NAMESPACE_DEPTH 4
#define NAME_BYTES 256

// A pointer that the verifier knows the type of is followed directly, which is
// much faster. A file that was found by its descriptor is not such a one.
#define READ(is_typed, pointer, member)                                                            \
  ((is_typed) ? (pointer)->member : BPF_CORE_READ(pointer, member))

struct root {
  __u64 device;
  __u64 inode;
};

// The loader fills these in.
volatile const __u64 cgroup_id;
volatile const __u8 is_cgroup_v2;
volatile const __u32 pid_namespace;
volatile const struct root roots[MAX_ROOTS];
volatile const __u32 root_count;
// MAY_READ, MAY_WRITE or both.
volatile const __u32 accesses;
volatile const __u8 watches_syncs;
// 0 for a delay.
volatile const int error;
// Of 2^32.
volatile const __u64 share;
// See names.rs. With no first state, every name matches.
volatile const __u64 first_states;
volatile const __u64 last_states;
volatile const __u64 enters[256];
volatile const __u64 stays[256];

struct {
  // Nanoseconds since boot. Nothing is chosen from then on.
  __u64 deadline;
  __u64 seen;
  __u64 matched;
  __u64 failed;
  __u64 missed;
  __u64 signalled;
  // The threads whose call is chosen and has not returned.
  __u64 unsignalled;
} state;

struct thread {
  __u32 signal;
  __u32 is_chosen;
  // It has been sent its signal, and the worker has not acted on that.
  __u32 is_due;
};

// The traced threads, by their IDs as the worker sees them.
struct {
  __uint(type, BPF_MAP_TYPE_HASH);
  __uint(map_flags, BPF_F_NO_PREALLOC);
  __uint(max_entries, 65536);
  __type(key, __u32);
  __type(value, struct thread);
} threads SEC(".maps");

#define COUNT(counter) __sync_fetch_and_add(&state.counter, 1)

// Every process on the node comes here, so this is each program's first test.
INLINE bool is_in_target(void) {
  struct css_set *set = bpf_get_current_task_btf()->cgroups;
  struct cgroup *group;
  if (is_cgroup_v2)
    group = set->dfl_cgrp;
  else
    group = set->subsys[bpf_core_enum_value(enum cgroup_subsys_id, cpu_cgrp_id)]->cgroup;
  for (int level = 0; level < MAX_CGROUP_DEPTH; level++) {
    if (group->kn->id == cgroup_id)
      return true;
    struct cgroup_subsys_state *parent = group->self.parent;
    if (!parent)
      return false;
    group = parent->cgroup;
  }
  return false;
}

// Another fault's worker may be in the target's cgroup.
INLINE bool is_worker(void) {
  const union {
    char text[8];
    __u64 word;
  } ours = {"faultd"};
  __u64 name = 0;
  bpf_get_current_comm(&name, sizeof(name));
  return name == ours.word;
}

// By device and inode, so that no symlink or relative path gets round it.
INLINE bool is_in_folder(struct dentry *entry, bool is_typed) {
  struct super_block *filesystem = READ(is_typed, entry, d_sb);
  __u64 device = READ(is_typed, filesystem, s_dev);
  for (int depth = 0; depth < MAX_FOLDER_DEPTH; depth++) {
    struct inode *inode = READ(is_typed, entry, d_inode);
    __u64 number = inode ? READ(is_typed, inode, i_ino) : 0;
    for (__u32 index = 0; index < root_count && index < MAX_ROOTS; index++) {
      if (roots[index].inode == number && roots[index].device == device)
        return true;
    }
    struct dentry *parent = READ(is_typed, entry, d_parent);
    if (parent == entry)
      return false;
    entry = parent;
  }
  return false;
}

INLINE bool has_name(struct dentry *entry) {
  if (!first_states)
    return true;
  unsigned char name[NAME_BYTES];
  bpf_probe_read_kernel_str(name, sizeof(name), BPF_CORE_READ(entry, d_name.name));
  __u64 states = first_states;
  for (int index = 0; index < NAME_BYTES && name[index]; index++) {
    unsigned char byte = name[index];
    states = ((states << 1) & enters[byte]) | (states & stays[byte]);
  }
  return states & last_states;
}

enum match { OUTSIDE, IN_FOLDER, NAMED };

INLINE enum match match_of(struct dentry *entry, bool is_typed) {
  if (!entry || !is_in_folder(entry, is_typed))
    return OUTSIDE;
  return has_name(entry) ? NAMED : IN_FOLDER;
}

// Counts an operation, and draws whether the fault acts on it.
INLINE bool is_chosen(enum match match) {
  if (match == OUTSIDE || is_worker() || bpf_ktime_get_boot_ns() >= state.deadline)
    return false;
  COUNT(seen);
  if (match != NAMED)
    return false;
  COUNT(matched);
  return bpf_get_prandom_u32() < share;
}

// On a node that is itself a container, the worker sees other IDs than the kernel's.
INLINE struct thread *this_thread(void) {
  struct pid *ids = bpf_get_current_task_btf()->thread_pid;
  __u32 deepest = BPF_CORE_READ(ids, level);
  struct upid *first = __builtin_preserve_access_index(&ids->numbers[0]);
  for (__u32 level = 0; level <= deepest && level < MAX_PID_NAMESPACE_DEPTH; level++) {
    struct upid *id = (void *)first + level * sizeof(struct upid);
    if (BPF_CORE_READ(id, ns, ns.inum) == pid_namespace) {
      __u32 number = BPF_CORE_READ(id, nr);
      return bpf_map_lookup_elem(&threads, &number);
    }
  }
  return 0;
}

// Returns what the kernel's function is to return, or 0 to let it run.
INLINE int judge(enum match match) {
  if (!is_chosen(match))
    return 0;
  if (error) {
    COUNT(failed);
    return -error;
  }
  // A signal now could cut the call short.
  struct thread *thread = this_thread();
  if (!thread) {
    COUNT(missed);
  } else if (!thread->is_chosen) {
    thread->is_chosen = true;
    COUNT(unsignalled);
  }
  return 0;
}

INLINE enum match match_of_file(struct file *file) {
  struct dentry *entry = file->f_path.dentry;
  struct inode *inode = file->f_inode;
  // An overlay passes each call on to a second file, which may bear the same path.
  if (!entry || !inode || inode != entry->d_inode)
    return OUTSIDE;
  unsigned short kind = inode->i_mode & S_IFMT;
  if (kind != S_IFREG && kind != S_IFDIR)
    return OUTSIDE;
  return match_of(entry, true);
}

// The loader attaches each of these to functions of its shape. A name ends in
// the positions of the parameters that it reads, which differ between kernels.

SEC("fentry/access_0")
int access_0(void **arguments) {
  if (!is_in_target() || !((__u64)arguments[1] & accesses))
    return 0;
  return judge(match_of_file(arguments[0]));
}

SEC("fentry/open_0")
int open_0(void **arguments) {
  if (!is_in_target())
    return 0;
  struct file *file = arguments[0];
  // Failing now would leave an empty file, so this open was judged before it made one.
  if (file->f_mode & FMODE_CREATED)
    return 0;
  return judge(match_of_file(file));
}

SEC("fentry/path_0")
int path_0(void **arguments) {
  if (!is_in_target())
    return 0;
  struct path *path = arguments[0];
  return judge(match_of(path->dentry, true));
}

#define ON_ENTRY(position)                                                                         \
  SEC("fentry/entry_" #position)                                                                   \
  int entry_##position(void **arguments) {                                                         \
    if (!is_in_target())                                                                           \
      return 0;                                                                                    \
    return judge(match_of(arguments[position], true));                                             \
  }

#define ON_ENTRIES(old, new)                                                                       \
  SEC("fentry/entry_" #old "_" #new)                                                               \
  int entry_##old##_##new (void **arguments) {                                                     \
    if (!is_in_target())                                                                           \
      return 0;                                                                                    \
    enum match before = match_of(arguments[old], true);                                            \
    enum match after = match_of(arguments[new], true);                                             \
    return judge(before > after ? before : after);                                                 \
  }

// An open that truncates may have emptied the file by now, so it must not fail.
#define ON_CHANGE(position)                                                                        \
  SEC("fentry/change_" #position)                                                                  \
  int change_##position(void **arguments) {                                                        \
    struct iattr *change = arguments[(position) + 1];                                              \
    if (!is_in_target() || (change->ia_valid & ATTR_OPEN))                                         \
      return 0;                                                                                    \
    return judge(match_of(arguments[position], true));                                             \
  }

ON_CHANGE(0)
ON_CHANGE(1)
ON_ENTRY(0)
ON_ENTRY(1)
ON_ENTRY(2)
ON_ENTRIES(0, 2)
ON_ENTRIES(1, 3)
ON_ENTRIES(2, 4)

INLINE bool is_chosen_sync(struct pt_regs *registers) {
  struct task_struct *task = bpf_get_current_task_btf();
  struct fdtable *table = BPF_CORE_READ(task, files, fdt);
  unsigned int descriptor = registers->di;
  if (descriptor >= BPF_CORE_READ(table, max_fds))
    return false;
  struct file *file = 0;
  bpf_probe_read_kernel(&file, sizeof(void *), BPF_CORE_READ(table, fd) + descriptor);
  return is_chosen(match_of(BPF_CORE_READ(file, f_path.dentry), false));
}

SEC("tp_btf/sys_exit")
int on_return(void **arguments) {
  struct pt_regs *registers = arguments[0];
  unsigned long call = registers->orig_ax;
  bool is_sync =
      watches_syncs && (call == SYS_FSYNC || call == SYS_FDATASYNC || call == SYS_SYNC_FILE_RANGE);
  if ((!is_sync && !state.unsignalled) || !is_in_target())
    return 0;

  bool has_succeeded = !arguments[1];
  bool is_due = is_sync && has_succeeded && is_chosen_sync(registers);
  struct thread *thread = this_thread();
  if (!thread) {
    if (is_due)
      COUNT(missed);
    return 0;
  }
  if (thread->is_chosen) {
    thread->is_chosen = false;
    __sync_fetch_and_add(&state.unsignalled, -1);
    is_due = true;
  }
  // It has made another call since its last signal, so it blocks that.
  if (thread->is_due && (is_due || is_sync)) {
    thread->is_due = false;
    COUNT(missed);
  }
  if (!is_due)
    return 0;
  if (bpf_send_signal_thread(thread->signal)) {
    COUNT(missed);
    return 0;
  }
  thread->is_due = true;
  COUNT(signalled);
  return 0;
}
