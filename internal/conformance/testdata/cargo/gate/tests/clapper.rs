#[test]
fn stops() {}
