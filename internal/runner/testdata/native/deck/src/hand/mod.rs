fn deals() {}

#[cfg(test)]
mod tests {
    #[tokio::test(flavor = "multi_thread")]
    // It's "{" in a comment.
    async fn deals() {
        let mut rng = StdRng::seed_from_u64(now().as_secs());
    }

    #[test]
    #[ignore]
    fn rests() {}
}
