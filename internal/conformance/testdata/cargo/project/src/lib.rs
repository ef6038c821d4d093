pub mod hand;

#[cfg(test)]
mod tests {
    #[test]
    fn deals_pairs_again() {}
}
