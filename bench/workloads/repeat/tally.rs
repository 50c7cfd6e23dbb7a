// tally SIZE PADDING: workers count words in hash maps, and send them over a channel to be merged.
use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::{env, hint, sync::mpsc, thread};

fn main() {
    let numbers: Vec<u64> = env::args().skip(1).map(|n| n.parse().unwrap()).collect();
    (0..numbers[1]).for_each(|n| drop(hint::black_box(n)));
    let (next, batches) = (&AtomicU64::new(0), numbers[0] * 3);
    let (sender, receiver) = mpsc::sync_channel(2);
    let mut all: HashMap<String, u64> = HashMap::new();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().unwrap().get() {
            let sender = sender.clone();
            scope.spawn(move || loop {
                let batch = next.fetch_add(1, Ordering::Relaxed);
                if batch >= batches {
                    break;
                }
                let mut words: HashMap<String, u64> = HashMap::new();
                for n in 0..1000 {
                    *words
                        .entry(format!("w{}", (n * n + batch) % 701))
                        .or_default() += 1;
                }
                sender.send(words).unwrap();
            });
        }
        drop(sender);
        for (word, count) in receiver.iter().flatten() {
            *all.entry(word).or_default() += count;
        }
    });
    println!("{}", all.len());
}
