#[test] fn folds() {}
