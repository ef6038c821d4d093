paths:
  - path: test
    runner: custom
    command: DICE_SEED={seed} sh -c 'bats --formatter junit --filter "$1" "$2" > "$3"' sh '^{pattern}$' {file} {report}
