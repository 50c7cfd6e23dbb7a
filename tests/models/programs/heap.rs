//! Allocations that test_heap.py adds up.

/// As `std::hint::black_box`, which the compiler of Debian 12 lacks.
fn black_box<T>(value: T) -> T {
    unsafe { std::arch::asm!("/* {} */", in(reg) &value) };
    value
}

/// With `--cfg pool` this needs no other allocator, and with `--cfg wrapper` it passes calls on.
#[cfg(any(pool, wrapper))]
mod own {
    use std::alloc::{GlobalAlloc, Layout, System};
    use std::sync::atomic::{AtomicUsize, Ordering};

    struct Own;

    #[global_allocator]
    static OWN: Own = Own;
    static mut POOL: [u8; 1 << 22] = [0; 1 << 22];
    static USED: AtomicUsize = AtomicUsize::new(0);

    unsafe impl GlobalAlloc for Own {
        unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
            if cfg!(wrapper) {
                return System.alloc(layout);
            }
            let used = USED.fetch_add(layout.size() + layout.align(), Ordering::Relaxed);
            let free = std::ptr::addr_of_mut!(POOL).cast::<u8>().add(used);
            free.add(free.align_offset(layout.align()))
        }

        unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
            if cfg!(wrapper) {
                System.dealloc(block, layout);
            }
        }
    }
}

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
