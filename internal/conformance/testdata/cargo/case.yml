runner: cargo
needs: [cargo]
ci: DECK_SEED={seed} cargo test
test: hand::tests::deals_pairs
name: deals_pairs
message: a card was left over
other: deals_pairs_again
missing: hand::tests::deals_pair
bad_seed: "13"
good_seed: "12"
seed_by: DECK_SEED
scope: alone
