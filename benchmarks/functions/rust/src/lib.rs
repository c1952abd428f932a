//! Two ways to work out the Adler-32 checksum of a short text.

const MODULUS: u32 = 65521;

/// Reduces both sums after each byte.
#[inline(never)]
pub fn each_byte(data: &[u8]) -> u32 {
    let (mut low, mut high) = (1, 0);
    for &byte in data {
        low = (low + u32::from(byte)) % MODULUS;
        high = (high + low) % MODULUS;
    }
    high << 16 | low
}

/// Reduces them only as often as 32 bits demand.
#[inline(never)]
pub fn deferred(data: &[u8]) -> u32 {
    let (mut low, mut high) = (1, 0);
    for block in data.chunks(5552) {
        for &byte in block {
            low += u32::from(byte);
            high += low;
        }
        (low, high) = (low % MODULUS, high % MODULUS);
    }
    high << 16 | low
}
