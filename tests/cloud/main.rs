//! `blade`'s cloud faults and `faultd-cloud`, against the emulator on loopback. Each effect is read
//! from the emulator itself. The operator's are in `cluster/cloud.rs`.

#![cfg(test)]

mod aliyun;
mod aws;
mod endings;
mod keys;
mod refusals;
mod trouble;
mod user;
