//! Certificates for the tests of mutual TLS.

use std::path::Path;
use std::time::{Duration, SystemTime};

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

use crate::command::write;

pub struct Authority(CertifiedIssuer<'static, KeyPair>);

impl Authority {
    pub fn new(name: &str) -> Self {
        let mut params = CertificateParams::default();
        params.distinguished_name.push(DnType::CommonName, name);
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        Self(
            CertifiedIssuer::self_signed(params, KeyPair::generate().expect("a key"))
                .expect("an authority"),
        )
    }

    pub fn pem(&self) -> String {
        self.0.pem()
    }

    /// Writes `tls.crt`, `tls.key` and `ca.crt`, as a Kubernetes Secret has them.
    pub fn issue(&self, folder: &Path, name: &str, expired: bool) {
        let long_ago = SystemTime::UNIX_EPOCH + Duration::from_hours(50 * 365 * 24);
        self.issue_until(folder, name, expired.then_some(long_ago));
    }

    /// As [`Self::issue`], for one that expires then.
    pub fn issue_until(&self, folder: &Path, name: &str, end: Option<SystemTime>) {
        let key = KeyPair::generate().expect("a key");
        let mut params = CertificateParams::new([name.to_owned()]).expect("a name");
        if let Some(end) = end {
            params.not_after = end.into();
        }
        std::fs::create_dir_all(folder).expect("a folder");
        write(
            folder.join("tls.crt"),
            params
                .signed_by(&key, &self.0)
                .expect("a certificate")
                .pem(),
        );
        write(folder.join("tls.key"), key.serialize_pem());
        write(folder.join("ca.crt"), self.pem());
    }
}

/// The flags with which `faultd` and `faultctl` take such a folder.
pub fn tls_flags(folder: &Path) -> String {
    format!(
        "--tls-cert {0}/tls.crt --tls-key {0}/tls.key --tls-ca {0}/ca.crt",
        folder.display()
    )
}
