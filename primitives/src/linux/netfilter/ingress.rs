//! nftables chains on a device's own ingress hook.

use rustix::io::Errno;

use super::HEADER_BYTES;
use crate::Result;
use crate::error::Doing;
use crate::linux::netlink::{self, Request};

/// NFNL_SUBSYS_NFTABLES, and then NFT_MSG_GETCHAIN.
const GET_CHAIN: u16 = 10 << 8 | 4;

const CHAIN_NAME: u16 = 3;
const CHAIN_HOOK: u16 = 4;
const HOOK_NUMBER: u16 = 1;
const HOOK_DEVICE: u16 = 3;
const HOOK_DEVICES: u16 = 4;
const DEVICE_NAME: u16 = 1;
const DEVICE_PREFIX: u16 = 2;

/// Each family that has an ingress hook, with that hook's number: inet, and netdev.
const INGRESS_HOOKS: [(u8, u32); 2] = [(1, 5), (5, 0)];

/// The name of a chain on the ingress of `device`, in the calling thread's namespace.
pub fn ingress_chain(device: &str) -> Result<Option<String>> {
    let request = Request::of_bytes(GET_CHAIN, 0, vec![0; HEADER_BYTES]);
    // Either step fails on a kernel with no nftables, which has no such chain.
    let Ok(mut netfilter) = super::open() else {
        return Ok(None);
    };
    match netfilter.dump(request) {
        Err(refusal) if refusal.errno == Errno::INVAL => Ok(None),
        chains => {
            let chains = chains.doing("list the nftables chains")?;
            Ok(chains
                .iter()
                .find_map(|chain| name_if_on_ingress(chain, device)))
        }
    }
}

pub(super) fn name_if_on_ingress(message: &[u8], device: &str) -> Option<String> {
    let attributes = message.get(HEADER_BYTES..)?;
    let hook = netlink::find(attributes, CHAIN_HOOK)?;
    let number = u32::from_be(netlink::word(netlink::find(hook, HOOK_NUMBER)?, 0)?);
    let list = netlink::find(hook, HOOK_DEVICES).unwrap_or_default();
    let mut names = netlink::values(hook, HOOK_DEVICE).chain(netlink::values(list, DEVICE_NAME));
    let is_on_device = names.any(|name| netlink::text(name) == device)
        || netlink::values(list, DEVICE_PREFIX)
            .any(|prefix| device.starts_with(&netlink::text(prefix)));
    let is_on_ingress = is_on_device && INGRESS_HOOKS.contains(&(*message.first()?, number));
    is_on_ingress.then(|| netlink::text(netlink::find(attributes, CHAIN_NAME).unwrap_or_default()))
}
