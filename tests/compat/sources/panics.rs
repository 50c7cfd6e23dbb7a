//! Panics that are caught, that end a thread, and that end the program.
struct Noisy(u32);

impl Drop for Noisy {
    fn drop(&mut self) {
        println!("dropped {}", self.0);
    }
}

fn descend(depth: u32) -> u32 {
    let _guard = Noisy(depth);
    assert!(depth > 0, "reached the bottom");
    descend(depth - 1) + 1
}

fn main() {
    // The default message holds a thread's ID in newer releases.
    std::panic::set_hook(Box::new(|info| eprintln!("{info}")));
    println!("{}", std::panic::catch_unwind(|| descend(2)).is_err());
    println!("{}", std::thread::spawn(|| descend(3)).join().is_err());
    descend(1);
}
