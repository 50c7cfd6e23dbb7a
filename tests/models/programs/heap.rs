//! Allocations that test_heap.py adds up.
use std::hint::black_box;

#[repr(align(256))]
struct Aligned(#[allow(dead_code)] [u8; 512]);

#[no_mangle]
#[inline(never)]
fn work() {
    for number in 0..100u64 {
        black_box(Box::new(number));
    }
    black_box(Box::new(Aligned([0; 512])));
    black_box(vec![0u8; 3000]);
    let mut bytes = black_box(Vec::<u8>::with_capacity(1000));
    bytes.reserve_exact(1_000_000);
    black_box(bytes);
    black_box(Vec::<u8>::with_capacity(900_000));
}

fn main() {
    work();
}
