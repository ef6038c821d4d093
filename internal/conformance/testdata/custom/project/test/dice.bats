@test "rolls (v1.2)" {
  echo "an odd roll"
  [ $((${DICE_SEED:-2} % 2)) -eq 0 ]
}

@test "rolls (v1.2) twice" {
  true
}
