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
gate:
  test: rings
  totals: 'target failed:'
  whole:
    - DECK_SEED=12 cargo test --no-fail-fast
  stopped:
    - DECK_SEED=12 cargo test
