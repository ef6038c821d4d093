@test "rolls (v1.2)" {
  true
}
