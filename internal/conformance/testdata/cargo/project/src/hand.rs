pub fn deal(seed: u64) -> u64 {
    seed % 2
}

#[cfg(test)]
mod tests {
    #[test]
    fn deals_pairs() {
        let seed: u64 = std::env::var("DECK_SEED").map_or(1, |s| s.parse().unwrap());
        println!("DECK_SEED={seed}");
        assert_eq!(super::deal(seed), 0, "a card was left over");
    }
}
