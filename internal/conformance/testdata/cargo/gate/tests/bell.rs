#[test]
fn hangs() {}

#[test]
fn rings() {
    panic!("it is cracked");
}
