//! What `nginx-config` makes of a configuration.

use std::path::Path;

use faultd_proto::text::{printable, quoted};
use faultd_proto::v1::{NginxConfigFault, NginxSelector};

use super::master::Master;
use super::swap::{Draft, Edit};
use super::{directives, flatten};
use crate::Result;
use crate::error::error;
use crate::fault::Planning;
use crate::storage::{self, regular};

/// They open a port, or send requests to any address.
const OF_THE_NETWORK: [&str; 2] = ["listen", "proxy_pass"];

/// Some editors put it before a file, and nginx would take it for a part of the first word.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

impl Edit for NginxConfigFault {
    const NAME: &str = "nginx-config";
    const COUNTS_HITS: bool = false;

    fn selector(&self) -> Option<&NginxSelector> {
        self.nginx.as_ref()
    }

    fn permit(&self, planning: &Planning) -> Result<()> {
        let is_whole = self.directives.is_empty();
        if is_whole && !planning.node.allows_nginx_files {
            return Err(error!(
                Forbidden,
                "a whole configuration can run any code as nginx's master; that needs an agent \
                 started with --allow-nginx-files"
            ));
        }
        if is_whole {
            storage::vet_privilege(planning)?;
        }
        let is_set = |name: &&str| self.directives.contains_key(*name);
        if is_whole || OF_THE_NETWORK.iter().any(is_set) {
            // This refuses the node's own network where that may not be reached.
            planning.network()?;
        }
        Ok(())
    }

    fn changes(&self) -> Vec<String> {
        if self.directives.is_empty() {
            return vec![match self.file.as_str() {
                "" => "loaded the given configuration".into(),
                file => format!("loaded {}", quoted(file)),
            }];
        }
        // A value may be a header with a secret.
        let change = |name: &String| printable(&format!("set {name} in {}", self.block));
        self.directives.keys().map(change).collect()
    }

    fn edit(&self, master: &Master, draft: &Draft) -> Result<Vec<u8>> {
        if !self.directives.is_empty() {
            return directives::set(
                &draft.source.text,
                &draft.source.parse()?,
                &self.block,
                &self.directives,
            );
        }
        let path = Path::new(&self.file);
        let read = |root| regular::read(&regular::find(root, path)?, path, flatten::MAX_BYTES);
        let text = match self.content.as_str() {
            "" => flatten::as_master(master, read)?,
            content => content.into(),
        };
        Ok(text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&text).to_vec())
    }
}
