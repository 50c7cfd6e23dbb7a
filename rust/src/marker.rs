//! The markers of `steadycount/span.h`: instructions that do nothing unless they are translated.

use std::ffi::{CStr, CString};

/// Reach the marker with this number. The result is the translator's answer, and natively 0 if the
/// argument is.
macro_rules! mark {
    ($number:literal, $argument:expr) => {{
        let argument: u64 = $argument;
        let answer: u64;
        // SAFETY: Each is a no-op. The translator only reads a name, and writes the answer.
        #[cfg(target_arch = "x86_64")]
        unsafe {
            std::arch::asm!(
                concat!(".long 0x00841f0f, 0x59445300 + ", $number),
                in("rdi") argument, inout("rax") 0u64 => answer, options(nostack),
            );
        }
        #[cfg(target_arch = "aarch64")]
        unsafe {
            std::arch::asm!(
                concat!(".inst 0xf2e0001f | (0x5300 + ", $number, ") << 5"),
                inout("x0") argument => answer, options(nostack),
            );
        }
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        {
            answer = argument;
        }
        answer
    }};
}

#[inline(always)]
pub(crate) fn begin(name: &CStr) {
    mark!(3, name.as_ptr() as u64);
}

#[inline(always)]
pub(crate) fn end(iterations: u64) {
    mark!(4, iterations);
}

pub(crate) fn reset_models() {
    mark!(7, 0);
}

pub(crate) fn is_translated() -> bool {
    mark!(8, 0) != 0
}

/// How many iterations to count, if one does the work that was done since the last call.
pub(crate) fn choose_iterations() -> u64 {
    mark!(9, 0).max(1)
}

/// Empty the free lists of glibc's heap, so that no cost depends on what earlier code left there.
pub(crate) fn settle_heap() {
    let address = mark!(10, 0) as usize;
    // SAFETY: The translator answers with 0, or with the address of such a function.
    let settler = unsafe { std::mem::transmute::<usize, Option<extern "C" fn()>>(address) };
    if let Some(settle) = settler {
        settle();
    }
}

pub(crate) fn span_name(name: &str) -> CString {
    CString::new(name.replace('\0', "\\0")).unwrap_or_default()
}

/// Run `work` as a span called `name`, in any program. Spans of one name add up.
///
/// ```
/// let sum: u64 = steadycount::span("sum", || (0..1000).sum());
/// assert_eq!(sum, 499_500);
/// ```
pub fn span<T>(name: &str, work: impl FnOnce() -> T) -> T {
    let name = span_name(name);
    begin(&name);
    let result = black_box(black_box(work)());
    end(1);
    result
}

/// Hide `value` from the optimiser, as `std::hint::black_box` does from Rust 1.66 on.
#[inline(always)]
pub fn black_box<T>(value: T) -> T {
    let mut value = std::mem::ManuallyDrop::new(value);
    let address: *mut T = &mut *value;
    // SAFETY: The assembly is empty, and the value is moved out once and never dropped in place.
    unsafe {
        #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
        {
            std::arch::asm!("/* {} */", in(reg) address, options(nostack, preserves_flags));
            address.read()
        }
        #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
        address.read_volatile()
    }
}
