// The members of the kernel's structures that the programs read. The loader
// finds where each lies in the running kernel.

#include <linux/types.h>

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct kernfs_node {
  __u64 id;
};

struct cgroup_subsys_state {
  struct cgroup *cgroup;
  struct cgroup_subsys_state *parent;
};

struct cgroup {
  struct cgroup_subsys_state self;
  struct kernfs_node *kn;
};

struct css_set {
  struct cgroup_subsys_state *subsys[1];
  struct cgroup *dfl_cgrp;
};

struct ns_common {
  unsigned int inum;
};

struct pid_namespace {
  struct ns_common ns;
};

struct upid {
  int nr;
  struct pid_namespace *ns;
};

struct pid {
  unsigned int level;
  struct upid numbers[1];
};

struct super_block {
  __u32 s_dev;
};

struct inode {
  unsigned short i_mode;
  unsigned long i_ino;
};

struct qstr {
  const unsigned char *name;
};

struct dentry {
  struct dentry *d_parent;
  struct qstr d_name;
  struct inode *d_inode;
  struct super_block *d_sb;
};

struct path {
  struct dentry *dentry;
};

struct file {
  unsigned int f_mode;
  struct path f_path;
  struct inode *f_inode;
};

struct iattr {
  unsigned int ia_valid;
};

struct fdtable {
  unsigned int max_fds;
  struct file **fd;
};

struct files_struct {
  struct fdtable *fdt;
};

struct task_struct {
  struct css_set *cgroups;
  struct pid *thread_pid;
  struct files_struct *files;
};

// x86-64's.
struct pt_regs {
  unsigned long di;
  unsigned long orig_ax;
};

#pragma clang attribute pop

enum cgroup_subsys_id { cpu_cgrp_id };

#define MAY_WRITE 0x2
#define MAY_READ 0x4
#define ATTR_OPEN 0x8000
#define FMODE_CREATED 0x100000

#define S_IFMT 0170000
#define S_IFREG 0100000
#define S_IFDIR 0040000

// x86-64's numbers.
#define SYS_FSYNC 74
#define SYS_FDATASYNC 75
#define SYS_SYNC_FILE_RANGE 277
