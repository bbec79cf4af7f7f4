//! What a test may ask of a pod, and the parts of CRI's requests that follow from it.

use std::net::IpAddr;
use std::path::Path;

use k8s_cri::v1 as cri;

#[derive(Clone, Default)]
pub struct Spec {
    pub namespace: Option<&'static str>,
    pub host_network: bool,
    pub handler: &'static str,
    pub unlimited: bool,
    /// On a node without systemd, its containers' cgroups are named `SLICE:cri-containerd:ID`.
    /// It must be unlimited.
    pub systemd_names: bool,
    /// A 64 MiB persistent volume at /data.
    pub volume: bool,
    /// As with `hostUsers: false`.
    pub user_namespace: bool,
    /// Its containers have a read-only root, and run as a user with no capability.
    pub locked_down: bool,
    /// Its containers see the node's programs and libraries, and the lab's.
    pub programs: bool,
    /// Each container's first process is a JVM with these options, in place of the workload.
    pub java: Option<&'static str>,
    /// Each container's first process is nginx, with a ConfigMap.
    pub nginx: bool,
    pub privileged: bool,
    /// With it, the pod also gets the suffixes of [`crate::servers::SEARCH`].
    pub name_server: Option<IpAddr>,
}

pub fn program_mounts(spec: &Spec) -> impl Iterator<Item = cri::Mount> {
    let paths = ["/usr", "/lib", "/lib64", "/etc", "/job"].into_iter();
    let wanted = paths.filter(|path| spec.programs && Path::new(path).exists());
    wanted.map(|path| cri::Mount {
        container_path: path.into(),
        host_path: path.into(),
        readonly: true,
        ..Default::default()
    })
}

pub fn id_mappings(spec: &Spec) -> Vec<cri::IdMapping> {
    Vec::from_iter(spec.user_namespace.then_some(cri::IdMapping {
        host_id: 1 << 20,
        container_id: 0,
        length: 1 << 16,
    }))
}

pub fn namespaces(spec: &Spec) -> Option<cri::NamespaceOption> {
    let network = if spec.host_network {
        cri::NamespaceMode::Node
    } else {
        cri::NamespaceMode::Pod
    };
    Some(cri::NamespaceOption {
        network: network.into(),
        pid: cri::NamespaceMode::Container.into(),
        userns_options: spec.user_namespace.then(|| cri::UserNamespace {
            mode: cri::NamespaceMode::Pod.into(),
            uids: id_mappings(spec),
            gids: id_mappings(spec),
        }),
        ..Default::default()
    })
}
