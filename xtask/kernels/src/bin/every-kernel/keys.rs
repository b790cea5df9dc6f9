//! The hashing kernels.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use sketchbuf::{Batch, HashFunction, Packed, SplitBlockBloom};

use crate::{any, keep};

#[inline(never)]
fn batch<H: HashFunction, B: Batch<H, Via>, Via>() {
    keep(any::<&mut SplitBlockBloom<[u8], H>>().insert_all(any::<B>()));
}

pub fn calls<H: HashFunction>() {
    batch::<H, &[u8], _>();
    batch::<H, &[i16], _>();
    batch::<H, &[u32], _>();
    batch::<H, &[u64], _>();
    batch::<H, &[u128], _>();
    batch::<H, &[Ipv4Addr], _>();
    batch::<H, &[Ipv6Addr], _>();
    batch::<H, &[IpAddr], _>();
    batch::<H, &[[u8; 16]], _>();
    batch::<H, &[&str], _>();
    batch::<H, &[String], _>();
    batch::<H, &[Vec<u8>], _>();
    batch::<H, &[Box<u64>], _>();
    batch::<H, &[(u32, u64)], _>();
    batch::<H, &[(&str, u32, IpAddr)], _>();
    batch::<H, Packed<i32>, _>();
    batch::<H, Packed<u64>, _>();
}
